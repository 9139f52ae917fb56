// The pruner: at a prompt, cut what the rules mark, unless that is a bad trade.

import { TIER_RULES, type Tier } from '../../rules/index.ts';
import { NEVER } from '../engine/conversation.ts';
import type { Selection } from '../engine/planner.ts';
import type { Trade } from './known.ts';
import { NO_EDITS, type Policy, type Refusal } from './policy.ts';
import { cacheStateOf, costsTooMuchThinking, cutsOf } from './trades.ts';

export const PRUNE_DEFAULTS = { keepLast: 6, minBytes: 2048, age: 10, maxBreakEven: 20 } as const;

export const tierSelection = (tier: Tier): Selection => ({ ...PRUNE_DEFAULTS, rules: TIER_RULES[tier] });

/** Why a trade is a bad one, if it is. */
export type Objection = (trade: Trade) => Refusal | undefined;

export const noObjection: Objection = () => undefined;

export const losesThinking: Objection = (trade) => (costsTooMuchThinking(trade) ? 'thinking' : undefined);

export const paysTooLate =
  (maxBreakEven: number): Objection =>
  (trade) =>
    losesThinking(trade) ?? (!trade.cold && trade.breakEvenTurns > maxBreakEven ? 'warm' : undefined);

export const pruner =
  (selection: Selection, objection: Objection = paysTooLate(PRUNE_DEFAULTS.maxBreakEven)): Policy =>
  (known) => {
    if (!known.atPrompt) return NO_EDITS;
    const eligible = known.eligible(selection);
    if (eligible.firstTurn === NEVER) return NO_EDITS;
    const trade = known.weigh(eligible.firstTurn, eligible.tokens, cacheStateOf(known));
    const refusal = objection(trade);
    return refusal ? { trade, refusal } : { trade, cut: cutsOf(known, eligible.results(), selection) };
  };
