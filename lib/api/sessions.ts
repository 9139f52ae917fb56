// The most recent sessions, and what a cut would free in each.

import { basename, dirname } from 'node:path';
import { Failure, messageOf } from '../base/errors.ts';
import { projectsFolder } from '../base/paths.ts';
import { Cache } from '../cache/cache.ts';
import { prospectsOf } from '../fork/prospects.ts';
import { runningPid } from '../fork/running.ts';
import type { Surroundings } from '../fork/session.ts';
import { type SessionSummary } from '../report/sessions.ts';
import { inProject, isSubagentName, projectFolders, sessionsIn, type Found } from '../transcript/locate.ts';
import { byLastMessage } from '../transcript/recency.ts';
import { surroundingsOf } from './forking.ts';
import { transcriptsIn, type CommonOptions } from './inputs.ts';
import { userPrices } from './prices.ts';

export interface SessionsOptions extends CommonOptions {
  /** False neither reads nor writes `~/.winnow/cache`. */
  cache?: boolean;
  limit?: number;
  project?: string;
}

function summarise(
  file: Found,
  surroundings: Surroundings,
  project: string | undefined,
  cache: Cache | undefined,
): SessionSummary | undefined {
  const { path } = file;
  const found = prospectsOf(file, surroundings, cache);
  if (!found || (project && !inProject(project, dirname(path), found.cwd))) return undefined;
  const { id, title, isFork, previousAt, contextTokens, cold, frees } = found;
  const ageMs = Math.round(surroundings.now - previousAt);
  return {
    id,
    path,
    title,
    isFork,
    ageMs,
    contextTokens,
    cold,
    running: runningPid(id) !== undefined,
    ...frees,
  };
}

/** Only the sessions that are listed are read in full, so the time hardly depends on how many there are. */
export function listSessions(paths: readonly string[], options: SessionsOptions): SessionSummary[] {
  const { limit = 10, project } = options;
  const surroundings = surroundingsOf(options);
  const files = (paths.length > 0 ? transcriptsIn(paths).files : sessionsIn(projectFolders())).filter(
    ({ path }) =>
      !isSubagentName(basename(path)) &&
      (project === undefined || inProject(project, dirname(path), undefined)),
  );
  const cache = Cache.open(options, { sessions: true, prices: userPrices(options) }, surroundings.ledger);
  const sessions: SessionSummary[] = [];
  for (const file of byLastMessage(files)) {
    try {
      const summary = summarise(file, surroundings, project, cache);
      if (summary && sessions.push(summary) === limit) break;
    } catch (error) {
      options.onWarning?.(messageOf(error));
    }
  }
  cache?.close();
  if (sessions.length === 0) {
    throw new Failure(
      `no sessions in ${paths.join(', ') || projectsFolder()}${project ? ` match --project ${project}` : ''}`,
    );
  }
  return sessions;
}
