// The intake filter: a marked result goes out whole once, after the last breakpoint, and as a pointer from then on.

import { FILTER_RULES } from '../../rules/index.ts';
import { deferralGain, deferralLoss, type Deferral } from '../cost/arithmetic.ts';
import { hasThinking, NEVER, type Result } from '../engine/conversation.ts';
import type { Cut, Selection } from '../engine/planner.ts';
import { pointerBytes } from '../engine/pointer.ts';
import type { Edits } from './edits.ts';
import type { Layout } from './layout.ts';
import { callsToCome } from './outlook.ts';
import type { Policy } from './policy.ts';

/** The newest batch of results stands in for G1. */
export const FILTER_SELECTION: Selection = {
  rules: FILTER_RULES,
  keepLast: 0,
  minBytes: 256,
  age: 0,
};

/** Before a conversation shows its own rate, replies are taken to think this often, with the weight of so many. */
const PRIOR = { thinkingRate: 0.6, replies: 10 };

function deferralOf({ layout, turn }: Edits, batch: readonly Cut[]): Deferral {
  const { recorded, inputTokens } = layout.turns[turn]!;
  let D = 0;
  let P = 0;
  for (const { result } of batch) {
    D += result.output.bytes / recorded.bytesPerToken;
    P += pointerBytes(result) / recorded.bytesPerToken;
  }
  return { D, P, X: inputTokens - D };
}

/** Drops the last turn's deferred batch, unless thinking that saw the original is signed over it. */
export function settleDeferred(edits: Edits): void {
  const { layout, turn, awaiting } = edits;
  if (awaiting.length === 0 || edits.settled) return;
  if (layout.turns[turn]!.binds && hasThinking(layout.conversation.turns[turn - 1])) return;
  for (const cut of awaiting) if (!edits.isRemoved(cut.result)) edits.drop(cut);
}

/** Defers the results that the selection marks on arrival and that `accepts` agrees to, where that pays. */
export const intake =
  (selection: Selection, accepts: (layout: Layout, result: Result) => boolean): Policy =>
  (edits) => {
    const { layout } = edits;
    const { turns } = layout.conversation;
    const candidates = layout.planner.candidates(selection);
    let next = 0;
    const seen = { turns: 0, replies: 0, thinking: 0 };

    function thinkingRate(): number {
      for (; seen.turns < edits.turn; seen.turns++) {
        if (turns[seen.turns]!.results.length === 0) continue;
        seen.replies++;
        if (hasThinking(turns[seen.turns])) seen.thinking++;
      }
      return (seen.thinking + PRIOR.thinkingRate * PRIOR.replies) / (seen.replies + PRIOR.replies);
    }

    function pays(deferral: Deferral): boolean {
      const facts = layout.cardAt(edits.turn);
      if (!layout.turns[edits.turn]!.binds) return deferralGain(facts, deferral) > 0;
      const stays = thinkingRate();
      // Half of the calls expected: a wasted deferral is paid at once, and the reads may never come.
      return (
        (1 - stays) * deferralGain(facts, deferral, callsToCome(edits) / 2) >
        stays * deferralLoss(facts, deferral)
      );
    }

    return () => {
      const { turn } = edits;
      settleDeferred(edits);
      let batch: Cut[] | undefined;
      for (; (candidates[next]?.from ?? NEVER) <= turn; next++) {
        const { result } = candidates[next]!;
        if (result.turn !== turn || edits.isRemoved(result) || !accepts(layout, result)) continue;
        (batch ??= []).push({ result, rule: layout.planner.ruleFor(result, selection, turn)!.id });
      }
      if (batch && pays(deferralOf(edits, batch))) edits.deferred = batch;
    };
  };

export const filter = intake(FILTER_SELECTION, () => true);
