import { basename, dirname } from 'node:path';
import { Failure, messageOf } from '../../base/errors.ts';
import { projectsFolder } from '../../base/paths.ts';
import { openTurn } from '../../engine/conversation.ts';
import { runningPid } from '../../fork/running.ts';
import { asResumed, type Surroundings } from '../../fork/session.ts';
import { Ledger } from '../../ledger/ledger.ts';
import { AUTO_SELECTION } from '../../policy/auto.ts';
import { tierSelection } from '../../policy/pruner.ts';
import { wouldFree } from '../../policy/resume.ts';
import { renderSessionList, type SessionSummary } from '../../report/sessions.ts';
import {
  inProject,
  isSubagentName,
  projectFolders,
  sessionIdOf,
  sessionsIn,
  type Found,
} from '../../transcript/locate.ts';
import { readTranscript } from '../../transcript/read.ts';
import { byLastMessage } from '../../transcript/recency.ts';
import { ledgerPath, transcriptsIn } from '../inputs.ts';
import { defineCommand, json, ledger, prices, project, valued, type Arguments } from '../options.ts';
import { report, warn } from '../output.ts';
import { modelsFrom } from '../pricing.ts';
import * as values from '../values.ts';

const options = {
  limit: valued('How many to list (10)', values.positiveCount),
  project,
  ledger,
  prices,
  json,
};

type Options = Arguments<typeof options>;

function summarise(
  { path, modifiedAt }: Found,
  surroundings: Surroundings,
  project: string | undefined,
): SessionSummary | undefined {
  const transcript = readTranscript(path);
  if (!transcript.current || (project && !inProject(project, dirname(path), transcript.cwd)))
    return undefined;
  const { layout, contextTokens, cold } = asResumed(transcript, modifiedAt, surroundings);
  const id = sessionIdOf(transcript);
  return {
    id,
    path,
    title: transcript.title,
    isFork: transcript.isFork,
    ageMs: Math.round(surroundings.now - openTurn(transcript.current).previousAt),
    contextTokens,
    cold,
    running: runningPid(id) !== undefined,
    freesTokens: Math.round(wouldFree(layout, tierSelection('CB'))),
    autoFreesTokens: Math.round(wouldFree(layout, AUTO_SELECTION)),
  };
}

/** Only the sessions that are listed are read in full, so the time hardly depends on how many there are. */
function runSessions(options: Options, paths: string[]): void {
  const { limit = 10, project } = options;
  const surroundings = {
    models: modelsFrom(options),
    ledger: new Ledger(ledgerPath(options)),
    now: Date.now(),
  };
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
      warn(messageOf(error));
    }
  }
  if (sessions.length === 0) {
    throw new Failure(
      `no sessions in ${paths.join(', ') || projectsFolder()}${project ? ` match --project ${project}` : ''}`,
    );
  }
  report(options.json, { sessions }, () => renderSessionList(sessions));
}

export const sessions = defineCommand({
  usage: 'sessions [paths..]',
  summary: 'List recent sessions, and what a prune would free',
  positionals: { paths: "Folders (the client's projects folder)" },
  options,
  examples: ['sessions', 'sessions --project . --limit 20'],
  run: runSessions,
});
