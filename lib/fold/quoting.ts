// How the log sets off other people's text, so that none of it can pass for the log, the user or the client.

import { START_SHARE, type Quote } from '../engine/quote.ts';

export const bytesIn = (text: string): number => Buffer.byteLength(text);

/** The log's own tags, the client's and the API's. */
const RESERVED_TAG =
  /^\/?(?:past-|winnow|system|antml|function_|tool_(?:use|result)|task-notification|teammate-message|(?:local-)?command-(?:name|message|args|std|caveat)|bash-(?:input|std)|user-(?:prompt|memory)|ide_|persisted-output)/;
/** A tag's opening, with what could be its name, however much that is padded with blank or unseen characters. */
const TAG_OPENING =
  /[<＜﹤](?=((?:[\s\p{Default_Ignorable_Code_Point}]*[^\s<＜﹤\p{Default_Ignorable_Code_Point}]){1,24}))/gu;
const UNSEEN = /[\s\p{Default_Ignorable_Code_Point}]/gu;

/** The same text, but that `&lt;` opens any tag that the log or the client would write. */
export const defused = (text: string): string =>
  text.replace(TAG_OPENING, (bracket, name: string) =>
    RESERVED_TAG.test(name.replace(UNSEEN, '').normalize('NFKC').toLowerCase()) ? '&lt;' : bracket,
  );

/** For text that stands outside a quotation, on a line of the log's own. */
export const inLine = (text: string, maxChars = 300): string =>
  defused(detachedStart(text, maxChars).replace(/[\s\p{Cc}]+/gu, ' '));

const detachedStart = (text: string, chars: number): string =>
  text.length > chars ? `${text.slice(0, chars).replace(/[\ud800-\udbff]$/, '')}…` : text;

export const attribute = (name: string, value: string): string =>
  value ? ` ${name}="${inLine(value.replaceAll('"', "'").replace(/[<>]/g, ''), 160)}"` : '';

const isContinuation = (byte = 0): boolean => (byte & 0xc0) === 0x80;
/** A cut moves this far, at most, to fall between lines. */
const LINE_SEARCH_CHARS = 120;

function startOf(text: string, bytes: number): string {
  const buffer = Buffer.from(text.slice(0, bytes + 1));
  let end = Math.min(bytes, buffer.length);
  while (isContinuation(buffer[end])) end--;
  const start = buffer.toString('utf8', 0, end);
  const newline = start.lastIndexOf('\n');
  return newline > Math.max(start.length / 2, start.length - LINE_SEARCH_CHARS)
    ? start.slice(0, newline)
    : start;
}

function endOf(text: string, bytes: number): string {
  const buffer = Buffer.from(text.slice(-bytes - 1));
  let start = Math.max(0, buffer.length - bytes);
  while (isContinuation(buffer[start])) start++;
  const end = buffer.toString('utf8', start);
  const newline = end.indexOf('\n');
  return newline < Math.min(end.length / 2, LINE_SEARCH_CHARS) ? end.slice(newline + 1) : end;
}

const omission = (bytes: number): string => `\n[… ${bytes} bytes left out here …]\n`;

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
  within(bytes: number): string {
    const { open, close, wholeBytes } = this;
    if (this.isWholeIn(bytes)) return open + this.start + close;
    const room = Math.max(0, Math.min(bytes, this.bytes) - bytesIn(open + omission(wholeBytes) + close));
    const start = startOf(this.start, Math.floor(room * START_SHARE));
    const end = endOf(this.end ?? this.start, room - bytesIn(start));
    return open + start + omission(Math.max(0, wholeBytes - bytesIn(start) - bytesIn(end))) + end + close;
  }

  isWholeIn(bytes: number): boolean {
    return this.end === undefined && this.bytes <= bytes;
  }
}
