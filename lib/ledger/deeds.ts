// A ledger boiled down to what the filter did: each result once, with the requests that carried the decision.

import { linesOf, withFile } from '../base/lines.ts';
import { ensure } from '../base/lists.ts';
import { conversationKey, isAboutResult, parseEntry, type Entry } from './entry.ts';

export interface Deed {
  /** The first line about it. */
  line: number;
  /** What became of a deferred result, if a later request settled it. */
  fate?: 'drop' | 'keep';
}

export interface Receipt {
  deed: Deed;
  entry: Entry;
}

function deedKey({ event, tool_use_id: id, thinking, tool, rule, bytes }: Entry): string {
  const subject = id ?? thinking?.[0] ?? JSON.stringify([tool, rule, bytes]);
  // A result that had to stay can be cut later: that is a second deed.
  return event === 'cut' ? `cut ${subject}` : subject;
}

export class Deeds {
  readonly all: Deed[];
  /** A retry carries the same decision under another id. The transcript holds only the try that counted. */
  readonly byRequest = new Map<string, Receipt[]>();
  readonly damagedLines: number[] = [];
  private readonly switches = new Map<string, { event: Entry['event']; at: number }[]>();

  constructor(path: string) {
    const deeds = new Map<string, Deed>();
    withFile(path, (file) => {
      for (const line of linesOf(file)) {
        const entry = parseEntry(path, line);
        if (!entry) {
          if (line.bytes.toString().trim() !== '') this.damagedLines.push(line.number);
          continue;
        }
        const { event, request_id: requestId } = entry;
        if (!isAboutResult(entry) && event !== 'unthink') {
          ensure(this.switches, conversationKey(entry), () => []).push({ event, at: Date.parse(entry.at) });
          continue;
        }
        const deed = ensure(deeds, deedKey(entry), (): Deed => ({ line: line.number }));
        if (event === 'drop' || event === 'keep') deed.fate ??= event;
        if (requestId) ensure(this.byRequest, requestId, () => []).push({ deed, entry });
      }
    });
    this.all = [...deeds.values()];
  }

  /** Whether the conversation of this entry was being relayed untouched at that time. */
  wasOff(entry: Entry, time: number): boolean {
    const last = this.switches
      .get(conversationKey(entry))
      ?.findLast(({ event, at }) => at <= time && ['pause', 'resume', 'bypass'].includes(event));
    return last !== undefined && last.event !== 'resume';
  }

  /** Whether the conversation's earlier decisions were made void between two times. */
  wasReset(entry: Entry, from: number, to: number): boolean {
    const switches = this.switches.get(conversationKey(entry)) ?? [];
    return switches.some(
      ({ event, at }) => (event === 'reset' || event === 'switch') && at > from && at <= to,
    );
  }
}
