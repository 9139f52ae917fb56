import { sumOf } from '../base/lists.ts';
import type { StoredFork } from '../fork/inventory.ts';
import { counted, duration, plain, short, shortId } from './format.ts';
import { table } from './table.ts';
import { lines, note } from './text.ts';

export interface ForkSummary extends Pick<
  StoredFork,
  'id' | 'path' | 'kind' | 'title' | 'bytes' | 'resumed'
> {
  ageMs: number;
  source: { id: string | undefined; exists: boolean };
  running: boolean;
  /** With `clean`: a session whose pointers, log or files lead to this fork. */
  neededBy?: string;
  /** With `dryRun`: whether it would be. */
  deleted: boolean;
}

interface Asked {
  clean: boolean;
  dryRun: boolean;
}

function stateOf({ deleted, running, resumed, neededBy, source }: ForkSummary, dryRun: boolean): string {
  if (deleted) return dryRun ? 'would go' : 'deleted';
  if (running || resumed) return running ? 'open' : 'resumed';
  if (neededBy) return `needed by ${shortId(neededBy)}`;
  return source.exists ? 'unused' : 'only copy';
}

function outcomeOf(forks: readonly ForkSummary[], { clean, dryRun }: Asked): string {
  if (!clean)
    return 'An unused fork was never resumed, and its source is still there. "winnow forks --clean" deletes those that no other session needs.';
  const gone = forks.filter(({ deleted }) => deleted);
  if (gone.length === 0) return 'No fork can go: each was resumed, is needed, or has outlived its source.';
  const what = `${counted(gone.length, 'fork')} (${short(sumOf(gone, ({ bytes }) => bytes))} bytes)`;
  return dryRun ? `Without --dry-run, this would delete ${what}.` : `Deleted ${what}.`;
}

export function renderForks(forks: readonly ForkSummary[], options: Asked): string {
  if (forks.length === 0) return 'There are no forks.';
  return lines(
    table<ForkSummary>(
      [
        { head: 'Fork', cell: ({ id }) => shortId(id), kind: 'text' },
        { head: 'Made by', cell: ({ kind }) => shortId(kind), kind: 'text' },
        { head: 'From', cell: ({ source }) => shortId(source.id ?? '-'), kind: 'text' },
        { head: 'Title', cell: ({ title }) => plain(title), kind: 'elastic' },
        { head: 'Age', cell: ({ ageMs }) => duration(ageMs) },
        { head: 'Bytes', cell: ({ bytes }) => short(bytes) },
        { head: 'State', cell: (fork) => stateOf(fork, options.dryRun), kind: 'text' },
      ],
      forks,
    ),
    note(outcomeOf(forks, options)),
  );
}
