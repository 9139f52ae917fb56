// Puts a file in place whole or not at all, and never over another.

import { randomBytes } from 'node:crypto';
import {
  closeSync,
  fsyncSync,
  linkSync,
  lstatSync,
  openSync,
  readdirSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { codeOf } from '../base/errors.ts';
import { linesOf, withFile } from '../base/lines.ts';
import type { Write } from './render.ts';
import { isAlive } from './running.ts';

const BUFFER_BYTES = 2 ** 20;
const TEMPORARY = /^\.winnow-(\d+)-[\da-f]+\.tmp$/;
/** What a file system without hard links answers: exFAT, and some network and container mounts. */
const NO_LINKS = new Set<unknown>(['EPERM', 'ENOTSUP', 'ENOSYS']);

/** The random part is for containers, which can share a folder and a process id. */
export const temporaryIn = (folder: string): string =>
  join(folder, `.winnow-${process.pid}-${randomBytes(4).toString('hex')}.tmp`);

/** Removes what a prune that was killed left behind. */
export function sweep(folder: string): void {
  for (const name of readdirSync(folder)) {
    const pid = Number(TEMPORARY.exec(name)?.[1]);
    if (!pid || isAlive(pid)) continue;
    try {
      rmSync(join(folder, name), { recursive: true, force: true });
    } catch {
      // Another user's, in a shared folder. It is not in our way.
    }
  }
}

function writeBuffered(path: string, render: (write: Write) => void): void {
  const descriptor = openSync(path, 'wx', 0o600);
  try {
    const buffer = Buffer.allocUnsafe(BUFFER_BYTES);
    let held = 0;
    render((bytes) => {
      if (held + bytes.length > buffer.length) {
        writeFileSync(descriptor, buffer.subarray(0, held));
        held = 0;
      }
      if (bytes.length > buffer.length) writeFileSync(descriptor, bytes);
      else {
        buffer.set(bytes, held);
        held += bytes.length;
      }
    });
    writeFileSync(descriptor, buffer.subarray(0, held));
    fsyncSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

function sameBytes(a: string, b: string): boolean {
  if (statSync(a).size !== statSync(b, { throwIfNoEntry: false })?.size) return false;
  return withFile(a, (first) =>
    withFile(b, (second) => {
      const others = linesOf(second);
      for (const { bytes } of linesOf(first)) {
        const other = others.next();
        if (other.done || !other.value.bytes.equals(bytes)) return false;
      }
      return true;
    }),
  );
}

/** False if the name is taken. Unlike a rename, a link finds that out in the same step. */
function moveIfFree(temporary: string, path: string): boolean {
  try {
    linkSync(temporary, path);
  } catch (error) {
    if (lstatSync(path, { throwIfNoEntry: false })) return false;
    if (!NO_LINKS.has(codeOf(error))) throw error;
    renameSync(temporary, path);
  }
  return true;
}

/** `same` and `different` say what was at the path already. `prepare` runs just before the file appears. */
export function publish(
  path: string,
  render: (write: Write) => void,
  prepare: () => void,
): 'written' | 'same' | 'different' {
  const temporary = temporaryIn(dirname(path));
  sweep(dirname(path));
  try {
    writeBuffered(temporary, render);
    prepare();
    if (moveIfFree(temporary, path)) return 'written';
    return sameBytes(temporary, path) ? 'same' : 'different';
  } finally {
    rmSync(temporary, { force: true });
  }
}
