// `prune --explain`: every tool result, under the rule that cuts it or the reason that it stays.

import wrapAnsi from 'wrap-ansi';
import { RULES } from '../../rules/index.ts';
import { ensure, sumOf } from '../base/lists.ts';
import { GUARDS } from '../engine/guards.ts';
import { counted, plain, whole } from './format.ts';
import { table, type Column } from './table.ts';
import { heading, lines, note, sections, WIDTH } from './text.ts';

export interface Explained {
  line: number;
  tool: string;
  /** What the call was aimed at: its command, its file or its pattern. */
  subject: string;
  bytes: number;
  /** A rule's id if it goes, a guard's if that keeps it, or why else it stays. */
  verdict: string;
  /** The same by name. */
  reason: string;
  /** If it goes, the id that `recover` takes. */
  pointer: string | null;
}

/** In the order in which they are shown: what stays first, so that what goes ends up next to the summary. */
const REASONS = new Map([
  ...Object.values(GUARDS).map(({ name, description }) => [name, description] as const),
  ['already a pointer', 'An earlier cut replaced these.'],
  ['cut by the client', 'Claude Code saved these to files, and sent only their start.'],
  ['no rule', 'None of the chosen rules takes these.'],
  ['spared', 'A rule would take these, but they were not needed or not worth the risk.'],
  ...RULES.map(({ name, description }) => [name, description] as const),
]);

const LEAST_CALL_COLUMNS = 12;

const callOf = ({ tool, subject }: Explained): string => plain(`${tool} ${subject}`);

const PLACE: Column<Explained>[] = [
  { head: 'Line', cell: ({ line }) => String(line) },
  { head: 'Bytes', cell: ({ bytes }) => whole(bytes) },
];

const keptTable = (rows: Explained[]): string =>
  table([...PLACE, { head: 'Call', cell: callOf, kind: 'elastic' }], rows);

/** A user has to judge these, so a long call goes on over several lines. */
function cutTable(rows: Explained[]): string {
  const columns: Column<Explained>[] = [
    { head: 'Pointer', cell: ({ pointer }) => pointer!, kind: 'text' },
    ...PLACE,
  ];
  const used = sumOf(
    columns,
    ({ head, cell }) => 2 + rows.reduce((most, row) => Math.max(most, cell(row).length), head.length),
  );
  const wrapped = (row: Explained): string =>
    wrapAnsi(callOf(row), Math.max(LEAST_CALL_COLUMNS, WIDTH - used), { hard: true });
  return table([...columns, { head: 'Call', cell: wrapped, kind: 'elastic' }], rows);
}

export function renderVerdicts(results: readonly Explained[], isWritten: boolean): string {
  const groups = new Map<string, Explained[]>();
  for (const result of results) ensure(groups, result.reason, () => []).push(result);
  return sections(
    ...[...REASONS].map(([reason, description]) => {
      const rows = groups.get(reason);
      if (!rows) return undefined;
      const isCut = rows[0]!.pointer !== null;
      const fate = !isCut ? 'Kept' : isWritten ? 'Cut' : 'To cut';
      return lines(
        heading(`${fate}: ${reason} (${counted(rows.length, 'result')})`),
        note(isCut ? `${description} --no-rule ${reason} turns it off.` : description),
        isCut ? cutTable(rows) : keptTable(rows),
      );
    }),
  );
}
