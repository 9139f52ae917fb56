// A gateway may send no request id, one message id for every response, and usage that is the same or zero.
// Then only the records between two responses show where one ends.

import { listOf, objectOf, stringOf, type Json } from '../base/json.ts';
import { contextTokens } from '../cost/usage.ts';
import { usageOf } from './passes.ts';
import { SYNTHETIC_MODEL } from './requests.ts';

const firstBlockType = ({ content }: Json): unknown => objectOf(listOf(content)[0])?.type;

/** Follows the records of one thread. */
export class NewResponses {
  private last: { id: string | undefined; at: number; promptTokens: number } | undefined;
  private since: 'nothing' | 'results' | 'prompt' = 'nothing';
  /** What the thread has shown of its gateway. Where ids or sizes vary, they tell responses apart. */
  private idsVary = false;
  private sizesVary = false;
  private sizesRepeat = false;

  /** Whether this record begins a response, although it has the ids of the one before. */
  note(record: Json, at: number): boolean {
    const message = objectOf(record.message);
    const { last, since } = this;
    // A record that is written again keeps its time.
    if (!message || record.requestId !== undefined || !(at >= (last?.at ?? 0))) return false;
    if (record.type === 'user' && record.isMeta !== true && since !== 'prompt')
      this.since = firstBlockType(message) === 'tool_result' ? 'results' : 'prompt';
    if (record.type !== 'assistant' || message.model === SYNTHETIC_MODEL) return false;

    const id = stringOf(message.id);
    const usage = objectOf(message.usage) ?? {};
    const promptTokens = contextTokens(usageOf(usage, usage, '', at));
    this.last = { id, at, promptTokens };
    this.since = 'nothing';
    if (!last || at === last.at || since === 'nothing') return false;
    this.idsVary ||= id !== last.id;
    this.sizesVary ||= promptTokens * last.promptTokens > 0 && promptTokens !== last.promptTokens;
    if (id !== last.id || (this.idsVary && since === 'results')) return false;
    if (promptTokens === 0) return true;
    // Results are often written between the calls of one response, but seldom ahead of its text.
    const isNew =
      since === 'prompt' || (!this.sizesVary && (this.sizesRepeat || firstBlockType(message) !== 'tool_use'));
    this.sizesRepeat ||= isNew;
    return isNew;
  }
}
