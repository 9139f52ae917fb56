// Lists the forks that winnow has written, and deletes those that nothing would miss.

import { rmSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { messageOf } from '../base/errors.ts';
import { asFork, hasMessagesOf, hasSavedOutputsOf, neededAmong, type StoredFork } from '../fork/inventory.ts';
import { runningPid } from '../fork/running.ts';
import { removeSidecars } from '../fork/sidecars.ts';
import type { ForkSummary } from '../report/forks.ts';
import { idOf, inProject, projectFolders, sessionsIn, startedIn, type Found } from '../transcript/locate.ts';
import type { CommonOptions } from './inputs.ts';

export interface ForksOptions extends Pick<CommonOptions, 'onWarning'> {
  /** A part of a project's path, or `.` for the current folder's. */
  project?: string;
  /** Delete the forks that were never resumed, whose source is still there, and that no other session needs. */
  clean?: boolean;
  dryRun?: boolean;
}

export interface ForksResult {
  /** Newest first. */
  forks: ForkSummary[];
}

function summaryOf(fork: StoredFork, sessions: readonly Found[]): ForkSummary {
  const { id, path, kind, title, bytes, resumed, source, modifiedAt } = fork;
  const exists =
    source !== id &&
    sessions.some(
      (file) => idOf(file.path) === source && hasMessagesOf(file, fork) && hasSavedOutputsOf(file, fork),
    );
  const ageMs = Math.max(0, Math.round(Date.now() - modifiedAt));
  const running = runningPid(id) !== undefined;
  return {
    id,
    path,
    kind,
    title,
    bytes,
    resumed,
    ageMs,
    source: { id: source, exists },
    running,
    deleted: false,
  };
}

/** False if it was resumed while the other sessions were being read. */
function remove({ id, path, bytes }: StoredFork): boolean {
  if (statSync(path).size !== bytes || runningPid(id) !== undefined) return false;
  rmSync(path);
  removeSidecars(dirname(path), id);
  return true;
}

export function forks({ project, clean, dryRun, onWarning }: ForksOptions = {}): ForksResult {
  const sessions = sessionsIn(projectFolders());
  const summaries = new Map<StoredFork, ForkSummary>();
  for (const session of sessions) {
    try {
      const fork = asFork(session);
      if (fork && (project === undefined || inProject(project, dirname(fork.path), startedIn(fork.path))))
        summaries.set(fork, summaryOf(fork, sessions));
    } catch (error) {
      onWarning?.(messageOf(error));
    }
  }
  if (clean) {
    const unused = [...summaries].filter(
      ([, { resumed, running, source }]) => !resumed && !running && source.exists,
    );
    // A session that cannot be read may need any of them, so that is a failure before anything is deleted.
    const needed = neededAmong(
      unused.map(([fork]) => fork),
      sessions,
    );
    for (const [fork, summary] of unused) {
      summary.neededBy = needed.get(fork);
      summary.deleted = !needed.has(fork) && (dryRun === true || remove(fork));
    }
  }
  return { forks: [...summaries.values()] };
}
