// Prints a report for the terminal.

import stringWidth from 'string-width';
import type { Bar, Block, Cell, Curve, Report, Section } from './document.ts';
import { plain, whole } from './format.ts';
import { table } from './table.ts';
import { bar, bySign, colour, columnChart, command, heading, lines, sections, WIDTH, wrap } from './text.ts';

const BAR_CELLS = { least: 8, most: 30 };
const CURVE = { rows: 6, labelColumns: 7, mostColumns: 100 };

const prose = (text: string, indent = ''): string => wrap(plain(text), indent, true);

function bars(rows: Bar[]): string {
  const longest = Math.max(...rows.map(({ value }) => value));
  const columns = [
    { head: '', cell: ({ name }: Bar) => plain(name), kind: 'elastic' as const },
    ...rows[0]!.figures.map((_, index) => ({ head: '', cell: (row: Bar) => plain(row.figures[index]!) })),
  ];
  const used = columns.reduce(
    (sum, { cell }) => sum + 2 + Math.max(...rows.map((row) => stringWidth(cell(row)))),
    0,
  );
  const cells = Math.min(BAR_CELLS.most, Math.max(BAR_CELLS.least, WIDTH - used));
  const drawn = ({ value }: Bar): string => bar(longest > 0 ? value / longest : 0, cells);
  return table([...columns, { head: '', cell: drawn, kind: 'text' }], rows);
}

function curve({ readings, format, marks }: Curve): string {
  const values: number[] = [];
  for (const { request, value } of readings) while (values.length < request) values.push(value);
  const width = Math.min(values.length, CURVE.mostColumns, WIDTH - CURVE.labelColumns - 2);
  const { lines: rows, top } = columnChart(values, width, CURVE.rows);
  const labelOf = (row: number): string => (row === 0 ? format(top) : row === rows.length - 1 ? '0' : '');
  const margin = ' '.repeat(CURVE.labelColumns + 2);
  const shown = marks.filter(({ at }) => at.length > 0);
  const letters = ({ letter, at }: Curve['marks'][number]): string => {
    const columns = new Set(at.map(({ request }) => Math.ceil((request * width) / values.length) - 1));
    return Array.from({ length: width }, (_, column) => (columns.has(column) ? letter : ' ')).join('');
  };
  const legend = shown.map(({ letter, name }) => ` ${letter}: ${name}.`).join('');
  return lines(
    ...rows.map((row, index) => `${labelOf(index).padStart(CURVE.labelColumns)} │${row}`),
    ...shown.map((mark) => margin + letters(mark).trimEnd()),
    colour.dim(wrap(`Requests 1 to ${whole(values.length)}.${legend}`, margin)),
  );
}

const cellText = ({ text, sign }: Cell): string => (sign ? bySign(sign, plain(text)) : plain(text));

/** Wraps so that the lines after the first are indented. */
const hanging = (first: string, text: string): string =>
  first + prose(text, ' '.repeat(first.length)).slice(first.length);

const glossary = (terms: [term: string, meaning: string | undefined][]): string =>
  lines(
    ...terms.map(
      ([term, meaning]) =>
        meaning !== undefined && colour.dim(prose(`${term}: ${meaning}`, '  ').trimStart()),
    ),
  );

function printBlock(block: Block, indent = ''): string | false {
  switch (block.kind) {
    case 'text':
      return prose(block.text, indent);
    case 'note':
      return colour.dim(prose(block.text, indent));
    case 'warning':
      return colour.yellow(prose(block.text, indent));
    case 'command':
      return lines(...block.text.split('\n').map((line) => indent + command(plain(line))));
    case 'table':
      return lines(
        table(
          block.heads.map((head, index) => ({ ...head, cell: (row: Cell[]) => cellText(row[index]!) })),
          block.rows,
        ),
        glossary(block.rows.map((row) => [row[0]!.text, row.find(({ note }) => note)?.note])),
      );
    case 'bars':
      return (
        block.bars.length > 0 &&
        lines(bars(block.bars), glossary(block.bars.map(({ name, note }) => [name, note])))
      );
    case 'terms':
      return glossary(block.terms);
    case 'steps':
      return lines(
        ...block.steps.flatMap(({ title, figure, blocks }, index) => [
          heading(hanging(`${index + 1}. `, `${title}: ${figure}`)),
          ...blocks.map((each) => printBlock(each, '   ')),
        ]),
      );
    case 'details':
      return (
        (block.sections.length > 0 ? '\n' : '') +
        lines(
          heading(prose(`${block.title}: ${block.figure}`)),
          block.note !== undefined && prose(block.note, '  '),
          ...block.sections.map(printSection),
        )
      );
    case 'curve':
      return curve(block);
    case 'scatter':
      return false;
  }
}

const printSection = ({ heading: title, blocks }: Section): string =>
  lines(title !== '' && heading(prose(title)), ...blocks.map((block) => printBlock(block)));

export const printReport = ({ title, intro, sections: parts }: Report): string =>
  sections(...[{ heading: title, blocks: intro }, ...parts].map(printSection));
