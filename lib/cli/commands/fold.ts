import { fold as foldSession } from '../../api/fold.ts';
import { renderFold } from '../../report/fold.ts';
import { BRANCH_OPTIONS, checkForkOptions, printForkOutcome } from '../fork-output.ts';
import { defineCommand, flag, SESSION, type Arguments } from '../options.ts';
import { warn } from '../output.ts';

const options = {
  ifPays: flag('Fold only if that is likely to save money'),
  force: flag('Fold even where --if-pays would not'),
  ...BRANCH_OPTIONS,
};

function runFold(given: Arguments<typeof options>, [session]: string[]): number {
  checkForkOptions(given);
  const outcome = foldSession(session!, { ...given, onWarning: warn });
  return printForkOutcome(outcome, given, () => renderFold(outcome));
}

export const fold = defineCommand({
  usage: 'fold <session>',
  summary: 'Write a fork with a log in place of the old turns',
  positionals: SESSION,
  options,
  examples: ['fold latest', 'fold session.jsonl --dry-run', 'fold latest --if-pays --print-id'],
  run: runFold,
});
