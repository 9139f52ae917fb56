const PIPE_COLUMNS = 80;
const FEWEST_COLUMNS = 40;
/** Longer lines of prose are hard to read, however wide the window. */
const MOST_PROSE_COLUMNS = 100;

export function terminalColumns(): number {
  const asked = Number.parseInt(process.env.COLUMNS ?? '');
  return Math.max(FEWEST_COLUMNS, asked > 0 ? asked : process.stdout.columns || PIPE_COLUMNS);
}

export const proseColumns = (): number => Math.min(MOST_PROSE_COLUMNS, terminalColumns());
