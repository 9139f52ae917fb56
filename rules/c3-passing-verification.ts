import { onArrival, type Rule } from '../lib/engine/rule.ts';

/** All that a passing run says is that it passed. Guard G3 keeps the runs that failed. */
export const passingVerification: Rule = {
  id: 'C3',
  name: 'passing verification',
  hindsight: false,
  marks: onArrival(({ call }) => call.verifies && !call.looksBack),
};
