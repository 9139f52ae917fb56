import { onArrival, type Rule } from '../lib/engine/rule.ts';

/** All that a passing run says is that it passed. Guard G3 keeps the runs that failed. */
export const passingVerification: Rule = {
  id: 'C3',
  name: 'passing-verification',
  description: 'Takes the output of tests, builds, linters and type checks that passed.',
  marks: onArrival(({ call }) => call.verifies && !call.looksBack),
};
