// How the log sets off other people's text, so that none of it can pass for the log, the user or the client.

import { clipped, START_SHARE, type Quote } from '../engine/quote.ts';

export const bytesIn = (text: string): number => Buffer.byteLength(text);

/** The tags of the log, the client and the API, and winnow's own marks. */
const RESERVED =
  /^(?:\[winnow|<\/?(?:past-|winnow|system[->_]|antml|function_|tool_(?:use|result)|task-notification|teammate-message|(?:local-)?command-(?:name|message|args|std|caveat)|bash-(?:input|std)|user-(?:prompt|memory)|ide_|persisted-output))/;
/** A bracket and what could be a name after it, however much that is padded with blank or unseen characters. */
const BRACKET = /[<＜﹤[［](?=((?:[\s\p{DI}]*[^\s<[\p{DI}]){1,24}))/gu;
const UNSEEN = /[\s\p{DI}]/gu;

/** The same text, but with the first bracket of anything reserved written as an entity. */
export const defused = (text: string): string =>
  text.replace(BRACKET, (bracket, name: string) => {
    const seen = (bracket + name).replace(UNSEEN, '').normalize('NFKC').toLowerCase();
    return !RESERVED.test(seen) ? bracket : seen.startsWith('<') ? '&lt;' : '&#91;';
  });

/** Any blank but a single space, which is as it should be. */
const BREAKS = /[\s\p{Cc}]{2,}|(?! )[\s\p{Cc}]/gu;

/** For text that stands outside a quotation, on a line of the log's own. */
export const inLine = (text: string, maxChars = 300): string =>
  defused(clipped(text, maxChars).replace(BREAKS, ' '));

export const attribute = (name: string, value: string): string =>
  value ? ` ${name}="${inLine(value.replaceAll('"', "'").replace(/[<>]/g, ''), 160)}"` : '';

const isContinuation = (byte = 0): boolean => (byte & 0xc0) === 0x80;
/** A cut moves this far, at most, to fall between lines, or failing that between words. */
const LINE_SEARCH_CHARS = 120;
const WORD_SEARCH_CHARS = 20;

function startOf(text: string, bytes: number): string {
  const buffer = Buffer.from(text.slice(0, bytes + 1));
  let end = Math.min(bytes, buffer.length);
  while (isContinuation(buffer[end])) end--;
  const start = buffer.toString('utf8', 0, end);
  const [newline, space] = [start.lastIndexOf('\n'), start.lastIndexOf(' ')];
  if (newline > Math.max(start.length / 2, start.length - LINE_SEARCH_CHARS)) return start.slice(0, newline);
  return space > Math.max(0, start.length - WORD_SEARCH_CHARS) ? start.slice(0, space) : start;
}

function endOf(text: string, bytes: number): string {
  const buffer = Buffer.from(text.slice(-bytes - 1));
  let start = Math.max(0, buffer.length - bytes);
  while (isContinuation(buffer[start])) start++;
  const end = buffer.toString('utf8', start);
  const [newline, space] = [end.indexOf('\n'), end.indexOf(' ')];
  if (newline >= 0 && newline < Math.min(end.length / 2, LINE_SEARCH_CHARS)) return end.slice(newline + 1);
  return space < WORD_SEARCH_CHARS ? end.slice(space + 1) : end;
}

const omission = (bytes: number): string => `\n[… ${bytes} bytes left out here …]\n`;

const OMISSION = /\n\[… (\d+) bytes left out here …\]\n/;

/** A quotation's text as a log has it, back to what is known of the whole. */
export function unshortened(quoted: string): Pick<Quote, 'text' | 'end' | 'bytes'> {
  const found = OMISSION.exec(quoted);
  if (!found) return { text: quoted, end: undefined, bytes: bytesIn(quoted) };
  const [text, end] = [quoted.slice(0, found.index), quoted.slice(found.index + found[0].length)];
  return { text, end, bytes: bytesIn(text) + Number(found[1]) + bytesIn(end) };
}

/** One quotation, which can be written at any size. */
export class Quotation {
  /** Of all that was kept of it, with its tags. */
  readonly bytes: number;
  private readonly open: string;
  private readonly close: string;
  private readonly start: string;
  private readonly end: string | undefined;
  private readonly wholeBytes: number;

  constructor(tag: string, attributes: string, { text, end, bytes }: Pick<Quote, 'text' | 'end' | 'bytes'>) {
    this.open = `<past-${tag}${attributes}>\n`;
    this.close = `\n</past-${tag}>\n`;
    this.start = defused(text);
    this.end = end === undefined ? undefined : defused(end);
    this.wholeBytes = end === undefined ? bytesIn(this.start) : bytes;
    const rest = this.end === undefined ? '' : omission(bytes) + this.end;
    this.bytes = bytesIn(this.open) + bytesIn(this.start) + bytesIn(rest) + bytesIn(this.close);
  }

  /** Whole if it fits, and otherwise without its middle. The bytes must be enough for its tags. */
  within(bytes: number, startShare = START_SHARE): string {
    const { open, close, wholeBytes } = this;
    if (this.isWholeIn(bytes)) return open + this.start + close;
    const room = Math.max(0, Math.min(bytes, this.bytes) - bytesIn(open + omission(wholeBytes) + close));
    const start = startOf(this.start, Math.floor(room * startShare));
    const end = endOf(this.end ?? this.start, room - bytesIn(start));
    return open + start + omission(Math.max(0, wholeBytes - bytesIn(start) - bytesIn(end))) + end + close;
  }

  isWholeIn(bytes: number): boolean {
    return this.end === undefined && this.bytes <= bytes;
  }
}
