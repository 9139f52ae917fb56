// Two published policies, for comparison in a replay. No command runs them.

import { SELF_GC_FRACTION } from '../cost/arithmetic.ts';
import { NEVER } from '../engine/conversation.ts';
import type { Selection } from '../engine/planner.ts';
import type { Rule } from '../engine/rule.ts';
import type { Policy } from './policy.ts';
import { Pool } from './pool.ts';
import { PRUNE_DEFAULTS, tierSelection } from './pruner.ts';
import { mustKeepThinking } from './trade.ts';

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
export const masking: Policy = (edits) => {
  const pool = new Pool(edits, MASKED);
  return () => {
    if (pool.advance().firstTurn !== NEVER && !mustKeepThinking(edits)) pool.cut();
    if (edits.turn >= MASK_AGE) edits.anchor = Math.min(pool.firstTurn, edits.turn - MASK_AGE);
  };
};

/** Self-GC's commit rule: hold a plan until it removes 0.3 of the context or the cache expires. */
export const selfGc: Policy = (edits) => {
  const pool = new Pool(edits, TIER_CB);
  return () => {
    if (pool.advance().firstTurn === NEVER || mustKeepThinking(edits)) return;
    if (edits.layout.hasExpired(edits.turn) || pool.tokens >= SELF_GC_FRACTION * edits.contextTokens)
      pool.cut();
  };
};
