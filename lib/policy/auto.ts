// `auto`: the filter, every rule and M1, spending its risk where that buys the most.
// docs/policies.md gives the method by which the constants were chosen.

import { RULES } from '../../rules/index.ts';
import { aged } from '../../rules/m1-aged.ts';
import { commitFraction } from '../cost/arithmetic.ts';
import { NEVER } from '../engine/conversation.ts';
import type { Selection } from '../engine/planner.ts';
import { deferring, FILTER_SELECTION } from './filter.ts';
import type { Known, ResultTest, Trade } from './known.ts';
import { requestsToCome } from './outlook.ts';
import { combined, NO_EDITS, type Edits, type Policy } from './policy.ts';
import { losesThinking, pruner, PRUNE_DEFAULTS } from './pruner.ts';
import { costsTooMuchThinking, cutsFromEachTurn, cutsOf, yieldOf } from './trades.ts';

export const AUTO_SELECTION: Selection = {
  rules: RULES,
  keepLast: PRUNE_DEFAULTS.keepLast,
  minBytes: 256,
  age: 5,
};

/** The tokens that a result must save for each new name in it, to go on arrival or in a warm cut. */
const MIN_YIELD = { onArrival: 65, warm: 50 };
const MIN_WARM_CUT_TOKENS = 5000;
/** Bounds the work on each request. */
const MAX_WARM_CUT_RESULTS = 100;

const ON_ARRIVAL: Selection = { ...FILTER_SELECTION, rules: [...FILTER_SELECTION.rules, aged], age: -1 };
const WORKING_TOOLS = new Set([
  'Bash',
  'PowerShell',
  'BashOutput',
  'Grep',
  'Glob',
  'LS',
  'Read',
  'Edit',
  'MultiEdit',
  'Write',
]);
const PROSE = /\.(?:mdx?|txt|tex|rst|adoc)$/i;

/** Documents, web pages and unknown tools have to age: their worth is in their meaning, which names do not show. */
const goesOnArrival: ResultTest = (known, result) => {
  const { tool, path, verifies } = result.call;
  if (!WORKING_TOOLS.has(tool) || (tool === 'Read' && PROSE.test(path))) return false;
  return verifies || yieldOf(known, result) > MIN_YIELD.onArrival;
};

const isLowRisk: ResultTest = (known, result) => yieldOf(known, result) > MIN_YIELD.warm;

/** How far a cut is above the commit threshold f*, in tokens. Negative if it should not pay. */
function margin({ prices, turn }: Known, { S, D, contextTokens }: Trade): number {
  const depth = 1 - S / contextTokens;
  return D - contextTokens * commitFraction(prices, requestsToCome(turn), { depth });
}

const pays = (known: Known, trade: Trade): boolean =>
  trade.D - trade.thinkingTokens >= MIN_WARM_CUT_TOKENS &&
  margin(known, trade) > 0 &&
  !costsTooMuchThinking(trade);

/** Auto in a fork. With no spare breakpoint the whole conversation is written again, so all that is low in risk goes. */
export function autoAtPrompts(selection: Selection): Policy {
  const whenCold = pruner(selection, (trade) => losesThinking(trade) ?? (trade.cold ? undefined : 'warm'));
  return (known) => {
    if (!known.atPrompt || known.cacheExpired) return whenCold(known);
    const lowRisk = known.eligible(selection, isLowRisk);
    const trade =
      lowRisk.tokens >= MIN_WARM_CUT_TOKENS && known.weigh(lowRisk.firstTurn, lowRisk.tokens, 'warm');
    if (!trade || !pays(known, trade)) return whenCold(known);
    return { trade, cut: cutsOf(known, lowRisk.results(), selection) };
  };
}

function coldCut(known: Known): Edits {
  const eligible = known.eligible(AUTO_SELECTION);
  if (known.mustKeepThinking || eligible.firstTurn === NEVER) return NO_EDITS;
  const trade = known.weigh(eligible.firstTurn, eligible.tokens, 'cold');
  if (costsTooMuchThinking(trade)) return { trade, refusal: 'thinking' };
  return { trade, cut: cutsOf(known, eligible.results(), AUTO_SELECTION) };
}

/** A warm cut waits until the spare breakpoint has stood just ahead of it, so that what lies before it is cached. */
function warmCut(known: Known): Edits {
  const lowRisk = known.eligible(AUTO_SELECTION, isLowRisk);
  if (lowRisk.tokens < MIN_WARM_CUT_TOKENS) return NO_EDITS;
  const results = lowRisk.results(MAX_WARM_CUT_RESULTS);
  const plans: { first: number; trade: Trade }[] = [];
  for (const plan of cutsFromEachTurn(known, results, 'prepared'))
    if (pays(known, plan.trade)) plans.push(plan);
  plans.sort((a, b) => margin(known, b.trade) - margin(known, a.trade));

  const { spareBreakpoint, mustKeepThinking } = known;
  const due = !mustKeepThinking && plans.find(({ first }) => results[first]!.turn === spareBreakpoint);
  if (due)
    return {
      trade: due.trade,
      cut: cutsOf(known, results.slice(due.first), AUTO_SELECTION),
      spareBreakpoint,
    };
  return plans[0] ? { spareBreakpoint: results[plans[0].first]!.turn } : NO_EDITS;
}

/** Auto in the proxy, which may act on any request. */
export const auto = combined(deferring(ON_ARRIVAL, goesOnArrival), (known) =>
  known.cacheExpired || known.modelChanged ? coldCut(known) : warmCut(known),
);
