// The distinctive things in a text, as 32-bit hashes: identifiers, file names and whole lines.
// This runs over a quarter of every transcript's bytes, so it reads bytes and makes no strings.

import { encoded } from './utf8.ts';

const MIN_WORD = 8;
const MIN_LINE = 30;
const EXTENSIONS =
  'js jsx ts tsx mjs cjs mts cts py go rs rb ex exs java kt swift php cs c h cpp hpp sh md txt json jsonl yml yaml toml xml html css scss sql tex vue';

/** A hash's lowest bit says what it stands for. */
const NAME: number = 0;
const LINE = 1;
export const isLine = (word: number): boolean => (word & LINE) !== 0;

const TAB = 0x09;
const NEWLINE = 0x0a;
const SPACE = 0x20;
const PLUS = 0x2b;
const MINUS = 0x2d;
const DOT = 0x2e;
const SLASH = 0x2f;
const COLON = 0x3a;
const BACKSLASH = 0x5c;
/** The first of the three bytes of `→`. */
const ARROW = 0xe2;

const LOWER = 1;
const UPPER = 2;
const DIGIT = 4;
const UNDERSCORE = 8;
const HYPHEN = 16;
/** Set on a word, never on a byte: a capital after a small letter. */
const HUMP = 32;

const CLASSES = new Uint8Array(256).fill(LOWER, 0x61, 0x7b).fill(UPPER, 0x41, 0x5b).fill(DIGIT, 0x30, 0x3a);
CLASSES[0x5f] = UNDERSCORE;
CLASSES[MINUS] = HYPHEN;

/** By byte: how long the word before it must be for the scan to stop there. Word bytes have the sign bit too. */
const STOPS = Int32Array.from(CLASSES, (kind, byte) =>
  kind ? -1 : byte === NEWLINE ? 0 : byte === DOT ? 1 : MIN_WORD,
);

/** Up to six small letters as one number. */
const packed = (code: number, byte: number): number => (code << 5) | (byte & 31);
const KNOWN_EXTENSIONS = new Set(EXTENSIONS.split(' ').map((name) => Buffer.from(name).reduce(packed, 0)));

/** Where a line's own text starts: after `12→`, `12\t`, grep's `file:12:`, a diff's sign, and indentation. */
function contentStart(bytes: Buffer, start: number, end: number): number {
  let at = start;
  while (bytes[at] === SPACE) at++;
  for (let scan = at, digitsFrom = at; scan < end; scan++) {
    const byte = bytes[scan]!;
    if (CLASSES[byte] === DIGIT) continue;
    const endsNumber =
      byte === COLON || byte === MINUS || byte === ARROW || (byte === TAB && digitsFrom === at);
    if (scan > digitsFrom && endsNumber) {
      at = scan + (byte === ARROW ? 3 : 1);
      break;
    }
    if (byte <= SPACE) break;
    digitsFrom = byte === COLON ? scan + 1 : end;
  }
  if (bytes[at] === PLUS || bytes[at] === MINUS) at++;
  while (at < end && bytes[at]! <= SPACE) at++;
  return at;
}

export class Words {
  /** Runs of hashes, each after its length. A handle is the index of a length. */
  hashes = new Int32Array(1024);
  /** The text behind each hash, kept only for `--explain`. */
  readonly texts: Map<number, string> | undefined;
  private used = 0;

  constructor(keepTexts = false) {
    this.texts = keepTexts ? new Map() : undefined;
  }

  countOf(handle: number): number {
    return handle < 0 ? 0 : this.hashes[handle]!;
  }

  of(handle: number): Int32Array {
    return this.hashes.subarray(handle + 1, handle + 1 + this.countOf(handle));
  }

  /** Notes the distinctive things in the texts, and returns a handle on them. */
  scan(texts: readonly string[]): number {
    const handle = this.used;
    this.push(0);
    for (const text of texts) {
      if (text.length < MIN_WORD) continue;
      const { bytes, end } = encoded.load(text);
      this.scanBytes(bytes, end);
    }
    this.hashes[handle] = this.used - handle - 1;
    return handle;
  }

