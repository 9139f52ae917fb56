// `auto`: the filter, every rule and M1, spending its risk where that buys the most.
// docs/policies.md gives the method by which the constants were chosen, and what was tried and left out.

import { RULES } from '../../rules/index.ts';
import { aged } from '../../rules/m1-aged.ts';
import { commitFraction } from '../cost/arithmetic.ts';
import { NEVER, type Result } from '../engine/conversation.ts';
import type { Selection } from '../engine/planner.ts';
import type { Edits, Trade } from './edits.ts';
import { FILTER_SELECTION, intake } from './filter.ts';
import type { Layout } from './layout.ts';
import { callsToCome } from './outlook.ts';
import { inSequence, type Policy } from './policy.ts';
import { Pool } from './pool.ts';
import { atResumeBoundary, costsTooMuchThinking, PRUNE_DEFAULTS } from './pruner.ts';
import { cutsFromEachTurn, mustKeepThinking, weigh } from './trade.ts';

export const AUTO_SELECTION: Selection = {
  rules: RULES,
  keepLast: PRUNE_DEFAULTS.keepLast,
  minBytes: 256,
  age: 5,
};

/** The tokens that a result must save for each new name in it, to go on arrival or in a warm cut. */
const MIN_YIELD = { onArrival: 65, warm: 50 };
/** A line of a file gets quoted in edits; a line of other output seldom does. */
const LINE_WEIGHT = { file: 1, output: 0.3 };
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

/** What a result saves against what goes with it: the names, paths and lines that it was the first to show. */
export function yieldOf(layout: Layout, result: Result, asOf = Infinity): number {
  const { newNames, newLines } = layout.wordUses;
  const lines = newLines[result.index]! * LINE_WEIGHT[result.call.tool === 'Read' ? 'file' : 'output'];
  return layout.netTokensOf(result, asOf) / (newNames[result.index]! + lines + 0.5);
}

/** Documents, web pages and unknown tools have to age: their worth is in their meaning, which names do not show. */
function goesOnArrival(layout: Layout, result: Result): boolean {
  const { tool, path, verifies } = result.call;
  if (!WORKING_TOOLS.has(tool) || (tool === 'Read' && PROSE.test(path))) return false;
  return verifies || yieldOf(layout, result, result.turn) > MIN_YIELD.onArrival;
}

/** How far a cut is above the commit threshold f*, in tokens. Negative if it should not pay. */
function margin(edits: Edits, { S, D, contextTokens }: Trade): number {
  const depth = 1 - S / contextTokens;
  return D - contextTokens * commitFraction(edits.layout.cardAt(edits.turn), callsToCome(edits), { depth });
}

interface Plan {
  results: Result[];
  trade: Trade;
}

const pays = (edits: Edits, trade: Trade): boolean =>
  trade.D - trade.thinkingTokens >= MIN_WARM_CUT_TOKENS &&
  margin(edits, trade) > 0 &&
  !costsTooMuchThinking(trade);

/** Without an anchor the whole conversation is written again anyway, so all of the pool may as well go. */
function wholePlan(edits: Edits, pool: Pool): Plan | undefined {
  const trade = weigh(edits, pool.firstTurn, pool.tokens, false);
  return pays(edits, trade) ? { results: pool.results, trade } : undefined;
}

/** The anchored cuts that should pay, the best first. Each takes every ready result from some turn on. */
function anchoredPlans(edits: Edits, pool: Pool): Plan[] {
  const results = pool.ready
    .slice(-MAX_WARM_CUT_RESULTS)
    .map(({ result }) => result)
    .sort((a, b) => a.index - b.index);
  const plans: Plan[] = [];
  for (const { first, trade } of cutsFromEachTurn(edits, results, true)) {
    if (pays(edits, trade)) plans.push({ results: results.slice(first), trade });
  }
  return plans.sort((a, b) => margin(edits, b.trade) - margin(edits, a.trade));
}

/** A live cut waits until the spare breakpoint has stood just ahead of it, so that its head is cached. */
function planAtAnchor(edits: Edits, pool: Pool): Plan | undefined {
  const plans = anchoredPlans(edits, pool);
  const due = mustKeepThinking(edits)
    ? undefined
    : plans.find(({ results }) => results[0]!.turn === edits.lastAnchor);
  edits.anchor = (due ?? plans[0])?.results[0]!.turn ?? NEVER;
  return due;
}

/** Auto's cuts of cached results. `live` is the proxy: it may act on any request, and has a spare breakpoint. */
export const autoCuts =
  (selection: Selection, live: boolean): Policy =>
  (edits) => {
    const { layout } = edits;
    const everything = new Pool(edits, selection);
    const lowRisk = new Pool(edits, selection, (result) => yieldOf(layout, result) > MIN_YIELD.warm);
    return () => {
      const { turn } = edits;
      if (!live && !atResumeBoundary(edits)) return;
      if (layout.hasExpired(turn) || (live && layout.changedModel(turn))) {
        if ((live && mustKeepThinking(edits)) || everything.advance().firstTurn === NEVER) return;
        edits.weighed = weigh(edits, everything.firstTurn, everything.tokens, true);
        if (!costsTooMuchThinking(edits.weighed)) everything.cut();
        return;
      }
      if (lowRisk.advance().tokens < MIN_WARM_CUT_TOKENS) return;
      const due = (live ? planAtAnchor : wholePlan)(edits, lowRisk);
      if (!due) return;
      edits.weighed = due.trade;
      lowRisk.cut(due.results);
    };
  };

export const auto = inSequence(intake(ON_ARRIVAL, goesOnArrival), autoCuts(AUTO_SELECTION, true));
