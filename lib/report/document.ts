// What a report says, apart from how it is shown. terminal.ts prints one and html/page.ts makes a page of it, so the
// two cannot disagree. All text here is plain: each renderer makes it safe for its own medium.

export interface Cell {
  text: string;
  /** Colours the text as a gain or a loss. */
  sign?: number;
  /** On a page, the length of a small bar under the text, from 0 to 1. */
  bar?: number;
  /** What it means. A terminal prints these below. */
  note?: string;
}

export interface Head {
  /** A terminal breaks it at `\n`. */
  head: string;
  /** Left-aligned. A terminal also cuts `elastic` text short to make the table fit. */
  kind?: 'text' | 'elastic';
}

export interface Bar {
  name: string;
  /** What the bar stands for, as text. Every bar of a chart has as many. */
  figures: string[];
  /** Its length, relative to the others. */
  value: number;
  /** What it means. A terminal prints these below. */
  note?: string;
}

/** A value at a request, counted from 1. */
export interface Reading {
  request: number;
  value: number;
}

export interface Curve {
  kind: 'curve';
  /** In order. Each holds from the one before it, so a long session can give only some. */
  readings: readonly Reading[];
  format: (value: number) => string;
  /** Up to three series of places on the curve. A terminal marks each with its letter. */
  marks: { letter: string; name: string; at: readonly Reading[] }[];
}

/** Two groups of dots on logarithmic axes, with the line where x equals y. A terminal leaves it out. */
export interface Scatter {
  kind: 'scatter';
  xTitle: string;
  yTitle: string;
  series: { name: string; points: { x: number; y: number; label: string }[] }[];
}

export type Block =
  | { kind: 'text' | 'note' | 'warning'; text: string }
  /** Something to copy: a command, or lines for a settings file. */
  | { kind: 'command'; text: string }
  | { kind: 'table'; heads: Head[]; rows: Cell[][] }
  | { kind: 'bars'; bars: Bar[] }
  | { kind: 'terms'; terms: [term: string, meaning: string][] }
  /** Numbered things to do. */
  | { kind: 'steps'; steps: { title: string; figure: string; blocks: Block[] }[] }
  /** A page shows the title, figure and note, and opens to the rest. */
  | { kind: 'details'; title: string; figure: string; note?: string; sections: Section[] }
  | Curve
  | Scatter;

export interface Section {
  heading: string;
  blocks: Block[];
}

export interface Report {
  title: string;
  intro: Block[];
  sections: Section[];
}

type Maybe<T> = T | false | undefined;

export const present = <T>(items: readonly Maybe<T>[]): T[] =>
  items.filter((item): item is T => item !== false && item !== undefined);

export const text = (words: string): Block => ({ kind: 'text', text: words });
export const note = (words: string): Block => ({ kind: 'note', text: words });
export const warning = (words: string): Block => ({ kind: 'warning', text: words });
export const command = (words: string): Block => ({ kind: 'command', text: words });
export const bars = (rows: Bar[]): Block => ({ kind: 'bars', bars: rows });

export const section = (heading: string, ...blocks: Maybe<Block>[]): Section => ({
  heading,
  blocks: present(blocks),
});

export interface Column<Row> extends Head {
  cell: (row: Row) => string | Cell;
}

export function table<Row>(columns: readonly Maybe<Column<Row>>[], rows: readonly Row[]): Block {
  const shown = present(columns);
  const asCell = (cell: string | Cell): Cell => (typeof cell === 'string' ? { text: cell } : cell);
  return {
    kind: 'table',
    heads: shown.map(({ head, kind }) => ({ head, kind })),
    rows: rows.map((row) => shown.map(({ cell }) => asCell(cell(row)))),
  };
}
