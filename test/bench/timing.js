// What the benchmarks share.
export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

export const printRow = (...cells) => console.log(`| ${cells.join(' | ')} |`);

export function printHeading(...names) {
  printRow(...names);
  printRow(...names.map(() => '---'));
}

export const inMs = (ms) => `${Math.round(ms).toLocaleString('en')} ms`;
