// A policy is a pure function from what is known before a request is sent to the edits that it wants.

import type { Cut } from '../engine/planner.ts';
import type { Known, Trade } from './known.ts';

/** Why a policy declined a cut: the cache is warm, or it would cost too much thinking. */
export type Refusal = 'warm' | 'thinking';

export interface Edits {
  /** New results to send whole this once, after the last breakpoint, and to cut from the next request on. */
  readonly defer?: readonly Cut[];
  /** Cached results to replace with pointers. Thinking that is bound to them is dropped. */
  readonly cut?: readonly Cut[];
  /** The turn whose input the spare breakpoint should stand just ahead of. */
  readonly spareBreakpoint?: number;
  /** The cut that was weighed, whether it is wanted or was declined. */
  readonly trade?: Trade;
  readonly refusal?: Refusal;
}

export type Policy = (known: Known) => Edits;

export const NO_EDITS: Edits = {};

/** One policy for new results, and one for cached results. */
export const combined =
  (onArrival: Policy, later: Policy): Policy =>
  (known) => {
    const { defer } = onArrival(known);
    return defer ? { ...later(known), defer } : later(known);
  };
