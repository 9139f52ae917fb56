// How the user works now, judged by their latest requests. Advice that would change nothing there is not given.

import type { RequestRow } from './rows.ts';

/** Enough to outweigh a stray request to another model, and few enough to follow a real switch. */
const LATEST_REQUESTS = 50;
const LATEST_MS = 3 * 24 * 3_600_000;

export type Sample = Pick<RequestRow, 'at' | 'model' | 'amounts'>;

const newestFirst = (rows: Sample[]): Sample[] => rows.sort((a, b) => b.at - a.at).slice(0, LATEST_REQUESTS);

export class Habits {
  /** By model, the largest context that it was ever sent. */
  readonly peakTokens = new Map<string, number>();
  private readonly samples = { main: [] as Sample[], subagent: [] as Sample[] };

  note({ at, model, amounts, contextTokens }: RequestRow): void {
    if (contextTokens > (this.peakTokens.get(model) ?? 0)) this.peakTokens.set(model, contextTokens);
    const thread = amounts.subagentRequests > 0 ? 'subagent' : 'main';
    // The sort keeps the order of equals, so among requests without a time the last one read comes first.
    this.samples[thread].unshift({ at: at || 0, model, amounts });
    if (this.samples[thread].length > 4 * LATEST_REQUESTS)
      this.samples[thread] = newestFirst(this.samples[thread]);
  }

  /** Newest first. Where only subagents were read, they stand in for the main conversations. */
  latest(thread: 'main' | 'subagent'): Sample[] {
    const rows = newestFirst(this.samples[this.samples[thread].length > 0 ? thread : 'subagent']);
    return rows.filter(({ at }) => at >= rows[0]!.at - LATEST_MS);
  }
}
