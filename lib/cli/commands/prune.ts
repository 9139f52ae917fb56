import { RULES, TIERS } from '../../../rules/index.ts';
import {
  defineCommand,
  file,
  flag,
  json,
  ledger,
  listed,
  prices,
  SESSION,
  valued,
  type Arguments,
} from '../options.ts';
import * as values from '../values.ts';

const ruleId = values.oneOf(RULES.map(({ id }) => id));

const options = {
  tier: valued('Which rules: C, CB or CBA (CB)', values.oneOf(TIERS)),
  policy: valued('auto: every rule, and any old result', values.oneOf(['auto'])),
  free: valued('Free this much, least risky first, whatever it costs: 20% or 50k', values.room),
  rule: listed('Add a rule, such as A1 or M1', ruleId),
  noRule: listed('Leave a rule out', ruleId),
  age: valued('M1 takes results older than this many requests (10; auto 5)', values.count),
  keepLast: valued('Keep this many of the last results (6)', values.count),
  minBytes: valued('Keep results smaller than this (2048; auto 256)', values.count),
  maxBreakEven: valued('Refuse a warm cut that needs more turns to pay (20)', values.nonNegative),
  force: flag('Cut even where that is a bad trade'),
  allowRunning: flag('Fork a session that is open in a client'),
  dryRun: flag('Report, and write nothing'),
  explain: flag('Say what happens to each result, and why'),
  out: file('A folder or a .jsonl file for the fork (beside the source)'),
  printId: flag('Print only the id to resume, for scripts'),
  ledger,
  prices,
  json,
};

export type PruneOptions = Arguments<typeof options>;

export const prune = defineCommand({
  usage: 'prune <session>',
  aliases: ['fork'],
  summary: 'Write a fork with spent tool results replaced by pointers',
  positionals: SESSION,
  options,
  examples: ['prune latest', 'prune session.jsonl --tier CB --dry-run --explain', 'prune latest --free 20%'],
  run: async (given, [session]) => (await import('../run/prune.ts')).runPrune(session!, given),
});
