// A decision, as changes to lines of the source.

import type { Json } from '../base/json.ts';
import { ensure } from '../base/lists.ts';
import type { EditedContext } from '../context/edited.ts';
import { withInput } from '../context/prefixes.ts';
import type { Block } from '../engine/conversation.ts';
import { pointerText, pointerTo, stubNote, type Pointer } from '../engine/pointer.ts';
import type { Transcript } from '../transcript/read.ts';
import type { Resumable } from './session.ts';

export interface LineChange {
  /** Runs first, to undo what an earlier fork or a fold did to a record. */
  restore?: (record: Json) => Json;
  /** By call id: the new text, from the old, and the hash that the old must have. */
  results: Map<string, { sha256: string; rewrite: (text: string) => string }>;
  thinking: Set<string>;
  /** The client reads how full it is from the last response's usage, and would compact a fork that kept it. */
  usage?: { key: string; contextTokens: number; droppedOutputTokens: number; isOfFold?: boolean };
}

/** What happens to the conversation's results and thinking, and the sizes that follow from that. */
export type Alterations = Pick<EditedContext, 'cuts' | 'isCut' | 'thinkingDropped' | 'tokensIn'>;

export const changeAt = (changes: Map<number, LineChange>, line: number): LineChange =>
  ensure(changes, line, (): LineChange => ({ results: new Map(), thinking: new Set() }));

export function changesFor(
  session: Resumable,
  context: Alterations,
  forkId: string,
): Map<number, LineChange> {
  const { measured, filtered, transcript } = session;
  const { turns } = measured.conversation;
  const changes = new Map<number, LineChange>();
  const at = ({ origin }: Pick<Block, 'origin'>): LineChange => changeAt(changes, origin);

  const pointers = new Map(filtered.pointers);
  for (const { result, rule } of context.cuts) pointers.set(result.output, pointerTo(result, rule, forkId));
  for (const [output, pointer] of pointers) {
    at(output).results.set(output.callId, { sha256: output.sha256, rewrite: () => pointerText(pointer) });
  }
  for (const [{ output }, referents] of filtered.pointers.size > 0 ? measured.planner().referents : []) {
    const missing = referents.flatMap(
      (referent): Pointer | [] => filtered.pointers.get(referent.output) ?? [],
    );
    const notes = missing.map(stubNote).join('');
    if (notes)
      at(output).results.set(output.callId, { sha256: output.sha256, rewrite: (text) => text + notes });
  }

  for (const block of [
    ...filtered.thinking,
    ...session.staleThinking,
    ...[...context.thinkingDropped].flatMap((turn) => turns[turn]!.reply),
  ]) {
    if (block.kind === 'thinking') at(block).thinking.add(block.id);
  }

  const last = turns.findLastIndex(({ reply }, turn) =>
    reply.some(({ kind }) => kind !== 'thinking' || !context.thinkingDropped.has(turn)),
  );
  const key = turns[last]?.request?.responseKey;
  if (key !== undefined) {
    const contextTokens = Math.max(1, Math.round(context.tokensIn(withInput(last))));
    const droppedOutputTokens = context.thinkingDropped.has(last)
      ? Math.round(measured.estimates[last]!.thinkingTokens)
      : 0;
    for (const block of turns[last]!.reply) at(block).usage = { key, contextTokens, droppedOutputTokens };
  }
  return withEarlierCopies(changes, transcript);
}

/** A record that was written twice changes on both of its lines. */
export function withEarlierCopies(
  changes: Map<number, LineChange>,
  transcript: Transcript,
): Map<number, LineChange> {
  for (const [line, change] of [...changes]) {
    for (const origin of transcript.earlierCopies.get(line) ?? []) {
      // Added to what that line has already, since it may hold another record too.
      const copy = changeAt(changes, origin);
      for (const [callId, result] of change.results) copy.results.set(callId, result);
      for (const id of change.thinking) copy.thinking.add(id);
      copy.usage ??= change.usage;
      copy.restore ??= change.restore;
    }
  }
  return changes;
}
