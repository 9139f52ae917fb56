import { defineCommand, json, ledger, prices, type Arguments } from '../options.ts';

const options = { ledger, prices, json };

export type SavingsOptions = Arguments<typeof options>;

export const savings = defineCommand({
  usage: 'savings [paths..]',
  summary: "Price what the filter's ledger says it did",
  positionals: { paths: "Transcripts or folders (the client's projects folder)" },
  options,
  examples: ['savings', 'savings --ledger team.jsonl --json'],
  run: async (given, paths) => (await import('../run/savings.ts')).runSavings(paths, given),
});
