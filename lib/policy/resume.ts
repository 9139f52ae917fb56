// What `prune` does: one decision, on a conversation's open turn.

import { NEVER, type Result } from '../engine/conversation.ts';
import type { Selection } from '../engine/planner.ts';
import { autoCuts, yieldOf } from './auto.ts';
import { Edits, type Trade } from './edits.ts';
import type { Layout } from './layout.ts';
import { Pool } from './pool.ts';
import { costsTooMuchThinking, refusalOf, type Refusal } from './pruner.ts';
import { weigh } from './trade.ts';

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

/** Rule by rule, in their order of risk; within a rule, the results with the least that is new in them first. */
function leastRiskyUntil(
  edits: Edits,
  pool: Pool,
  { selection, freeTokens = 0 }: Intent,
): { results: Result[]; trade: Trade } {
  const { layout, turn } = edits;
  const ranked = pool.results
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
    if (trade.D >= freeTokens && !costsTooMuchThinking(trade)) break;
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

/** The tokens that cutting everything the selection marks would free. */
export const wouldFree = (layout: Layout, selection: Selection): number =>
  decide(layout, { selection, auto: false, maxBreakEven: Infinity, force: true }).trade?.D ?? 0;
