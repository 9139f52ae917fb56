import { changedFile } from '../lib/engine/conversation.ts';
import { onceFollowedBy, type Rule } from '../lib/engine/rule.ts';

/** The Read is out of date, but often still the model's only view of the rest of the file. */
export const readThenWritten: Rule = {
  id: 'A1',
  name: 'read-then-written',
  description: 'Takes a read of a file that was changed afterwards.',
  marks: onceFollowedBy(
    ({ call }) => (call.tool === 'Read' ? call.path : ''),
    (result) => (changedFile(result) ? result.call.path : ''),
  ),
};
