// A gateway may send no request id, one message id for every response, and usage that is the same or zero.
// Then only the records between two responses show where one ends.

import { listOf, objectOf, stringOf, type Json } from '../base/json.ts';
import { contextTokens } from '../cost/usage.ts';
import { usageOf } from './passes.ts';

const firstBlockType = ({ content }: Json): unknown => objectOf(listOf(content)[0])?.type;

/** Follows the records of one thread. */
export class NewResponses {
  private lastId: string | undefined;
  private lastAt = -Infinity;
  private since: 'nothing' | 'results' | 'prompt' = 'nothing';

  /** Whether this record begins a response, although it has the ids of the one before. */
  note(record: Json, at: number): boolean {
    const message = objectOf(record.message);
    // A record that is written again keeps its time.
    if (!message || record.requestId !== undefined || !(at >= this.lastAt)) return false;
    if (record.type === 'user' && record.isMeta !== true && this.since !== 'prompt')
      this.since = firstBlockType(message) === 'tool_result' ? 'results' : 'prompt';
    if (record.type !== 'assistant') return false;

    const { lastId, lastAt, since } = this;
    this.lastId = stringOf(message.id);
    this.lastAt = at;
    this.since = 'nothing';
    if (this.lastId !== lastId || at === lastAt || since === 'nothing') return false;
    if (since === 'prompt' || firstBlockType(message) !== 'tool_use') return true;
    // A result can be written between two calls of one response. Where there is usage, that decides.
    const usage = objectOf(message.usage);
    return !usage || contextTokens(usageOf(usage, usage, '', at)) === 0;
  }
}
