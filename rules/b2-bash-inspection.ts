import { onArrival, type Rule } from '../lib/engine/rule.ts';

/** Only the first command counts: `ls | python x` is an inspection, `python x | head` is not. */
export const bashInspection: Rule = {
  id: 'B2',
  name: 'bash-inspection',
  description: 'Takes the output of a shell call whose first command only looks, such as ls or git diff.',
  marks: onArrival(({ call }) => call.inspects && !call.looksBack),
};
