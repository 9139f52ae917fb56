import { share } from '../base/lists.ts';
import { duration, percent, plain, short, shortId } from './format.ts';
import { table } from './table.ts';
import { lines, note } from './text.ts';

export interface SessionSummary {
  id: string;
  path: string;
  title: string;
  isFork: boolean;
  ageMs: number;
  contextTokens: number;
  cold: boolean;
  running: boolean;
  /** What `prune` would free at its default tier, and with `--policy auto`. */
  freesTokens: number;
  autoFreesTokens: number;
  foldFreesTokens: number;
}

export function renderSessionList(sessions: readonly SessionSummary[]): string {
  const freed = (tokens: number, of: number): string => (tokens < 1 ? '-' : percent(share(tokens, of), 0));
  return lines(
    table<SessionSummary>(
      [
        { head: 'Session', cell: ({ id }) => shortId(id), kind: 'text' },
        {
          head: 'Title',
          cell: ({ title, isFork }) => (isFork ? 'fork: ' : '') + plain(title),
          kind: 'elastic',
        },
        { head: 'Age', cell: ({ ageMs }) => duration(ageMs) },
        { head: 'Context', cell: ({ contextTokens }) => short(contextTokens) },
        {
          head: 'Cache',
          cell: ({ cold, running }) => (cold ? 'cold' : 'warm') + (running ? ', open' : ''),
          kind: 'text',
        },
        { head: 'Prune\nfrees', cell: (row) => freed(row.freesTokens, row.contextTokens) },
        { head: 'Auto\nfrees', cell: (row) => freed(row.autoFreesTokens, row.contextTokens) },
        { head: 'Fold\nfrees', cell: (row) => freed(row.foldFreesTokens, row.contextTokens) },
      ],
      sessions,
    ),
    note(
      'A cold session can be cut at no cache cost: winnow fold <session>, or winnow prune <session> [--policy auto]. On models that bind thinking, what is freed includes the thinking after the cut.',
    ),
  );
}
