// Narrowing for JSON that somebody else wrote, and a round trip that keeps every number's value.

export type Json = Record<string, unknown>;

export const isObject = (value: unknown): value is Json =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

export const objectOf = (value: unknown): Json | undefined => (isObject(value) ? value : undefined);

export const stringOf = (value: unknown): string | undefined =>
  typeof value === 'string' ? value : undefined;

export const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

export const stringsOf = (value: unknown): string[] =>
  listOf(value).filter((item) => typeof item === 'string');

/** Every string in a value, at any depth. */
export function stringsIn(value: unknown, found: string[] = []): string[] {
  if (typeof value === 'string') found.push(value);
  else if (typeof value === 'object' && value !== null)
    for (const item of Object.values(value)) stringsIn(item, found);
  return found;
}

export const countOf = (value: unknown): number =>
  typeof value === 'number' && value > 0 && value < Infinity ? value : 0;

export function nestsDeeperThan(value: unknown, levels: number): boolean {
  if (typeof value !== 'object' || value === null) return false;
  if (levels === 0) return true;
  if (Array.isArray(value)) return value.some((item) => nestsDeeperThan(item, levels - 1));
  for (const key in value) if (nestsDeeperThan((value as Json)[key], levels - 1)) return true;
  return false;
}

// Strings match too, so that digits inside them are passed over.
const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|(-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?)/g;
const SUSPECT_NUMBER = /[:,[]\s*(?:-?[\d.]{16}|-?[\d.]+[eE]|-0(?:\.0+)?[^.\d])/;
const MARK = 'number-7f3c9a52-41be-4d07-a6e8-5b2d90c1e4f6:';
const MARKED_NUMBER = new RegExp(`"${MARK}([-+.\\deE]+)"`, 'g');

/**
 * Parses JSON that will be written back. A number that a double would change rides along as a marked string.
 * `parsed` is the plain parse, if that is at hand.
 */
export function parseExact(text: string, parsed?: unknown): unknown {
  if (!SUSPECT_NUMBER.test(text)) return parsed ?? JSON.parse(text);
  return JSON.parse(
    text.replace(STRING_OR_NUMBER, (token, number?: string) =>
      number === undefined || String(Number(number)) === number ? token : `"${MARK}${number}"`,
    ),
  );
}

export const stringifyExact = (value: unknown): string => JSON.stringify(value).replace(MARKED_NUMBER, '$1');
