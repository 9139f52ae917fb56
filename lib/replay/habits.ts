// How the user works now, judged by their latest requests. Advice that would change nothing there is not given.

import type { Amounts, RequestRow } from './rows.ts';

/** Enough to outweigh a stray request to another model, and few enough to follow a real switch. */
const LATEST_REQUESTS = 50;
const LATEST_MS = 3 * 24 * 3_600_000;

type Thread = 'main' | 'subagent';

export interface Sample extends Pick<RequestRow, 'at' | 'model' | 'contextTokens'> {
  amounts: Pick<Amounts, 'subagentRequests' | 'ttlSavingUsd'>;
}

/** Enough of a file to tell whether its samples can matter. */
export interface FileHabits {
  peakTokens: Map<string, number>;
  newestAt: Partial<Record<Thread, number>>;
}

const THREADS = ['main', 'subagent'] as const;

const newestFirst = (rows: Sample[]): Sample[] => rows.sort((a, b) => b.at - a.at).slice(0, LATEST_REQUESTS);

export class Habits {
  /** By model, the largest context that it was ever sent. */
  readonly peakTokens = new Map<string, number>();
  readonly samples = { main: [] as Sample[], subagent: [] as Sample[] };

  notePeak(model: string, contextTokens: number): void {
    if (contextTokens > (this.peakTokens.get(model) ?? 0)) this.peakTokens.set(model, contextTokens);
  }

  note({ at, model, amounts: { subagentRequests, ttlSavingUsd }, contextTokens }: Sample): void {
    this.notePeak(model, contextTokens);
    const thread = subagentRequests > 0 ? 'subagent' : 'main';
    // The sort keeps the order of equals, so among requests without a time the last one read comes first.
    this.samples[thread].unshift({
      at: at || 0,
      model,
      contextTokens,
      amounts: { subagentRequests, ttlSavingUsd },
    });
    if (this.samples[thread].length > 4 * LATEST_REQUESTS)
      this.samples[thread] = newestFirst(this.samples[thread]);
  }

  /** Newest first. Where only subagents were read, they stand in for the main conversations. */
  latest(thread: Thread): Sample[] {
    const rows = newestFirst(this.samples[this.samples[thread].length > 0 ? thread : 'subagent']);
    return rows.filter(({ at }) => at >= rows[0]!.at - LATEST_MS);
  }
}

/** `samples` are the rows that can be among the latest of all files, oldest first. */
export function habitsIn(rows: readonly RequestRow[]): { habits: FileHabits; samples: Sample[] } {
  const all = new Habits();
  for (const row of rows) all.note(row);
  const [main = [], subagent = []] = THREADS.map((thread) => newestFirst(all.samples[thread]));
  return {
    habits: { peakTokens: all.peakTokens, newestAt: { main: main[0]?.at, subagent: subagent[0]?.at } },
    samples: [...main, ...subagent].reverse(),
  };
}

/** It asks for the samples only of those files that can hold one of the latest requests. */
export function habitsOf(files: readonly (FileHabits & { samples: () => Sample[] })[]): Habits {
  const recent = new Set(
    THREADS.flatMap((thread) => {
      const newest = files
        .filter(({ newestAt }) => newestAt[thread] !== undefined)
        .sort((a, b) => a.newestAt[thread]! - b.newestAt[thread]!)
        .slice(-LATEST_REQUESTS);
      return newest.filter(
        ({ newestAt }) => newestAt[thread]! >= newest.at(-1)!.newestAt[thread]! - LATEST_MS,
      );
    }),
  );
  const habits = new Habits();
  for (const file of files) {
    file.peakTokens.forEach((tokens, model) => habits.notePeak(model, tokens));
    if (recent.has(file)) for (const sample of file.samples()) habits.note(sample);
  }
  return habits;
}
