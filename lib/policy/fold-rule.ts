// Whether to fold at a prompt. It takes a few numbers and needs nothing from Node, so that the plugin decides
// inside the client exactly as `replay` does. docs/policies.md gives the method by which the constants were chosen.

import { commitFraction, type CachePrices } from '../cost/arithmetic.ts';

export const FOLD_MODES = ['pays', 'cold', 'off'] as const;
export type FoldMode = (typeof FOLD_MODES)[number];

export interface FoldSituation {
  /** The request about to be sent: the last one, its reply and the new prompt. */
  contextTokens: number;
  /** The session's first request. */
  startTokens: number;
  /** The first request after the last fold or compaction; the session's first if there was none. */
  restartTokens: number;
  /** Whether the cache has expired, or belongs to another model. */
  cold: boolean;
  prices: CachePrices;
}

export const FOLD_RULE = {
  /** What a log and a tail are expected to come to. */
  keptTokens: 25_000,
  /** A fold has to free this much to be worth what the model will fetch again. */
  minFreedTokens: { cold: 15_000, warm: 70_000 },
  /** A warm fold has to pay within so many requests. */
  horizonRequests: 25,
};

/** What a fold is expected to free. */
export const freedTokensOf = (sizes: Omit<FoldSituation, 'cold' | 'prices'>): number =>
  sizes.contextTokens - Math.max(sizes.startTokens + FOLD_RULE.keptTokens, sizes.restartTokens);

/** Why a fold is due, if it is: the cache is `cold`, or it is warm and the fold `pays` all the same. */
export function foldReason(situation: FoldSituation, mode: FoldMode): 'cold' | 'pays' | undefined {
  const { contextTokens, startTokens, cold, prices } = situation;
  const freedTokens = freedTokensOf(situation);
  if (mode === 'off' || freedTokens < FOLD_RULE.minFreedTokens[cold ? 'cold' : 'warm']) return undefined;
  if (cold) return 'cold';
  const needed = commitFraction(prices, FOLD_RULE.horizonRequests, { depth: startTokens / contextTokens });
  return mode === 'pays' && freedTokens > needed * contextTokens ? 'pays' : undefined;
}
