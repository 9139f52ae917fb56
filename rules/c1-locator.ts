import { onArrival, type Rule } from '../lib/engine/rule.ts';

const LOCATING_MODES = new Set(['', 'files_with_matches', 'count']);

/** A list of files has done its work once the model has picked from it. */
export const locator: Rule = {
  id: 'C1',
  name: 'locator',
  description: 'Takes the list of files that a search returned.',
  marks: onArrival(
    ({ call: { tool, mode } }) =>
      tool === 'Glob' || tool === 'LS' || (tool === 'Grep' && LOCATING_MODES.has(mode)),
  ),
};
