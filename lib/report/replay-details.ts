// The longer views of `replay`: by session, and the evidence for "needed later".

import { basename } from 'node:path';
import type { Comparison, SessionRow } from '../replay/comparison.ts';
import type { Evidence } from '../replay/rows.ts';
import { counted, decimal, percent, plain, short, shortId, usd, whole } from './format.ts';
import { table } from './table.ts';
import { bySign, heading, lines, note, sections } from './text.ts';

const EXAMPLES = 5;

export function renderSessions({ bySession }: Comparison): string {
  const ofCut =
    (show: (cut: NonNullable<SessionRow['cut']>) => string) =>
    ({ cut }: SessionRow): string =>
      cut ? show(cut) : '-';
  const netOf =
    (policy: string) =>
    ({ netUsd }: SessionRow): string =>
      bySign(netUsd[policy]!, usd(netUsd[policy]!));
  return lines(
    heading('By session'),
    table<SessionRow>(
      [
        { head: 'Session', cell: ({ id }) => shortId(id), kind: 'text' },
        { head: 'Bill', cell: ({ billUsd }) => usd(billUsd) },
        { head: 'auto', cell: netOf('auto') },
        { head: 'prune-CB', cell: netOf('prune-CB') },
        { head: 'S', cell: ofCut(({ S }) => short(S)) },
        { head: 'D', cell: ofCut(({ D }) => short(D)) },
        { head: 'T*', cell: ofCut(({ breakEvenTurns }) => decimal(breakEvenTurns, 0)) },
        { head: 'Followed', cell: ofCut(({ turnsFollowed }) => whole(turnsFollowed)) },
        {
          head: 'Cut',
          cell: ofCut(({ made, cold }) => (made ? (cold ? 'cold' : 'warm') : cold ? 'thinking' : 'refused')),
          kind: 'text',
        },
      ],
      bySession,
    ),
    note(
      "S, D and T* are of the session's largest tier-CB cut or, where prune would have refused, of the nearest to paying. 'thinking': refused although cold, for the thinking that it would drop.",
    ),
  );
}

export function renderEvidence(
  { policies }: Comparison,
  evidence: readonly (Evidence & { path: string })[],
): string {
  const rows = policies.flatMap(({ id, rules }) =>
    rules.map((rule, index) => ({ policy: index === 0 ? id : '', ...rule })),
  );
  const examples = policies.flatMap(({ id }) => {
    const all = evidence.filter(({ policy }) => policy === id);
    if (all.length === 0) return [];
    const shown = Array.from(
      { length: Math.min(EXAMPLES, all.length) },
      (_, index) => all[Math.floor((index * all.length) / Math.min(EXAMPLES, all.length))]!,
    );
    return lines(
      heading(`Evidence for ${id}: ${shown.length} of ${counted(all.length, 'needed result')}`),
      table<(typeof all)[number]>(
        [
          {
            head: 'Result at',
            cell: ({ path, resultLine }) => `${shortId(basename(path).replace(/^agent-/, ''))}:${resultLine}`,
            kind: 'text',
          },
          { head: 'Rule', cell: ({ rule, tool }) => `${rule} ${plain(tool.slice(0, 10))}`, kind: 'text' },
          { head: 'Turns later', cell: ({ turnsLater }) => whole(turnsLater) },
          { head: 'The model wrote', cell: ({ used }) => plain(used), kind: 'elastic' },
        ],
        shown,
      ),
    );
  });
  return sections(
    lines(
      heading('Needed later, by rule'),
      table<(typeof rows)[number]>(
        [
          { head: 'Policy', cell: ({ policy }) => policy, kind: 'text' },
          { head: 'Rule', cell: ({ id }) => id, kind: 'text' },
          { head: 'Removed', cell: ({ removed }) => whole(removed) },
          { head: 'Needed', cell: ({ neededShare }) => percent(neededShare, 0) },
          { head: 'Touched', cell: ({ touchedShare }) => percent(touchedShare) },
          { head: 'Net', cell: ({ netUsd }) => usd(netUsd) },
          { head: 'After refetch', cell: ({ netAfterRefetchUsd: net }) => bySign(net, usd(net)) },
        ],
        rows,
      ),
    ),
    ...examples,
    examples.length > 0 && note('With --json, --explain lists all of the evidence.'),
  );
}
