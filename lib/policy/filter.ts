// The filter: a marked result goes out whole once, after the last breakpoint, and as a pointer from then on.

import { FILTER_RULES } from '../../rules/index.ts';
import { deferralGain, deferralLoss, type Deferral } from '../cost/arithmetic.ts';
import type { Result } from '../engine/conversation.ts';
import type { Selection } from '../engine/planner.ts';
import { pointerBytes } from '../engine/pointer.ts';
import type { Known, ResultTest } from './known.ts';
import { requestsToCome } from './outlook.ts';
import { NO_EDITS, type Policy } from './policy.ts';
import { cutsOf } from './trades.ts';

/** The newest batch of results stands in for G1. */
export const FILTER_SELECTION: Selection = { rules: FILTER_RULES, keepLast: 0, minBytes: 256, age: 0 };

/** Before a conversation shows its own rate, replies are taken to think this often, with the weight of so many. */
const PRIOR = { thinkingRate: 0.6, replies: 10 };

function deferralOf({ bytesPerToken, inputTokens }: Known, batch: readonly Result[]): Deferral {
  let D = 0;
  let P = 0;
  for (const result of batch) {
    D += result.output.bytes / bytesPerToken;
    P += pointerBytes(result) / bytesPerToken;
  }
  return { D, P, X: inputTokens - D };
}

function pays(known: Known, deferral: Deferral): boolean {
  const { prices } = known;
  if (!known.bindsThinking) return deferralGain(prices, deferral) > 0;
  // A result has to stay if the reply to it holds thinking.
  const { count, withThinking } = known.replies;
  const stays = (withThinking + PRIOR.thinkingRate * PRIOR.replies) / (count + PRIOR.replies);
  // Half of the requests expected: a wasted deferral is paid at once, and the reads may never come.
  const gain = deferralGain(prices, deferral, requestsToCome(known.turn) / 2);
  return (1 - stays) * gain > stays * deferralLoss(prices, deferral);
}

/** Defers the results that the selection marks on arrival and that pass the test, where that pays. */
export const deferring =
  (selection: Selection, test: ResultTest): Policy =>
  (known) => {
    const arrivals = known.arrivals(selection);
    if (arrivals.length === 0) return NO_EDITS;
    const batch = arrivals.filter((result) => test(known, result));
    if (batch.length === 0 || !pays(known, deferralOf(known, batch))) return NO_EDITS;
    return { defer: cutsOf(known, batch, selection) };
  };

export const filter = deferring(FILTER_SELECTION, () => true);
