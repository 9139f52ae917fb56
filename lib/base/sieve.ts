// Finds the few lines of a large file that match a pattern, newest first, without splitting or decoding the rest.

import { readSync } from 'node:fs';
import { Failure } from './errors.ts';
import { linesOf, MAX_LINE_BYTES, type Line, type OpenFile } from './lines.ts';

/** Small enough that a chunk's text is collected as soon as it is dropped. */
const CHUNK_BYTES = 2 ** 16;

export interface Sieve {
  /** Global, and matched against the bytes as Latin-1. */
  pattern: RegExp;
  accepts?: (match: RegExpExecArray) => boolean;
}

export interface SiftedLine extends Line {
  offset: number;
  /** Its bytes as Latin-1, for further patterns. */
  raw: string;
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

function lineNumberAt(file: OpenFile, offset: number): number {
  let before = 0;
  for (const { number } of linesOf({ ...file, bytes: offset })) before = number;
  return before + 1;
}

/** The lines that pass any of the sieves, back to about `downTo`. */
export function* sift(file: OpenFile, sieves: readonly Sieve[], downTo = 0): Generator<SiftedLine> {
  for (const { chunk, offset } of chunksBackward(file)) {
    const text = chunk.toString('latin1');
    const endByStart = new Map<number, number>();
    for (const { pattern, accepts } of sieves) {
      pattern.lastIndex = 0;
      for (let match; (match = pattern.exec(text));) {
        if (accepts && !accepts(match)) continue;
        const newline = text.indexOf('\n', match.index);
        pattern.lastIndex = newline < 0 ? text.length : newline;
        endByStart.set(text.lastIndexOf('\n', match.index) + 1, pattern.lastIndex);
      }
    }
    for (const [start, end] of [...endByStart].sort(([a], [b]) => b - a)) {
      yield {
        bytes: chunk.subarray(start, end),
        raw: text.slice(start, end),
        offset: offset + start,
        ended: end < text.length,
        // Only an error asks for it.
        get number() {
          return lineNumberAt(file, offset + start);
        },
      };
    }
    if (offset <= downTo) return;
  }
}

export const literally = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&');
