// What `prune` does: one decision, on a conversation's open turn.

import { NEVER, type Result } from '../engine/conversation.ts';
import type { Selection } from '../engine/planner.ts';
import { autoCuts, yieldOf } from './auto.ts';
import { Edits, type Trade } from './edits.ts';
import type { Layout } from './layout.ts';
import { Pool } from './pool.ts';
import { costsTooMuchThinking, refusalOf, type Refusal } from './pruner.ts';
import { cutsFromEachTurn, weigh } from './trade.ts';

export interface Intent {
  selection: Selection;
  auto: boolean;
  /** Cut only until this many tokens are free, whatever that costs. */
  freeTokens?: number;
  maxBreakEven: number;
  force: boolean;
}

export interface Decision {
  /** The cut, made or refused. */
  edits: Edits;
  /** Missing if there is nothing to cut. */
  trade?: Trade;
  refusal?: Refusal;
}

/** The layout's open turn must be stamped with the time of the resume. */
function startAtOpenTurn(layout: Layout): Edits {
  const edits = new Edits(layout);
  edits.begin(layout.turns.length - 1);
  return edits;
}

const frees = (trade: Trade, tokens: number): boolean => trade.D >= tokens && !costsTooMuchThinking(trade);

/** Where a cut takes the thinking after it, only the results from the latest turn that frees enough. */
function sparingThinking(edits: Edits, results: Result[], freeTokens: number): Result[] {
  const { turns } = edits.layout;
  if (!turns[edits.turn]!.binds) return results;
  const thinkingBefore = (index: number): number => turns[results[index]!.turn]!.thinkingBefore;
  for (const { first, trade } of cutsFromEachTurn(edits, results, false)) {
    if (frees(trade, freeTokens))
      return thinkingBefore(first) > thinkingBefore(0) ? results.slice(first) : results;
  }
  return results;
}

/** Rule by rule, in their order of risk; within a rule, the results with the least that is new in them first. */
function leastRiskyUntil(
  edits: Edits,
  pool: Pool,
  { selection, freeTokens = 0 }: Intent,
): { results: Result[]; trade: Trade } {
  const { layout, turn } = edits;
  const ranked = sparingThinking(edits, pool.results, freeTokens)
    .map((result) => ({
      result,
      risk: selection.rules.indexOf(layout.planner.ruleFor(result, selection, turn)!),
      gain: yieldOf(layout, result),
    }))
    .sort((a, b) => a.risk - b.risk || b.gain - a.gain);
  const results: Result[] = [];
  let [tokens, firstTurn] = [0, NEVER];
  let trade!: Trade;
  for (const { result } of ranked) {
    results.push(result);
    tokens += layout.netTokensOf(result);
    firstTurn = Math.min(firstTurn, result.turn);
    trade = weigh(edits, firstTurn, tokens, layout.hasExpired(turn));
    if (frees(trade, freeTokens)) break;
  }
  return { results: results.sort((a, b) => a.index - b.index), trade };
}

export function decide(layout: Layout, intent: Intent): Decision {
  const edits = startAtOpenTurn(layout);
  const pool = new Pool(edits, intent.selection).advance();
  if (pool.firstTurn === NEVER) return { edits };

  if (intent.freeTokens !== undefined) {
    const { results, trade } = leastRiskyUntil(edits, pool, intent);
    pool.cut(results);
    return { edits, trade, refusal: intent.force ? undefined : refusalOf(trade, Infinity) };
  }
  if (intent.auto && !intent.force) {
    autoCuts(intent.selection, false)(edits)();
    if (edits.cuts > 0) return { edits, trade: edits.weighed };
  }
  const trade = weigh(edits, pool.firstTurn, pool.tokens, layout.hasExpired(edits.turn));
  pool.cut();
  return {
    edits,
    trade,
    refusal: intent.force ? undefined : refusalOf(trade, intent.auto ? -Infinity : intent.maxBreakEven),
  };
}

export const noCut = (layout: Layout): Decision => ({ edits: startAtOpenTurn(layout) });

/** The tokens that a prune would free once the cache is cold: none, if it would cost too much thinking. */
export function wouldFree(layout: Layout, selection: Selection): number {
  const { trade, refusal } = decide(layout, { selection, auto: false, maxBreakEven: Infinity, force: false });
  return trade && !refusal ? trade.D : 0;
}
