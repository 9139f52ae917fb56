// A session at the moment of a resume.

import type { Models } from '../cost/models.ts';
import { contextTokens } from '../cost/usage.ts';
import { hasThinking, openTurn, type Thinking } from '../engine/conversation.ts';
import { applyLedger, takeThinking, type Filtered } from '../ledger/filtered.ts';
import type { Ledger } from '../ledger/ledger.ts';
import { Layout } from '../policy/layout.ts';
import { sessionIdOf } from '../transcript/locate.ts';
import { currentOf, type Transcript } from '../transcript/read.ts';

export interface Resumable {
  transcript: Transcript;
  layout: Layout;
  filtered: Filtered;
  /** Thinking that the API would refuse, as it saw other text than the fork holds. It has left the conversation. */
  staleThinking: Thinking[];
  /** The size of the next request, before the user's prompt. */
  contextTokens: number;
  cold: boolean;
  expiresAt: number;
}

export interface Surroundings {
  models: Models;
  ledger: Ledger;
  now: number;
}

export function asResumed(
  transcript: Transcript,
  modifiedAt: number,
  { models, ledger, now }: Surroundings,
): Resumable {
  const conversation = currentOf(transcript);
  const filtered = applyLedger(conversation, ledger, sessionIdOf(transcript), models);
  const open = openTurn(conversation);
  // Only models that bind thinking check it, also on the way back from an older one.
  const isChecked = conversation.turns.some(
    (turn) => (turn === open || hasThinking(turn)) && models.get(turn.model).bindsThinking,
  );
  const staleThinking = isChecked
    ? filtered.staleTurns.flatMap((turn) => takeThinking(conversation.turns[turn]!))
    : [];
  open.prompted = true;
  const last = conversation.turns.at(-2)?.request;
  // A fork that was never resumed has nothing in the cache, as if that had expired long ago.
  const unsent = last?.prunedTokens !== undefined && last.prunedTokens < contextTokens(last.usage);
  open.sentAt = unsent ? Infinity : now;
  if (Number.isNaN(open.previousAt)) open.previousAt = modifiedAt;
  const layout = new Layout(conversation, { models });
  const turn = layout.turns.length - 1;
  return {
    transcript,
    layout,
    filtered,
    staleThinking,
    contextTokens: Math.round(layout.turns[turn]!.expectedTokens),
    cold: layout.hasExpired(turn),
    expiresAt: layout.expiresAt(turn),
  };
}
