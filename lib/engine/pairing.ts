import { Failure } from '../base/errors.ts';
import { isObject, listOf } from '../base/json.ts';

/** The calls and results in a message's content, in order. */
export const pairingOf = (content: unknown): string =>
  listOf(content)
    .filter(isObject)
    .filter(({ type }) => type === 'tool_use' || type === 'tool_result')
    .map((block) => JSON.stringify([block.type, block.id, block.tool_use_id]))
    .join();

/** G5: an edit may not add, lose or reorder a call or a result. */
export function assertPairing(before: string, after: string): void {
  if (before !== after)
    throw new Failure('the edit would part a tool call from its result (G5), so it was not made');
}
