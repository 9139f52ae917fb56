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
      'Context is the tokens that each request sends. The last columns are the shares of it that winnow prune <session>, the same with --policy auto, and winnow fold <session> would free, with any thinking that goes too. A cold cache has expired, so a cut costs nothing; a warm one has to be written again.' +
        (sessions.some(({ running }) => running) ? ' An open session is running in a client.' : ''),
    ),
  );
}
