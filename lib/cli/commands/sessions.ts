import { dirname } from 'node:path';
import { Failure, messageOf } from '../../base/errors.ts';
import { projectsFolder } from '../../base/paths.ts';
import { Models } from '../../cost/models.ts';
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
  newestFirst,
  projectFolders,
  sessionIdOf,
  sessionsIn,
  type Found,
} from '../../transcript/locate.ts';
import { NotATranscript, readTranscript } from '../../transcript/read.ts';
import { ledgerPath, transcriptsIn } from '../inputs.ts';
import { defineCommand, json, ledger, project, valued, type Arguments } from '../options.ts';
import { report, warn } from '../output.ts';
import * as values from '../values.ts';

const options = { limit: valued('How many to list (10)', values.positiveCount), project, ledger, json };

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

/** Only the newest files are read, so the time hardly depends on how many there are. */
function runSessions(options: Options, paths: string[]): void {
  const { limit = 10, project } = options;
  const surroundings = { models: new Models(), ledger: new Ledger(ledgerPath(options)), now: Date.now() };
  const files =
    paths.length > 0 ? transcriptsIn(paths).files.sort(newestFirst) : sessionsIn(projectFolders());
  const sessions: SessionSummary[] = [];
  for (const file of files) {
    if (sessions.length === limit) break;
    if (project !== undefined && !inProject(project, dirname(file.path), undefined)) continue;
    try {
      const summary = summarise(file, surroundings, project);
      if (summary) sessions.push(summary);
    } catch (error) {
      // The client leaves files with no messages in them.
      if (!(error instanceof NotATranscript)) warn(messageOf(error));
    }
  }
  if (sessions.length === 0) {
    throw new Failure(
      `no sessions in ${paths.join(', ') || projectsFolder()}${project ? ` match --project ${project}` : ''}`,
    );
  }
  sessions.sort((a, b) => a.ageMs - b.ageMs);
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
