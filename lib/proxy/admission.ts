// Whether the filter acts on a request, by the off switch, the model and the ledger.

import type { Conversation } from '../engine/conversation.ts';
import type { Decisions } from '../ledger/decisions.ts';
import type { Identity, LedgerEvent } from '../ledger/entry.ts';

export interface Switches {
  off: boolean;
  /** Whether the request's model binds thinking, and whether the user lets the filter act on such models. */
  binds: boolean;
  allowBound: boolean;
}

/** The `events` change which decisions stand, so the ledger must note them. */
export function admission(
  { results }: Conversation,
  identity: Identity,
  decisions: Decisions,
  { off, binds, allowBound }: Switches,
): { admitted: boolean; events: LedgerEvent[] } {
  const state = decisions.stateOf(identity);
  if (state?.bypassed) return { admitted: false, events: [] };
  const decided = results.flatMap((result) => decisions.on(result, identity) ?? []);
  const bound = decided.some((entry) => entry.bound);
  // Thinking may already be signed over our pointers, and then leaving them out is what would do harm.
  const admitted = !off && (allowBound || !binds || bound);

  const events: LedgerEvent[] = [];
  if (!state && (admitted || decided.length > 0)) events.push('start');
  // Thinking made from here on is signed over the originals, so those pointers can never come back.
  if (off && bound) events.push('reset');
  else if (binds && decided.some((entry) => !entry.bound)) events.push('switch');
  if ((state || decided.length > 0) && (state?.paused ?? false) !== off)
    events.push(off ? 'pause' : 'resume');
  return { admitted, events };
}
