// Two published policies, for comparison in a replay. No command runs them.

import { SELF_GC_FRACTION } from '../cost/arithmetic.ts';
import { NEVER } from '../engine/conversation.ts';
import type { Selection } from '../engine/planner.ts';
import type { Rule } from '../engine/rule.ts';
import { NO_EDITS, type Policy } from './policy.ts';
import { PRUNE_DEFAULTS, tierSelection } from './pruner.ts';
import { cutsOf } from './trades.ts';

const MASK_AGE = 10;

/** Unlike M1, it spares no tool. */
const everyOldResult: Rule = {
  id: 'M1',
  name: 'aged',
  description: 'Takes any old result.',
  takesAge: true,
  marks: (results, { age }) => results.map(({ turn }) => turn + age + 1),
};
const MASKED: Selection = {
  ...PRUNE_DEFAULTS,
  rules: [everyOldResult],
  keepLast: 0,
  minBytes: 0,
  age: MASK_AGE,
};
const TIER_CB = tierSelection('CB');

/**
 * Observation masking: on every request, every result older than ten turns. It gets the spare breakpoint, since
 * each of its edits lies beyond the look-back and would otherwise rewrite the whole conversation.
 */
export const masking: Policy = (known) => {
  if (known.turn < MASK_AGE) return NO_EDITS;
  const eligible = known.eligible(MASKED);
  const nextToAge = known.turn - MASK_AGE;
  if (eligible.firstTurn === NEVER || known.mustKeepThinking)
    return { spareBreakpoint: Math.min(eligible.firstTurn, nextToAge) };
  return { cut: cutsOf(known, eligible.results(), MASKED), spareBreakpoint: nextToAge };
};

/** Self-GC's commit rule: hold a plan until it frees 0.3 of the context or the cache expires. */
export const selfGc: Policy = (known) => {
  const eligible = known.eligible(TIER_CB);
  if (eligible.firstTurn === NEVER || known.mustKeepThinking) return NO_EDITS;
  const isDue = known.cacheExpired || eligible.tokens >= SELF_GC_FRACTION * known.contextTokens;
  return isDue ? { cut: cutsOf(known, eligible.results(), TIER_CB) } : NO_EDITS;
};
