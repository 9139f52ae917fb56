// The most recent sessions, and what a cut would free in each.

import { basename, dirname } from 'node:path';
import { Failure, messageOf } from '../base/errors.ts';
import { projectsFolder } from '../base/paths.ts';
import { foldWouldFree } from '../fork/folding.ts';
import { runningPid } from '../fork/running.ts';
import { asResumed, wouldFree, type Surroundings } from '../fork/session.ts';
import { AUTO_SELECTION } from '../policy/auto.ts';
import { tierSelection } from '../policy/pruner.ts';
import { type SessionSummary } from '../report/sessions.ts';
import {
  inProject,
  isSubagentName,
  projectFolders,
  sessionIdOf,
  sessionsIn,
  type Found,
} from '../transcript/locate.ts';
import { readTranscript } from '../transcript/read.ts';
import { byLastMessage } from '../transcript/recency.ts';
import { surroundingsOf } from './forking.ts';
import { transcriptsIn, type CommonOptions } from './inputs.ts';

export interface SessionsOptions extends CommonOptions {
  limit?: number;
  project?: string;
}

function summarise(
  { path, modifiedAt }: Found,
  surroundings: Surroundings,
  project: string | undefined,
): SessionSummary | undefined {
  const transcript = readTranscript(path, undefined, { quotes: true });
  if (
    !transcript.current ||
    transcript.isAudit ||
    (project && !inProject(project, dirname(path), transcript.cwd))
  )
    return undefined;
  const session = asResumed(transcript, modifiedAt, surroundings);
  const { contextTokens, cold, previousAt } = session;
  const id = sessionIdOf(transcript);
  return {
    id,
    path,
    title: transcript.title,
    isFork: transcript.forkDepth > 0,
    ageMs: Math.round(surroundings.now - previousAt),
    contextTokens,
    cold,
    running: runningPid(id) !== undefined,
    freesTokens: Math.round(wouldFree(session, tierSelection('CB'))),
    autoFreesTokens: Math.round(wouldFree(session, AUTO_SELECTION)),
    foldFreesTokens: foldWouldFree(session),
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
  const sessions: SessionSummary[] = [];
  for (const file of byLastMessage(files)) {
    try {
      const summary = summarise(file, surroundings, project);
      if (summary && sessions.push(summary) === limit) break;
    } catch (error) {
      options.onWarning?.(messageOf(error));
    }
  }
  if (sessions.length === 0) {
    throw new Failure(
      `no sessions in ${paths.join(', ') || projectsFolder()}${project ? ` match --project ${project}` : ''}`,
    );
  }
  return sessions;
}
