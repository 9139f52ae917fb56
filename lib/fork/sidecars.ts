import { cpSync, existsSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { configFolder, isSafeId } from '../base/paths.ts';
import { sweep, temporaryIn } from './publish.ts';

/** The client keys a session's task list and file backups by its id, so a fork needs copies of its own. */
export function copySidecars(sourceId: string, forkId: string): void {
  if (!isSafeId(sourceId)) return;
  for (const kind of ['tasks', 'file-history']) {
    const folder = join(configFolder(), kind);
    const target = join(folder, forkId);
    if (!existsSync(join(folder, sourceId)) || existsSync(target)) continue;
    const temporary = temporaryIn(folder);
    sweep(folder);
    try {
      cpSync(join(folder, sourceId), temporary, {
        recursive: true,
        dereference: true,
        preserveTimestamps: true,
      });
      renameSync(temporary, target);
    } catch (error) {
      // Another prune of the same session got there first.
      if (!existsSync(target)) throw error;
    } finally {
      rmSync(temporary, { recursive: true, force: true });
    }
  }
}
