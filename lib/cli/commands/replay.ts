import {
  defineCommand,
  flag,
  html,
  json,
  ledger,
  prices,
  project,
  ttl,
  valued,
  type Arguments,
} from '../options.ts';
import * as values from '../values.ts';

const options = {
  since: valued('Only requests from a date or a period back: 2026-12-01, 7d', values.moment('start')),
  until: valued('Only requests up to the end of a date, or a period back', values.moment('end')),
  project,
  asModel: valued("Use this model's prices and thinking rule throughout", values.text),
  ttl: ttl('Put every session on this cache first: 5m or 1h'),
  sessions: flag('Add a row a session: S, D, T* and the turns that followed'),
  explain: flag('Show the evidence for "needed later", by rule'),
  html,
  prices,
  ledger,
  workers: valued('Threads for a large input (one a core, up to 4)', values.positiveCount),
  json,
};

export type ReplayArguments = Arguments<typeof options>;

export const replay = defineCommand({
  usage: 'replay [paths..]',
  summary: 'Price every policy on your history, beside its harm',
  positionals: { paths: "Transcripts or folders (the client's projects folder)" },
  options,
  examples: [
    'replay',
    'replay ~/.claude/projects --since 7d --html report.html',
    'replay --as-model claude-opus-5-6',
  ],
  run: async (given, paths) => (await import('../run/replay.ts')).runReplay(paths, given),
});
