// The files that a fork needs beside its transcript.

import { cpSync, existsSync, mkdirSync, renameSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { configFolder, isSafeId } from '../base/paths.ts';
import { sweep, temporaryIn } from './publish.ts';

const KEYED_BY_SESSION = ['tasks', 'file-history'];

/** A file or a folder, whole or not at all, and never over another. */
function copyIfAbsent(source: string, target: string): void {
  if (!existsSync(source) || existsSync(target)) return;
  const temporary = temporaryIn(dirname(target));
  sweep(dirname(target));
  try {
    cpSync(source, temporary, { recursive: true, dereference: true, preserveTimestamps: true });
    renameSync(temporary, target);
  } catch (error) {
    // Another prune of the same session got there first.
    if (!existsSync(target)) throw error;
  } finally {
    rmSync(temporary, { recursive: true, force: true });
  }
}

/** The client keys a session's task list and file backups by its id, so a fork needs copies of its own. */
export function copySidecars(sourceId: string, forkId: string): void {
  if (!isSafeId(sourceId)) return;
  for (const kind of KEYED_BY_SESSION)
    copyIfAbsent(join(configFolder(), kind, sourceId), join(configFolder(), kind, forkId));
}

export function copySavedOutputs(files: ReadonlyMap<string, string>, folder: string): void {
  if (files.size > 0) mkdirSync(folder, { recursive: true, mode: 0o700 });
  for (const [name, path] of files) copyIfAbsent(path, join(folder, name));
}

export function removeSidecars(projectFolder: string, forkId: string): void {
  for (const folder of [projectFolder, ...KEYED_BY_SESSION.map((kind) => join(configFolder(), kind))])
    rmSync(join(folder, forkId), { recursive: true, force: true });
}
