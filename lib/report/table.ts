import Table from 'cli-table3';
import { colour, WIDTH } from './text.ts';

export interface Column<Row> {
  head: string;
  /** One line of text. */
  cell: (row: Row) => string;
  /** Left-aligned. `elastic` text is also cut short to make the table fit. */
  kind?: 'text' | 'elastic';
}

const BORDERS =
  'top top-mid top-left top-right bottom bottom-mid bottom-left bottom-right left left-mid mid mid-mid right right-mid';
const NO_BORDERS = Object.fromEntries(BORDERS.split(' ').map((name) => [name, '']));
const MIN_ELASTIC = 12;
const WIDE_GAP = 2;

/** Gives the text, and the width of each column. Without `colWidths`, each is as wide as it needs to be. */
function draw<Row>(
  columns: Column<Row>[],
  rows: readonly Row[],
  gap: number,
  colWidths: number[] = [],
): { text: string; widths: number[] } {
  const drawing = new Table({
    chars: { ...NO_BORDERS, middle: ' '.repeat(gap) },
    style: { 'padding-left': 0, 'padding-right': 0, border: [], compact: true },
    colAligns: columns.map(({ kind }) => (kind ? 'left' : 'right')),
    colWidths,
  });
  if (columns.some(({ head }) => head !== ''))
    drawing.push(columns.map(({ head }) => ({ content: colour.dim(head), vAlign: 'bottom' })));
  // Each column is one tall cell, since cli-table3 takes time quadratic in its own rows.
  if (rows.length > 0) drawing.push(columns.map(({ cell }) => rows.map((row) => cell(row)).join('\n')));
  const lines = drawing.toString().split('\n');
  return {
    text: lines.map((line) => line.trimEnd()).join('\n'),
    widths: drawing.options.colWidths as number[],
  };
}

/** A table that fits the terminal. One with too many columns for that continues below, under its first column. */
export function table<Row>(columns: Column<Row>[], rows: readonly Row[]): string {
  const { text, widths } = draw(columns, rows, WIDE_GAP);
  const gaps = columns.length - 1;
  const natural = widths.reduce((sum, width) => sum + width, 0);
  if (natural + WIDE_GAP * gaps <= WIDTH) return text;

  const elastic = columns.findIndex(({ kind }) => kind === 'elastic');
  const slack = Math.max(0, (widths[elastic] ?? 0) - MIN_ELASTIC);
  const fitsWith = (gap: number): boolean => natural - slack + gap * gaps <= WIDTH;
  if (!fitsWith(1) && columns.length > 3) {
    const half = Math.ceil((columns.length + 1) / 2);
    return `${table(columns.slice(0, half), rows)}\n\n${table([columns[0]!, ...columns.slice(half)], rows)}`;
  }
  const gap = fitsWith(WIDE_GAP) ? WIDE_GAP : 1;
  if (slack > 0) widths[elastic]! -= Math.min(slack, Math.max(0, natural + gap * gaps - WIDTH));
  return draw(columns, rows, gap, widths).text;
}
