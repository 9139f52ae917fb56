import Table from 'cli-table3';
import stringWidth from 'string-width';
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
const WIDE_GAP = 2;

/** cli-table3 takes time quadratic in its rows, so a long table is drawn in pieces. */
const PIECE_ROWS = 25;

const widthOf = (cell: string): number => Math.max(...cell.split('\n').map((line) => stringWidth(line)));

function draw(cells: string[][], gap: number, layout: Table.TableConstructorOptions): string {
  const pieces: string[] = [];
  for (let start = 0; start < cells.length; start += PIECE_ROWS) {
    const piece = new Table({
      chars: { ...NO_BORDERS, middle: ' '.repeat(gap) },
      style: { 'padding-left': 0, 'padding-right': 0, border: [], compact: true },
      // A short heading sits on the line just above its column.
      rowAligns: start === 0 ? ['bottom'] : [],
      ...layout,
    });
    piece.push(...cells.slice(start, start + PIECE_ROWS));
    pieces.push(piece.toString());
  }
  return pieces.flatMap((piece) => piece.split('\n').map((line) => line.trimEnd())).join('\n');
}

/** A table that fits the terminal. One with too many columns for that continues below, under its first column. */
export function table<Row>(columns: Column<Row>[], rows: readonly Row[]): string {
  const cells = rows.map((row) => columns.map(({ cell }) => cell(row)));
  if (columns.some(({ head }) => head !== '')) cells.unshift(columns.map(({ head }) => colour.dim(head)));
  const widths = columns.map((_, index) =>
    cells.reduce((most, row) => Math.max(most, widthOf(row[index]!)), 1),
  );
  const gaps = columns.length - 1;
  const natural = widths.reduce((sum, width) => sum + width, 0);
  const elastic = columns.findIndex(({ kind }) => kind === 'elastic');
  const slack = Math.max(0, (widths[elastic] ?? 0) - MIN_ELASTIC);
  const fitsWith = (gap: number): boolean => natural - slack + gap * gaps <= WIDTH;
  if (!fitsWith(1) && columns.length > 3) {
    const half = Math.ceil((columns.length + 1) / 2);
    return `${table(columns.slice(0, half), rows)}\n\n${table([columns[0]!, ...columns.slice(half)], rows)}`;
  }
  const gap = fitsWith(WIDE_GAP) ? WIDE_GAP : 1;
  if (slack > 0) widths[elastic]! -= Math.min(slack, Math.max(0, natural + gap * gaps - WIDTH));
  return draw(cells, gap, {
    colWidths: widths,
    colAligns: columns.map(({ kind }) => (kind ? 'left' : 'right')),
  });
}
