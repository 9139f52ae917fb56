// A ledger boiled down to what the filter did: each result once, with the request that carried the decision.

import { linesOf, withFile } from '../base/lines.ts';
import { ensure } from '../base/lists.ts';
import { conversationKey, isAboutResult, parseEntry, type Entry } from './entry.ts';

export interface Deed {
  /** `defer`, `cut` or `unthink`; or `drop`, where its deferral is not on record. */
  entry: Entry;
  line: number;
  /** Whether a deferred result had to stay. */
  fate: 'gone' | 'keep';
}

export class Deeds {
  readonly all: Deed[];
  readonly byRequest = new Map<string, Deed[]>();
  readonly damagedLines: number[] = [];
  private readonly offTimes = new Map<string, { from: number; to: number }[]>();

  private readonly resets = new Map<string, number[]>();

  constructor(path: string) {
    const deeds = new Map<string, Deed>();
    const kept = new Set<string>();
    withFile(path, (file) => {
      for (const line of linesOf(file)) {
        const entry = parseEntry(path, line);
        if (!entry) {
          if (line.bytes.toString().trim() !== '') this.damagedLines.push(line.number);
          continue;
        }
        if (!isAboutResult(entry) && entry.event !== 'unthink') {
          this.noteSwitch(entry);
          continue;
        }
        const result =
          entry.tool_use_id ?? entry.thinking?.[0] ?? JSON.stringify([entry.tool, entry.rule, entry.bytes]);
        if (entry.event === 'keep') {
          kept.add(result);
          continue;
        }
        // A result that had to stay can be cut later: that is a second deed.
        const key = entry.event === 'cut' ? `cut ${result}` : result;
        const known = deeds.get(key);
        if (!known || (!known.entry.request_id && entry.request_id))
          deeds.set(key, { entry, line: line.number, fate: 'gone' });
        if (entry.request_id) {
          const deed = deeds.get(key)!;
          // A retry carries the same decision under another id. The transcript holds only the try that counted.
          if (deed.entry.event === entry.event) ensure(this.byRequest, entry.request_id, () => []).push(deed);
        }
      }
    });
    for (const [key, deed] of deeds) if (kept.has(key)) deed.fate = 'keep';
    this.all = [...deeds.values()];
  }

  /** Whether the conversation of this entry was being relayed untouched at that time. */
  wasOff(entry: Entry, at: number): boolean {
    return this.offTimes.get(conversationKey(entry))?.some(({ from, to }) => at >= from && at < to) ?? false;
  }

  /** Whether the conversation's earlier decisions were made void between two times. */
  wasReset(entry: Entry, from: number, to: number): boolean {
    return this.resets.get(conversationKey(entry))?.some((at) => at > from && at <= to) ?? false;
  }

  private noteSwitch(entry: Entry): void {
    const times = ensure(this.offTimes, conversationKey(entry), () => []);
    const at = Date.parse(entry.at);
    const open = times.at(-1);
    if (entry.event === 'reset') ensure(this.resets, conversationKey(entry), () => []).push(at);
    else if (entry.event === 'resume' && open) open.to = at;
    else if (entry.event === 'pause' || entry.event === 'bypass') times.push({ from: at, to: Infinity });
  }
}
