import { share, sumOf } from '../base/lists.ts';
import type { Inspection } from '../replay/inspection.ts';
import { counted, percent, plain, short, shortId, usd, whole } from './format.ts';
import { table } from './table.ts';
import { bar, columnChart, heading, lines, note, sections, wrap } from './text.ts';

export interface InspectReport extends Inspection {
  id: string;
  title: string;
  subagents: { requests: number; billUsd: number };
}

export const partsNote = ({ recorded }: Inspection): string =>
  recorded
    ? 'The total is recorded; the parts are estimated from their bytes.'
    : 'No request has sent this context, so it is estimated from its bytes.';

const CHART = { columns: 72, rows: 6 };
const MAX_MISSES = 25;

function growth({ turns }: InspectReport): string | undefined {
  if (turns.length < 2) return undefined;
  const { lines: rows, top } = columnChart(
    turns.map(({ contextTokens }) => contextTokens),
    CHART.columns,
    CHART.rows,
  );
  const labelOf = (row: number): string => (row === 0 ? short(top) : row === rows.length - 1 ? '0' : '');
  return lines(
    heading(`Context over ${counted(turns.length, 'turn')}`),
    ...rows.map((row, index) => `${labelOf(index).padStart(6)} │${row}`),
  );
}

function cacheMisses({ misses }: InspectReport): string {
  if (misses.length === 0) return 'The cache never missed.';
  const shown = [...misses]
    .sort((a, b) => b.usd - a.usd)
    .slice(0, MAX_MISSES)
    .sort((a, b) => a.turn - b.turn);
  return lines(
    heading(
      `${counted(misses.length, 'cache miss', 'cache misses')}: ${usd(sumOf(misses, (miss) => miss.usd))}`,
    ),
    table<Inspection['misses'][number]>(
      [
        { head: 'Turn', cell: ({ turn }) => whole(turn) },
        { head: 'When (UTC)', cell: ({ at }) => at?.slice(0, 16).replace('T', ' ') ?? '-', kind: 'text' },
        { head: 'Written again', cell: ({ tokens }) => whole(tokens) },
        { head: 'Cost', cell: (miss) => usd(miss.usd) },
        { head: 'Cause', cell: ({ cause }) => (cause === 'unknown' ? 'not shown' : cause), kind: 'text' },
      ],
      shown,
    ),
    shown.length < misses.length && note(`These are the ${shown.length} costliest; --json lists all.`),
  );
}

export function renderInspection(report: InspectReport): string {
  const { id, title, requests, billUsd, subagents, contextTokens, parts, unpriced } = report;
  const delegated = subagents.requests > 0 ? `, and ${usd(subagents.billUsd)} in subagents` : '';
  return sections(
    lines(
      heading(
        table<string>(
          [
            { head: '', cell: () => shortId(id), kind: 'text' },
            { head: '', cell: plain, kind: 'elastic' },
          ],
          [title],
        ),
      ),
      wrap(`${counted(requests, 'request')}: ${usd(billUsd)} API-equivalent${delegated}.`),
      unpriced.length > 0 &&
        wrap(`Not priced: ${plain(unpriced.join(', '))}. Give prices with --prices FILE.`),
    ),
    lines(
      heading(`What fills the context: ${whole(contextTokens)} tokens`),
      table<Inspection['parts'][number]>(
        [
          { head: '', cell: ({ name }) => plain(name), kind: 'elastic' },
          { head: '', cell: ({ tokens }) => whole(tokens) },
          { head: '', cell: ({ tokens }) => percent(share(tokens, contextTokens), 0) },
          { head: '', cell: ({ tokens }) => bar(share(tokens, contextTokens), 36), kind: 'text' },
        ],
        parts,
      ),
      note(partsNote(report)),
    ),
    growth(report),
    cacheMisses(report),
  );
}
