import { listSessions } from '../../api/sessions.ts';
import { renderSessionList } from '../../report/sessions.ts';
import { defineCommand, json, ledger, noCache, prices, project, valued, type Arguments } from '../options.ts';
import { report, warn } from '../output.ts';
import * as values from '../values.ts';

const options = {
  limit: valued('How many to list (10)', values.positiveCount),
  project,
  ledger,
  prices,
  noCache,
  json,
};

type Options = Arguments<typeof options>;

function runSessions(given: Options, paths: string[]): void {
  const sessions = listSessions(paths, { ...given, cache: !given.noCache, onWarning: warn });
  report(given.json, { sessions }, () => renderSessionList(sessions));
}

export const sessions = defineCommand({
  usage: 'sessions [paths..]',
  summary: 'List recent sessions, and what a prune or a fold would free',
  positionals: { paths: "Folders (the client's projects folder)" },
  options,
  examples: ['sessions', 'sessions --project . --limit 20'],
  run: runSessions,
});
