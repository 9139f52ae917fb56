import { defineCommand, json, ledger, project, valued, type Arguments } from '../options.ts';
import * as values from '../values.ts';

const options = { limit: valued('How many to list (10)', values.positiveCount), project, ledger, json };

export type SessionsOptions = Arguments<typeof options>;

export const sessions = defineCommand({
  usage: 'sessions [paths..]',
  summary: 'List recent sessions, and what a prune would free',
  positionals: { paths: "Folders (the client's projects folder)" },
  options,
  examples: ['sessions', 'sessions --project . --limit 20'],
  run: async (given, paths) => (await import('../run/sessions.ts')).runSessions(paths, given),
});
