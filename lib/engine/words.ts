// The distinctive things in a text, as 32-bit hashes: identifiers, file names and whole lines.

const MIN_WORD = 8;
const MIN_LINE = 30;

/** A hash's lowest bit says what it stands for. */
const NAME: number = 0;
const LINE = 1;
export const isLine = (word: number): boolean => (word & LINE) !== 0;

const LOWER = 1;
const UPPER = 2;
const DIGIT = 4;
const UNDERSCORE = 8;
const HYPHEN = 16;
/** Set on a word, never on a byte: a capital after a small letter. */
const HUMP = 32;
const LETTER = LOWER | UPPER;

const [TAB, NEWLINE, SPACE, PLUS, MINUS, DOT, SLASH, COLON, BACKSLASH] = Buffer.from('\t\n +-./:\\');
const ARROW_LEAD = Buffer.from('→')[0];

const CLASSES = Uint8Array.from({ length: 256 }, (_, byte) =>
  [/[a-z]/, /[A-Z]/, /\d/, /_/, /-/].reduce(
    (kind, pattern, bit) => (pattern.test(String.fromCharCode(byte)) ? 1 << bit : kind),
    0,
  ),
);
const EXTENSION =
  /^(?:[cm]?[jt]sx?|py|go|rs|rb|exs?|java|kt|swift|php|cs|[ch](?:pp)?|sh|md|txt|jsonl?|ya?ml|toml|xml|html|s?css|sql|tex|vue)$/;

/** Where a line's own text starts: after `12→`, `12\t`, grep's `file:12:`, a diff's sign, and indentation. */
function contentStart(bytes: Buffer, start: number, end: number): number {
  let at = start;
  while (bytes[at] === SPACE) at++;
  let digits = at;
  for (let scan = at; scan < end && bytes[scan]! > SPACE!; scan++) {
    const byte = bytes[scan]!;
    if (CLASSES[byte] === DIGIT) continue;
    if (scan > digits && (byte === COLON || byte === MINUS || byte === ARROW_LEAD)) {
      at = scan + (byte === ARROW_LEAD ? 3 : 1);
      digits = -1;
      break;
    }
    digits = byte === COLON ? scan + 1 : end;
  }
  if (digits === at) {
    while (CLASSES[bytes[digits]!] === DIGIT) digits++;
    if (bytes[digits] === TAB) at = digits;
  }
  if (bytes[at] === PLUS || bytes[at] === MINUS) at++;
  while (at < end && bytes[at]! <= SPACE!) at++;
  return at;
}

export class Words {
  /** Runs of hashes, each after its length. A handle is the index of a length. */
  hashes = new Int32Array(1024);
  /** The text behind each hash, kept only for `--explain`. */
  readonly texts: Map<number, string> | undefined;
  private used = 0;
  private static scratch = Buffer.allocUnsafeSlow(2 ** 16);

  constructor(keepTexts = false) {
    this.texts = keepTexts ? new Map() : undefined;
  }

  countOf(handle: number): number {
    return handle < 0 ? 0 : this.hashes[handle]!;
  }

  /** Notes the distinctive things in the texts, and returns a handle on them. */
  scan(texts: readonly string[]): number {
    const handle = this.used;
    this.push(0);
    for (const text of texts) {
      if (text.length < MIN_WORD) continue;
      if (Words.scratch.length < 3 * text.length + 1)
        Words.scratch = Buffer.allocUnsafeSlow(3 * text.length + 1);
      const bytes = Words.scratch;
      const length = bytes.write(text);
      bytes[length] = NEWLINE!;
      this.scanLines(bytes, length);
    }
    this.hashes[handle] = this.used - handle - 1;
    return handle;
  }

  private scanLines(bytes: Buffer, length: number): void {
    for (let at = 0, lineStart = 0; at <= length; at++) {
      let kind = CLASSES[bytes[at]!]!;
      if (kind !== 0) {
        const start = at;
        let kinds = kind;
        for (let previous = kind; (kind = CLASSES[bytes[++at]!]!) !== 0; previous = kind) {
          kinds |= kind | (((previous & LOWER) << 5) & (kind << 4));
        }
        if (at - start >= MIN_WORD || bytes[at] === DOT) this.word(bytes, start, at, kinds);
      }
      if (bytes[at] !== NEWLINE) continue;
      if (at - lineStart >= MIN_LINE) this.line(bytes, lineStart, at);
      lineStart = at + 1;
    }
  }

  private word(bytes: Buffer, start: number, end: number, kinds: number): void {
    if ((kinds & LETTER) === 0 || bytes[start] === MINUS) return;
    if (bytes[end] === DOT) {
      let stop = end + 1;
      while (CLASSES[bytes[stop]!] === LOWER) stop++;
      const mayBeFile = stop - end <= 6 && stop > end + 1 && CLASSES[bytes[stop]!] === 0;
      if (mayBeFile && EXTENSION.test(bytes.toString('latin1', end + 1, stop))) this.file(bytes, start, stop);
      if (end - start < MIN_WORD) return;
    }
    // Hyphenated words are mostly prose, unless they are part of a path.
    const inPath = bytes[start - 1] === SLASH || bytes[end] === SLASH || bytes[start - 1] === BACKSLASH;
    if (kinds & (HUMP | UNDERSCORE | DIGIT) || (kinds & HYPHEN && inPath)) this.add(bytes, start, end);
  }

  /** A file's name, and the name with its folder: paths are written both absolute and relative. */
  private file(bytes: Buffer, start: number, end: number): void {
    if (end - start >= MIN_WORD) this.add(bytes, start, end);
    if (start < 2 || bytes[start - 1] !== SLASH) return;
    let folder = start - 1;
    while (folder > 0 && CLASSES[bytes[folder - 1]!] !== 0) folder--;
    if (folder < start - 2 && end - folder >= MIN_WORD) this.add(bytes, folder, end);
  }

  private line(bytes: Buffer, lineStart: number, lineEnd: number): void {
    const start = contentStart(bytes, lineStart, lineEnd);
    let end = lineEnd;
    while (end > start && bytes[end - 1]! <= SPACE!) end--;
    if (end - start >= MIN_LINE) this.add(bytes, start, end, LINE);
  }

  private add(bytes: Buffer, start: number, end: number, kind = NAME): void {
    let hash = 0x811c9dc5 | 0;
    for (let at = start; at < end; at++) hash = Math.imul(hash ^ bytes[at]!, 0x01000193);
    // Never zero, which marks an empty slot in the table that these go into.
    const word = (hash & ~LINE || 2) | kind;
    this.push(word);
    this.texts?.set(word, bytes.toString('utf8', start, Math.min(end, start + 100)));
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
