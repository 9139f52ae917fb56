// All that a policy can see: what was known just before a request was sent.
// Nothing here leads to a later turn, or to the usage that a request was billed for.

import type { CachePrices } from '../cost/arithmetic.ts';
import type { Result } from '../engine/conversation.ts';
import type { Cut, Selection } from '../engine/planner.ts';

/** What a cut would cost and earn. */
export interface Trade {
  /** The cached tokens that must be written again, D included. */
  S: number;
  /** The tokens that leave the context, net of pointers, thinking included. */
  D: number;
  thinkingTokens: number;
  contextTokens: number;
  cold: boolean;
  /** T*: the requests that must follow for the cut to pay. */
  breakEvenTurns: number;
}

/** How a cut finds the cache. It is `prepared` if a breakpoint stands just ahead of the cut. */
export type CacheState = 'cold' | 'warm' | 'prepared';

/** The results that the rules mark and no guard keeps, and that are not cut yet. */
export interface Eligible {
  /** What cutting them all would free, net of pointers. */
  readonly tokens: number;
  /** The turn of the oldest; NEVER if there are none. */
  readonly firstTurn: number;
  /** In the order of the conversation. With `limit`, only those that became eligible last. */
  results(limit?: number): Result[];
}

export type ResultTest = (known: Known, result: Result) => boolean;

export interface Known {
  /** How many requests this context window has had. */
  readonly turn: number;
  readonly prices: CachePrices;
  /** Whether a cut costs the thinking after it. */
  readonly bindsThinking: boolean;
  /** Whether the user has just spoken in the main thread, so could have quit and resumed here. */
  readonly atPrompt: boolean;
  readonly cacheExpired: boolean;
  /** Each model has its own cache. */
  readonly modelChanged: boolean;
  /** While a tool call is open, its response's bound thinking must be sent back, so nothing ahead may change. */
  readonly mustKeepThinking: boolean;
  /** The size of this request after the edits so far, as the last bill and the new bytes tell it. */
  readonly contextTokens: number;
  /** What this request adds. */
  readonly inputTokens: number;
  readonly bytesPerToken: number;
  /** How many replies have answered results, and how many of those held thinking. */
  readonly replies: { count: number; withThinking: number };
  /** The turn whose input the spare breakpoint stood just ahead of on the last request, or NEVER. */
  readonly spareBreakpoint: number;

  /** This request's own results that the selection marks. */
  arrivals(selection: Selection): readonly Result[];
  /** Give the same `selection` and `test` objects each time: the answer is kept up to date, not worked out again. */
  eligible(selection: Selection, test?: ResultTest): Eligible;
  /** The result, with the first of the selection's rules that marks it. */
  cutOf(result: Result, selection: Selection): Cut;
  /** What replacing a result with its pointer frees. */
  netTokensOf(result: Result): number;
  /** How many names, and how many lines, a result was the first to show. */
  noveltyOf(result: Result): { names: number; lines: number };
  /** The tokens of thinking in the replies ahead of a result. */
  thinkingBefore(result: Result): number;
  /** A cut of `resultTokens`, the first of them in `firstTurn`. */
  weigh(firstTurn: number, resultTokens: number, cache: CacheState): Trade;
}
