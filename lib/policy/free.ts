// `--free`: cut the least risky results until so much is free, whatever the cache costs.

import { NEVER, type Result } from '../engine/conversation.ts';
import type { Selection } from '../engine/planner.ts';
import type { Known, Trade } from './known.ts';
import { NO_EDITS, type Policy } from './policy.ts';
import type { Objection } from './pruner.ts';
import { cacheStateOf, costsTooMuchThinking, cutsFromEachTurn, cutsOf, yieldOf } from './trades.ts';

const frees = (trade: Trade, tokens: number): boolean => trade.D >= tokens && !costsTooMuchThinking(trade);

/** Where a cut takes the thinking after it, only the results from the latest turn that frees enough. */
function sparingThinking(known: Known, results: Result[], wantedTokens: number): Result[] {
  if (!known.bindsThinking) return results;
  for (const { first, trade } of cutsFromEachTurn(known, results, 'warm')) {
    if (!frees(trade, wantedTokens)) continue;
    const sparesSome = known.thinkingBefore(results[first]!) > known.thinkingBefore(results[0]!);
    return sparesSome ? results.slice(first) : results;
  }
  return results;
}

/** Rule by rule, in their order of risk; within a rule, the results with the least that is new in them first. */
const byRisk = (known: Known, results: Result[], selection: Selection): Result[] =>
  cutsOf(known, results, selection)
    .map(({ result, rule }) => ({
      result,
      risk: selection.rules.findIndex(({ id }) => id === rule),
      gain: yieldOf(known, result),
    }))
    .sort((a, b) => a.risk - b.risk || b.gain - a.gain)
    .map(({ result }) => result);

export const freeing =
  (selection: Selection, wantedTokens: number, objection: Objection): Policy =>
  (known) => {
    const candidates = sparingThinking(known, known.eligible(selection).results(), wantedTokens);
    const chosen: Result[] = [];
    let [tokens, firstTurn] = [0, NEVER];
    let trade: Trade | undefined;
    for (const result of byRisk(known, candidates, selection)) {
      chosen.push(result);
      tokens += known.netTokensOf(result);
      firstTurn = Math.min(firstTurn, result.turn);
      trade = known.weigh(firstTurn, tokens, cacheStateOf(known));
      if (frees(trade, wantedTokens)) break;
    }
    if (!trade) return NO_EDITS;
    const refusal = objection(trade);
    chosen.sort((a, b) => a.index - b.index);
    return refusal ? { trade, refusal } : { trade, cut: cutsOf(known, chosen, selection) };
  };
