// Finds the few lines of a large file that match a pattern, newest first, without splitting or decoding the rest.

import { readSync } from 'node:fs';
import { Failure } from './errors.ts';
import { linesOf, MAX_LINE_BYTES, type Line, type OpenFile } from './lines.ts';

/** Small enough that a chunk's text is collected as soon as it is dropped. */
const CHUNK_BYTES = 2 ** 16;

/**
 * Text, or a global pattern that is matched against the bytes as Latin-1. Text of up to seven characters that
 * starts with a rare one is found many times faster than a pattern.
 */
export type Sieve = string | { pattern: RegExp; accepts?: (match: RegExpExecArray) => boolean };

class SiftedLine implements Line {
  readonly bytes: Buffer;
  /** Its bytes as Latin-1, for further patterns. */
  readonly raw: string;
  readonly offset: number;
  readonly ended: boolean;
  private readonly file: OpenFile;

  constructor(file: OpenFile, bytes: Buffer, raw: string, offset: number) {
    this.file = file;
    this.bytes = bytes;
    this.raw = raw;
    this.offset = offset;
    this.ended = offset + bytes.length < file.bytes;
  }

  /** Only an error asks for it, so it is counted then. */
  get number(): number {
    let before = 0;
    for (const { number } of linesOf({ ...this.file, bytes: this.offset })) before = number;
    return before + 1;
  }
}

/** Runs of whole lines, from the end of the file to its start. */
function* chunksBackward({
  path,
  descriptor,
  bytes,
}: OpenFile): Generator<{ chunk: Buffer; offset: number }> {
  let buffer = Buffer.allocUnsafe(CHUNK_BYTES);
  let wanted = CHUNK_BYTES;
  for (let end = bytes; end > 0;) {
    const from = Math.max(0, end - wanted);
    if (buffer.length < wanted) buffer = Buffer.allocUnsafe(wanted);
    if (readSync(descriptor, buffer, 0, end - from, from) < end - from)
      throw new Failure(`${path} shrank while it was being read`);
    const skipped = from === 0 ? 0 : buffer.subarray(0, end - from - 1).indexOf(0x0a) + 1;
    if (from === 0 || skipped > 0) {
      yield { chunk: buffer.subarray(skipped, end - from), offset: from + skipped };
      [end, wanted] = [from + skipped, CHUNK_BYTES];
    } else if (wanted > MAX_LINE_BYTES) throw new Failure(`${path} has a line over the limit of 64 MiB`);
    else wanted = Math.min(wanted * 4, MAX_LINE_BYTES + 2);
  }
}

function nextHit(chunk: Buffer, text: string, sieve: Sieve, from: number): number {
  if (typeof sieve === 'string') return chunk.indexOf(sieve, from);
  const { pattern, accepts } = sieve;
  pattern.lastIndex = from;
  for (let match; (match = pattern.exec(text));) if (accepts?.(match) ?? true) return match.index;
  return -1;
}

function* linesIn(
  file: OpenFile,
  chunk: Buffer,
  offset: number,
  sieves: readonly Sieve[],
): Generator<SiftedLine> {
  const text = chunk.toString('latin1');
  const endByStart = new Map<number, number>();
  for (const sieve of sieves) {
    for (let hit, end = 0; (hit = nextHit(chunk, text, sieve, end)) >= 0;) {
      const newline = text.indexOf('\n', hit);
      end = newline < 0 ? text.length : newline;
      endByStart.set(text.lastIndexOf('\n', hit) + 1, end);
    }
  }
  for (const [start, end] of [...endByStart].sort(([a], [b]) => b - a))
    yield new SiftedLine(file, chunk.subarray(start, end), text.slice(start, end), offset + start);
}

/** The lines that pass any of the sieves, back to about `downTo`. */
export function* sift(file: OpenFile, sieves: readonly Sieve[], downTo = 0): Generator<SiftedLine> {
  for (const { chunk, offset } of chunksBackward(file)) {
    const possible = sieves.filter((sieve) => typeof sieve !== 'string' || chunk.includes(sieve));
    if (possible.length > 0) yield* linesIn(file, chunk, offset, possible);
    if (offset <= downTo) return;
  }
}