  /** It has one branch, seldom taken: a branch at every word's edge is often mispredicted. */
  private scanBytes(bytes: Buffer, end: number): void {
    const stops = STOPS;
    let lineStart = 1;
    let run = 0;
    for (let at = 1; at <= end; at++) {
      const byte = bytes[at]!;
      const stop = stops[byte]!;
      if (run >= (stop & 0x3fffffff)) {
        if (byte === DOT) this.file(bytes, at - run, at);
        if (run >= MIN_WORD) this.word(bytes, at - run, at);
        if (byte === NEWLINE) {
          if (at - lineStart >= MIN_LINE) this.line(bytes, lineStart, at);
          lineStart = at + 1;
        }
      }
      run = (run + 1) & (stop >> 31);
    }
  }

  private word(bytes: Buffer, start: number, end: number): void {
    const kinds = kindsOf(bytes, start, end);
    // Hyphenated words are mostly prose, unless they are part of a path.
    const inPath = bytes[start - 1] === SLASH || bytes[end] === SLASH || bytes[start - 1] === BACKSLASH;
    if (kinds & (HUMP | UNDERSCORE | DIGIT) || (kinds & HYPHEN && inPath)) this.add(start, end, NAME);
  }

  /** A file's name, and the name with its folder: paths are written both absolute and relative. */
  private file(bytes: Buffer, start: number, dot: number): void {
    let end = dot + 1;
    let code = 0;
    while (end - dot <= 5 && CLASSES[bytes[end]!] === LOWER) code = packed(code, bytes[end++]!);
    if (
      code === 0 ||
      CLASSES[bytes[end]!] !== 0 ||
      !KNOWN_EXTENSIONS.has(code) ||
      !kindsOf(bytes, start, dot)
    )
      return;
    if (end - start >= MIN_WORD) this.add(start, end, NAME);
    if (bytes[start - 1] !== SLASH) return;
    let folder = start - 1;
    while (CLASSES[bytes[folder - 1]!] !== 0) folder--;
    if (folder < start - 2 && end - folder >= MIN_WORD) this.add(folder, end, NAME);
  }

  private line(bytes: Buffer, lineStart: number, lineEnd: number): void {
    const start = contentStart(bytes, lineStart, lineEnd);
    let end = lineEnd;
    while (end > start && bytes[end - 1]! <= SPACE) end--;
    if (end - start >= MIN_LINE) this.add(start, end, LINE);
  }

  /** Hashes four bytes at a time. The last four overlap the rest, as there are always at least eight. */
  private add(start: number, end: number, kind: number): void {
    const { view } = encoded;
    let hash = end - start;
    for (let at = start; at < end - 4; at += 4) hash = mix(hash, view.getInt32(at, true));
    hash = mix(hash, view.getInt32(end - 4, true));
    // Never zero, which marks an empty slot in the table that these go into.
    const word = (hash & ~LINE || 2) | kind;
    this.push(word);
    this.texts?.set(word, encoded.bytes.toString('utf8', start, Math.min(end, start + 100)));
  }

  private push(value: number): void {
    if (this.used === this.hashes.length) {
      const grown = new Int32Array(this.used * 2);
      grown.set(this.hashes);
      this.hashes = grown;
    }
    this.hashes[this.used++] = value;
  }
}

function mix(hash: number, value: number): number {
  const product = Math.imul(hash ^ value, 0x85ebca6b);
  const again = Math.imul(product ^ (product >>> 15), 0xc2b2ae35);
  return again ^ (again >>> 16);
}

/** The kinds of byte in a word; 0 if it is a number or an option. */
function kindsOf(bytes: Buffer, start: number, end: number): number {
  let kinds = 0;
  for (let at = start, previous = 0; at < end; at++) {
    const kind = CLASSES[bytes[at]!]!;
    kinds |= kind | (((previous & LOWER) << 5) & (kind << 4));
    previous = kind;
  }
  return kinds & (LOWER | UPPER) && bytes[start] !== MINUS ? kinds : 0;
}
