// Numbers and foreign text, as they are shown.

/** Control characters and the marks that reorder text. Transcript text must not drive the terminal. */
const UNSAFE = /[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu;

export const plain = (text: string): string => text.replace(/[\t\r\n]+/g, ' ').replace(UNSAFE, '\ufffd');

export const plainLines = (text: string): string =>
  text.replace(/\r\n/g, '\n').replace(UNSAFE, (mark) => ('\t\n'.includes(mark) ? mark : '\ufffd'));

export const json = (value: unknown): string =>
  JSON.stringify(value, null, 2).replace(UNSAFE, (mark) =>
    mark === '\n' ? mark : `\\u${mark.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );

/** As one word of a shell command. */
export const quoted = (text: string): string =>
  /^[\w./:=@%+,-]+$/.test(text) ? text : `'${plain(text).replaceAll("'", "'\\''")}'`;

const grouped = (digits: string): string => digits.replace(/(?<!\.\d*)\B(?=(?:\d{3})+(?:\.|$))/g, ',');

function fixed(value: number, digits: number): string {
  const text = grouped(Math.abs(value).toFixed(digits));
  if (!/[1-9]/.test(text)) return text;
  return (value < 0 ? '-' : '') + text;
}

export const whole = (value: number): string => fixed(value, 0);

/** At most so many decimals, and no trailing zeros. */
export const decimal = (value: number, digits = 1): string =>
  fixed(value, digits).replace(/\.0+$|(\.\d*?)0+$/, '$1');

export const percent = (share: number, digits = 1): string => `${fixed(100 * share, digits)}%`;

/** One session gives no range. */
export const range = ([low, high]: [number, number]): string =>
  low === high ? '-' : `${percent(low, 0)} to ${percent(high, 0)}`;

export function usd(value: number): string {
  const size = Math.abs(value);
  return fixed(value, size > 0 && size < 0.005 ? 4 : 2).replace(/^-?/, '$&$$');
}

export function short(value: number): string {
  if (Math.abs(value) >= 999_500) return `${decimal(value / 1e6)}M`;
  return Math.abs(value) >= 1000
    ? `${decimal(value / 1000, Math.abs(value) < 10_000 ? 1 : 0)}k`
    : whole(value);
}

export const counted = (count: number, noun: string, plural = `${noun}s`): string =>
  `${whole(count)} ${count === 1 ? noun : plural}`;

export function duration(ms: number): string {
  const minutes = Math.max(0, ms) / 60_000;
  if (minutes < 1) return `${Math.ceil(minutes * 60)} s`;
  if (minutes < 90) return `${Math.round(minutes)} min`;
  return minutes < 48 * 60 ? `${Math.round(minutes / 60)} h` : `${Math.round(minutes / 1440)} d`;
}

export function clipped(text: string, length: number): string {
  const characters = [...text];
  return characters.length > length ? `${characters.slice(0, length - 1).join('')}…` : text;
}

export const shortId = (id: string): string => plain(id.slice(0, 8));
