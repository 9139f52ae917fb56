import { unfold as unfoldSession } from '../../api/unfold.ts';
import { renderUnfold } from '../../report/unfold.ts';
import { BRANCH_OPTIONS, checkForkOptions, printForkOutcome } from '../fork-output.ts';
import { defineCommand, SESSION } from '../options.ts';
import { warn } from '../output.ts';

export const unfold = defineCommand({
  usage: 'unfold <session>',
  summary: 'Write a fork with the last fold undone',
  positionals: SESSION,
  options: BRANCH_OPTIONS,
  examples: ['unfold latest', 'unfold 1c38adc0 --dry-run'],
  run(options, [session]) {
    checkForkOptions(options);
    const outcome = unfoldSession(session!, { ...options, onWarning: warn });
    return printForkOutcome(outcome, options, () => renderUnfold(outcome));
  },
});
