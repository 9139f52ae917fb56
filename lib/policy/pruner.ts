// The pruner: at a resume boundary, cut what the rules mark, unless that is a bad trade.

import { selectRules, type Tier } from '../../rules/index.ts';
import type { Selection } from '../engine/planner.ts';
import type { Edits, Trade } from './edits.ts';
import type { Policy } from './policy.ts';
import { Pool } from './pool.ts';
import { weigh } from './trade.ts';

export const PRUNE_DEFAULTS = { keepLast: 6, minBytes: 2048, age: 10, maxBreakEven: 20 } as const;

/** Results must free this share of the context to be worth the reasoning that goes with them. */
export const MIN_SHARE_FOR_THINKING = 0.05;

export type Refusal = 'warm' | 'thinking';

export const tierSelection = (tier: Tier): Selection => ({ ...PRUNE_DEFAULTS, rules: selectRules(tier) });

export const costsTooMuchThinking = ({ D, thinkingTokens, contextTokens }: Trade): boolean =>
  thinkingTokens > 0 && D - thinkingTokens < MIN_SHARE_FOR_THINKING * contextTokens;

export function refusalOf(trade: Trade, maxBreakEven: number): Refusal | undefined {
  if (costsTooMuchThinking(trade)) return 'thinking';
  return !trade.cold && trade.turns > maxBreakEven ? 'warm' : undefined;
}

export function atResumeBoundary({ layout, turn }: Edits): boolean {
  return !layout.conversation.subagent && layout.conversation.turns[turn]!.prompted;
}

export const pruner =
  (selection: Selection): Policy =>
  (edits) => {
    const pool = new Pool(edits, selection);
    return () => {
      if (!atResumeBoundary(edits) || pool.advance().tokens === 0) return;
      edits.weighed = weigh(edits, pool.firstTurn, pool.tokens, edits.layout.hasExpired(edits.turn));
      if (!refusalOf(edits.weighed, PRUNE_DEFAULTS.maxBreakEven)) pool.cut();
    };
  };
