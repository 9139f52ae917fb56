// Paragraphs and bars for the terminal.

import { Chalk, supportsColor } from 'chalk';
import wrapAnsi from 'wrap-ansi';
import { proseColumns, terminalColumns } from '../base/terminal.ts';

export const WIDTH = terminalColumns();

export const colour = new Chalk({ level: process.env.NO_COLOR || !supportsColor ? 0 : supportsColor.level });

export const heading = (text: string): string => colour.bold(text);

/** A word that is longer than a line stays whole, so that a path can be copied, unless the wrap is `hard`. */
export const wrap = (text: string, indent = '', hard = false): string =>
  wrapAnsi(text, proseColumns() - indent.length, { hard }).replace(/^(?=.)/gm, indent);

export const note = (text: string): string => colour.dim(wrap(text));

/** Never wrapped, so that it can be copied. */
export const command = (text: string): string => `  ${colour.cyan(text)}`;

export const bySign = (value: number, text: string): string => {
  if (!/[1-9]/.test(text)) return text;
  return value > 0 ? colour.green(text) : colour.red(text);
};

export function bar(share: number, cells: number): string {
  const eighths = Math.round(8 * cells * Math.min(1, Math.max(0, share)));
  return '█'.repeat(eighths >> 3) + (eighths % 8 === 0 ? '' : '▏▎▍▌▋▊▉'[(eighths % 8) - 1]!);
}

/** Columns of blocks. Where there are more values than columns, each shows the largest that it covers. */
export function columnChart(
  values: readonly number[],
  columns: number,
  rows: number,
): { lines: string[]; top: number } {
  const width = Math.min(columns, values.length);
  const heights = Array.from({ length: width }, (_, column) =>
    values
      .slice(Math.floor((column * values.length) / width), Math.floor(((column + 1) * values.length) / width))
      .reduce((a, b) => Math.max(a, b), 0),
  );
  const top = Math.max(...heights) || 1;
  const lines = Array.from({ length: rows }, (_, row) =>
    heights
      .map(
        (height) =>
          ' ▁▂▃▄▅▆▇█'[Math.min(8, Math.max(0, Math.round(8 * ((height / top) * rows - (rows - 1 - row)))))],
      )
      .join('')
      .trimEnd(),
  );
  return { lines, top };
}

type Part = string | false | undefined;

export const lines = (...parts: Part[]): string => parts.filter(Boolean).join('\n');

export const sections = (...parts: Part[]): string => parts.filter(Boolean).join('\n\n');
