// A session at the moment of a resume.

import { sumOf } from '../base/lists.ts';
import { EditedContext } from '../context/edited.ts';
import { isSentAgain } from '../context/folding.ts';
import { measure, type Measured } from '../context/measure.ts';
import { knownOf } from '../context/view.ts';
import type { Models } from '../cost/models.ts';
import { contextTokens } from '../cost/usage.ts';
import { hasThinking, isBilled, openTurn, type Thinking } from '../engine/conversation.ts';
import type { Selection } from '../engine/planner.ts';
import { windowsUpTo } from '../engine/timeline.ts';
import { blockTokens } from '../engine/tokens.ts';
import type { FilterActions } from '../ledger/actions.ts';
import { applyLedger, dropThinkingOf, type Filtered } from '../ledger/filtered.ts';
import type { Edits, Policy } from '../policy/policy.ts';
import { losesThinking, pruner } from '../policy/pruner.ts';
import { sessionIdOf } from '../transcript/locate.ts';
import { currentOf, type Transcript } from '../transcript/read.ts';

export interface Resumable {
  transcript: Transcript;
  models: Models;
  measured: Measured;
  filtered: Filtered;
  /** Thinking that the API would refuse, as it saw other text than the fork holds. It has left the conversation. */
  staleThinking: Thinking[];
  /** The size of the next request, before the user's prompt. */
  contextTokens: number;
  /** When its last request was sent. */
  previousAt: number;
  cold: boolean;
  expiresAt: number;
}

export interface Surroundings {
  models: Models;
  ledger: FilterActions;
  now: number;
}

/** The listings that the client will send again when it first resumes a folded fork. */
function listingTokensDue({ conversation, terms }: Measured): number {
  const isFresh = conversation.compaction?.by === 'winnow' && !isBilled(conversation);
  if (!isFresh || conversation.turns[0]!.input[0]?.kind !== 'summary') return 0;
  const { input } = windowsUpTo(conversation)[0]!.turns[0]!;
  return sumOf(input, (block) => (isSentAgain(block, 0) ? blockTokens(block, terms[0]!.recordedModel) : 0));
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
    ? filtered.staleTurns.flatMap((turn) => dropThinkingOf(conversation.turns[turn]!))
    : [];
  const last = conversation.turns.at(-2)?.request;
  // A fork that was never resumed has nothing in the cache, as if that had expired long ago.
  const unsent =
    (last?.prunedTokens !== undefined && last.prunedTokens < contextTokens(last.usage)) ||
    (conversation.compaction?.by === 'winnow' && !isBilled(conversation));
  const previousAt = Number.isNaN(open.previousAt) ? modifiedAt : open.previousAt;
  const measured = measure(
    conversation,
    { models },
    { sentAt: unsent ? Infinity : now, previousAt, atPrompt: true },
  );
  const { cacheExpired: cold, expiresAt } = measured.terms.at(-1)!;
  const expectedTokens = Math.round(measured.sizes.expectedTokens.at(-1)! + listingTokensDue(measured));
  return {
    transcript,
    models,
    measured,
    filtered,
    staleThinking,
    contextTokens: expectedTokens,
    previousAt,
    cold,
    expiresAt,
  };
}

/** What a policy wants on resuming, and the context with that applied. */
export interface Decision {
  edits: Edits;
  context: EditedContext;
}

export function decide({ measured }: Resumable, policy: Policy): Decision {
  const context = new EditedContext(measured).begin(measured.terms.length - 1);
  const edits = policy(knownOf(context));
  return { edits, context: context.apply(edits) };
}

/** The tokens that a prune would free once the cache is cold: none, if it would cost too much thinking. */
export function wouldFree(session: Resumable, selection: Selection): number {
  const { cut, trade } = decide(session, pruner(selection, losesThinking)).edits;
  return cut ? trade!.D : 0;
}
