// The fork that a prune writes.

import { changesFor, type Alterations } from './changes.ts';
import { redirectSavedOutputs, type SavedOutputs } from './saved-outputs.ts';
import type { Resumable } from './session.ts';
import type { Contents, ForkPlan } from './write.ts';

/** The source with these alterations, and with all that the filter did to it. */
export function alteredLines(
  session: Resumable,
  alterations: Alterations,
  forkId: string,
  saved: SavedOutputs,
): Contents['changes'] {
  const changes = changesFor(session, alterations, forkId);
  redirectSavedOutputs(changes, session, alterations, saved);
  return changes;
}

/** `selection` names what chose the results, such as `CB` or `auto`. */
export const prunedFork = (session: Resumable, alterations: Alterations, selection: string): ForkPlan => ({
  kind: 'prune',
  label: `prune ${selection}`,
  identity: [
    alterations.cuts.map(({ result, rule }) => `${result.call.id} ${rule} ${result.output.sha256}`),
    session.filtered.pointers.size,
  ],
  contents: (forkId, saved) => ({ changes: alteredLines(session, alterations, forkId, saved), appended: [] }),
});
