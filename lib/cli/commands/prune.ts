import { RULE_NAMES, RULES, TIERS } from '../../../rules/index.ts';
import { prune as pruneSession } from '../../api/prune.ts';
import { renderPrune, shortfallOf } from '../../report/prune.ts';
import { checkForkOptions, FORK_OPTIONS, printForkOutcome } from '../fork-output.ts';
import { defineCommand, flag, listed, SESSION, valued, type Arguments } from '../options.ts';
import { warn } from '../output.ts';
import * as values from '../values.ts';

const ruleId = values.oneOf(RULE_NAMES);

const options = {
  tier: valued(
    'Which rules: C cuts file lists, duplicates and passing tests; CB adds stale reads and shell listings; CBA adds reads of edited files (CB)',
    values.oneOf(TIERS),
  ),
  policy: valued('auto: every rule, and any old result', values.oneOf(['auto'])),
  free: valued('Free this much, least risky first, whatever it costs: 20% or 50k', values.room),
  rule: listed(`Add a rule, by name or id: ${RULES.map(({ name }) => name).join(', ')}`, ruleId),
  noRule: listed('Leave a rule out', ruleId),
  age: valued('The rule "aged" takes results older than this many requests (10; auto 5)', values.count),
  keepLast: valued('Keep this many of the last results (6)', values.count),
  minBytes: valued('Keep results smaller than this (2048; auto 256)', values.count),
  maxBreakEven: valued('Refuse a warm cut that needs more requests to pay (20)', values.nonNegative),
  force: flag('Cut even where that is a bad trade'),
  explain: flag('Say what happens to each result, and why'),
  ...FORK_OPTIONS,
};

function runPrune(given: Arguments<typeof options>, [session]: string[]): number {
  checkForkOptions(given);
  const outcome = pruneSession(session!, { ...given, onWarning: warn });
  const shortfall = !outcome.refusal && shortfallOf(outcome);
  // The report says these things itself, but a script's user does not see it.
  if (shortfall && (given.printId || given.json)) warn(shortfall);
  if (given.printId && outcome.fork && outcome.staleThinking)
    warn(
      'the fork leaves out thinking that saw other text, as the filter was on for only part of the session',
    );
  return printForkOutcome(outcome, given, () => renderPrune(outcome));
}

export const prune = defineCommand({
  usage: 'prune <session>',
  aliases: ['fork'],
  summary: 'Write a fork with spent tool results replaced by pointers',
  positionals: SESSION,
  options,
  examples: [
    'prune latest',
    'prune session.jsonl --tier CB --dry-run --explain',
    'prune latest --free 20%',
    'prune latest --no-rule bash-inspection',
  ],
  run: runPrune,
});
