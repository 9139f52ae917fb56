// Where each request's money went, and why the cache missed.

import { resultTokens, type Measured } from '../context/measure.ts';
import type { Price } from '../cost/price-list.ts';
import { alphaOf, contextTokens, usdPerToken, type Usage } from '../cost/usage.ts';
import { lastUsage } from '../engine/conversation.ts';
import { missedTokens, type Baseline } from './baseline.ts';

export type MissCause = 'expiry' | 'model change' | 'compaction' | 'prune' | 'unknown';

export interface Spend {
  prefixUsd: number;
  resultsUsd: number;
  /** What the tokens written again cost over reading them. */
  missUsd: number;
  missedTokens: number;
  cause: MissCause | undefined;
}

function causeOf(measured: Measured, turn: number, usage: Usage, previous: Usage, first: boolean): MissCause {
  const { turns } = measured.conversation;
  if (first || turns[turn]!.cleared) return 'compaction';
  if (turns[turn]!.model !== (turns[turn - 1]?.model ?? previous.model)) return 'model change';
  if (measured.terms[turn]!.cacheExpired) return 'expiry';
  const pruned =
    turns[turn - 1]?.request?.prunedTokens !== undefined && contextTokens(usage) < contextTokens(previous);
  return pruned ? 'prune' : 'unknown';
}

/** A token costs a write on the request that adds it and a read on each later one; a miss is charged apart. */
export function spendOf(measured: Measured, baseline: Baseline): (Spend | undefined)[] {
  const { turns, previous: earlier } = measured.conversation;
  let previous = earlier && lastUsage(earlier);
  let first = true;
  let carried = 0;
  return baseline.map((usage, turn) => {
    const old = carried;
    for (const result of turns[turn]!.results) carried += resultTokens(measured, result);
    if (!usage) return undefined;
    const { model, alpha: classAlpha, beta } = measured.terms[turn]!;
    const missed = missedTokens(usage, previous);
    const cause = previous && missed > 0 ? causeOf(measured, turn, usage, previous, first) : undefined;
    previous = usage;
    first = false;

    const context = contextTokens(usage);
    const usd = usdPerToken(model.price ?? UNPRICED, usage, 'input', context);
    const alpha = alphaOf(usage, classAlpha);
    /** The price of the tokens from `start` to `end` of the request, with misses counted as reads. */
    const span = (start: number, end: number): number => {
      const upTo = (limit: number): number => Math.max(0, Math.min(end, limit) - start);
      const [read, cached] = [upTo(usage.read + missed), upTo(context - usage.input)];
      return (beta * read + alpha * (cached - read) + upTo(context) - cached) * usd;
    };
    const prefixEnd = Math.min(context, measured.sizes.prefixTokens);
    const oldEnd = Math.min(context, prefixEnd + old);
    return {
      prefixUsd: span(0, prefixEnd),
      resultsUsd: span(prefixEnd, oldEnd) + span(Math.max(oldEnd, context - (carried - old)), context),
      missUsd: missed * (alpha - beta) * usd,
      missedTokens: missed,
      cause,
    };
  });
}

/** Requests on a model without a price are left out of every dollar figure, and named. */
const UNPRICED: Price = { input: 0, output: 0, beta: 0 };
