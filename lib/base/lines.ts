// Streams a file's lines as bytes. It splits on 0x0A alone: U+2028 occurs raw inside JSON strings.

import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { Failure } from './errors.ts';

export const MAX_LINE_BYTES = 64 * 2 ** 20;
const CHUNK_BYTES = 2 ** 18;

/** A file opened for reading. Its size is fixed here, so every pass sees the same lines while it grows. */
export interface OpenFile {
  path: string;
  descriptor: number;
  bytes: number;
}

export interface Line {
  /** Valid only until the next line is read. */
  bytes: Buffer;
  number: number;
  /** Whether a newline followed it. */
  ended: boolean;
}

export function withFile<T>(path: string, use: (file: OpenFile) => T): T {
  const descriptor = openSync(path, 'r');
  try {
    const stats = fstatSync(descriptor);
    if (!stats.isFile()) throw new Failure(`${path} is not a regular file`);
    return use({ path, descriptor, bytes: stats.size });
  } finally {
    closeSync(descriptor);
  }
}

export function* linesOf(file: OpenFile, fromByte = 0): Generator<Line> {
  let buffer = Buffer.allocUnsafe(Math.min(CHUNK_BYTES, file.bytes - fromByte + 1));
  let held = 0;
  let number = 1;
  for (let position = fromByte; position < file.bytes;) {
    if (held === buffer.length) {
      if (held > MAX_LINE_BYTES)
        throw new Failure(`${file.path}:${number}: the line is over the limit of 64 MiB`);
      buffer = Buffer.concat([buffer], Math.min(held * 4, MAX_LINE_BYTES + 1));
    }
    const wanted = Math.min(buffer.length - held, file.bytes - position);
    const read = readSync(file.descriptor, buffer, held, wanted, position);
    if (read === 0) throw new Failure(`${file.path} shrank while it was being read`);
    position += read;
    const chunk = buffer.subarray(0, held + read);
    let start = 0;
    for (let end = chunk.indexOf(0x0a, held); end >= 0; end = chunk.indexOf(0x0a, start)) {
      yield { bytes: chunk.subarray(start, end), number: number++, ended: true };
      start = end + 1;
    }
    held = chunk.copy(buffer, 0, start);
  }
  if (held > 0) yield { bytes: buffer.subarray(0, held), number, ended: false };
}
