import { stripVTControlCharacters } from 'node:util';
import Table from 'cli-table3';
import { colour, WIDTH } from './text.ts';

export interface Column<Row> {
  head: string;
  cell: (row: Row) => string;
  /** Left-aligned. `elastic` text is also cut short to make the table fit. */
  kind?: 'text' | 'elastic';
}

const BORDERS =
  'top top-mid top-left top-right bottom bottom-mid bottom-left bottom-right left left-mid mid mid-mid right right-mid';
const NO_BORDERS = Object.fromEntries(BORDERS.split(' ').map((name) => [name, '']));
const MIN_ELASTIC = 12;
/** cli-table3 takes time quadratic in its rows, so a long table is drawn in pieces. */
const PIECE_ROWS = 25;

const widthOf = (text: string): number =>
  Math.max(
    ...stripVTControlCharacters(text)
      .split('\n')
      .map(({ length }) => length),
  );

/** A table that fits the terminal. One with too many columns for that continues below, under its first column. */
export function table<Row>(columns: Column<Row>[], rows: readonly Row[]): string {
  const headed = columns.some(({ head }) => head !== '');
  const tall = columns.some(({ head }) => head.includes('\n'));
  const cells = rows.map((row) => columns.map(({ cell }) => cell(row)));
  if (headed) cells.unshift(columns.map(({ head }) => (tall && !head.includes('\n') ? `\n${head}` : head)));

  const widths = columns.map((_, index) =>
    cells.reduce((most, row) => Math.max(most, widthOf(row[index]!)), 1),
  );
  const elastic = columns.findIndex(({ kind }) => kind === 'elastic');
  const needed = widths.reduce((sum, width, index) => sum + (index === elastic ? MIN_ELASTIC : width), 0);
  const gaps = columns.length - 1;
  if (needed + gaps > WIDTH && columns.length > 3) {
    const half = Math.ceil((columns.length + 1) / 2);
    return `${table(columns.slice(0, half), rows)}\n\n${table([columns[0]!, ...columns.slice(half)], rows)}`;
  }
  const gap = needed + 2 * gaps <= WIDTH ? 2 : 1;
  if (elastic >= 0)
    widths[elastic] = Math.min(widths[elastic]!, Math.max(0, WIDTH - needed - gap * gaps) + MIN_ELASTIC);

  const drawn: string[] = [];
  for (let start = 0; start < cells.length; start += PIECE_ROWS) {
    const piece = new Table({
      chars: { ...NO_BORDERS, middle: ' '.repeat(gap) },
      style: { 'padding-left': 0, 'padding-right': 0, head: [], border: [], compact: true },
      colWidths: widths,
      colAligns: columns.map(({ kind }) => (kind ? 'left' : 'right')),
    });
    piece.push(...cells.slice(start, start + PIECE_ROWS));
    drawn.push(...piece.toString().split('\n'));
  }
  const headLines = headed ? (tall ? 2 : 1) : 0;
  return drawn
    .map((line, index) => (index < headLines ? colour.dim(line.trimEnd()) : line.trimEnd()))
    .join('\n');
}
