import { onArrival, type Rule } from '../lib/engine/rule.ts';

/** Only the first command counts: `ls | python x` is an inspection, `python x | head` is not. */
export const bashInspection: Rule = {
  id: 'B2',
  name: 'Bash inspection',
  hindsight: false,
  marks: onArrival(({ call }) => call.inspects && !call.looksBack),
};
