// The judgements on a cut that several policies share.

import type { Result } from '../engine/conversation.ts';
import type { Cut, Selection } from '../engine/planner.ts';
import type { CacheState, Known, Trade } from './known.ts';

/** Results must free this share of the context to be worth the reasoning that goes with them. */
export const MIN_SHARE_FOR_THINKING = 0.05;

export const costsTooMuchThinking = ({ D, thinkingTokens, contextTokens }: Trade): boolean =>
  thinkingTokens > 0 && D - thinkingTokens < MIN_SHARE_FOR_THINKING * contextTokens;

export const cacheStateOf = ({ cacheExpired }: Known): CacheState => (cacheExpired ? 'cold' : 'warm');

export const cutsOf = (known: Known, results: readonly Result[], selection: Selection): Cut[] =>
  results.map((result) => known.cutOf(result, selection));

/** The cuts that take every one of these results from some turn on, the latest start first. */
export function* cutsFromEachTurn(
  known: Known,
  results: readonly Result[],
  cache: CacheState,
): Generator<{ first: number; trade: Trade }> {
  let tokens = 0;
  for (let first = results.length - 1; first >= 0; first--) {
    const { turn } = results[first]!;
    tokens += known.netTokensOf(results[first]!);
    if (results[first - 1]?.turn !== turn) yield { first, trade: known.weigh(turn, tokens, cache) };
  }
}

/** A line of a file gets quoted in edits; a line of other output seldom does. */
const LINE_WEIGHT = { file: 1, output: 0.3 };

/** What a result saves against what goes with it: the names, paths and lines that it was the first to show. */
export function yieldOf(known: Known, result: Result): number {
  const { names, lines } = known.noveltyOf(result);
  const weight = LINE_WEIGHT[result.call.tool === 'Read' ? 'file' : 'output'];
  return known.netTokensOf(result) / (names + lines * weight + 0.5);
}
