// The client's own compaction: a model writes a summary, which replaces the conversation.
// The sizes are the medians of 18 real compactions in public transcripts.

import type { CachePrices } from './arithmetic.ts';

export const SUMMARY = {
  /** What the model writes. */
  outputTokens: 5000,
  /** The instructions that ask for it. */
  promptTokens: 2000,
  /** How much larger than the session's first request the next one is: the summary, and files attached again. */
  nextContextTokens: 15_000,
};

/** The client compacts this far below its `autoCompactWindow`. */
export const WINDOW_MARGIN_TOKENS = 33_000;

/** The input of the request that writes a summary, in uncached input tokens. `readTokens` come from the cache. */
export const summaryInputCost = (
  { alpha, beta }: CachePrices,
  contextTokens: number,
  readTokens: number,
): number => beta * readTokens + alpha * (contextTokens - readTokens) + SUMMARY.promptTokens;
