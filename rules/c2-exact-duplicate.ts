import type { Result } from '../lib/engine/conversation.ts';
import { onceFollowedBy, type Rule } from '../lib/engine/rule.ts';

const contentKey = ({ call, output }: Result): string =>
  output.form === 'text' ? output.sha256 + call.tool : '';

/** The earlier of two identical results of one tool says nothing that the later does not. */
export const exactDuplicate: Rule = {
  id: 'C2',
  name: 'exact-duplicate',
  description: 'Takes the earlier of two identical results of one tool.',
  marks: onceFollowedBy(contentKey, contentKey),
};
