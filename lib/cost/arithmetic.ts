// When a cut pays. Prices are multiples of one uncached input token; docs/cost-model.md derives each formula.

export type Ttl = '5m' | '1h';

export const ALPHA: Record<Ttl, number> = { '5m': 1.25, '1h': 2 };
export const TTL_MS: Record<Ttl, number> = { '5m': 5 * 60_000, '1h': 60 * 60_000 };

export interface CachePrices {
  /** The price of a cache write. */
  alpha: number;
  /** The price of a cache read. */
  beta: number;
}

export interface BreakEven {
  /** Negative when the cut saves at once. */
  paidOnce: number;
  earnedPerTurn: number;
  turns: number;
}

export const atHitRate = ({ alpha, beta }: CachePrices, hitRate: number): CachePrices => ({
  alpha,
  beta: hitRate * beta + (1 - hitRate) * alpha,
});

/** T* for a cut that removes D tokens and invalidates S, D included. */
export function breakEven({ alpha, beta }: CachePrices, S: number, D: number, cold = false): BreakEven {
  const earnedPerTurn = beta * D;
  if (cold) return { paidOnce: -alpha * D, earnedPerTurn, turns: 0 };
  const paidOnce = (alpha - beta) * S - alpha * D;
  return { paidOnce, earnedPerTurn, turns: paidOnce / earnedPerTurn };
}

/** The Self-GC paper commits a cut once it removes this much of the context, whatever the prices. */
export const SELF_GC_FRACTION = 0.3;

export interface Commit {
  /** Where the first edit lies, as a fraction of the context. */
  depth?: number;
  /** What planning the cut costs for each context token. */
  planner?: number;
  cold?: boolean;
}

const commitCost = ({ alpha, beta }: CachePrices, { depth = 0, planner = 0, cold = false }: Commit): number =>
  (cold ? 0 : (alpha - beta) * (1 - depth)) + planner;

/** f*: the fraction of the context that a cut must remove to pay within so many requests. */
export const commitFraction = (prices: CachePrices, requests: number, commit: Commit = {}): number =>
  commitCost(prices, commit) / (prices.alpha + (requests - 1) * prices.beta);

/** The requests at which f* falls to this fraction. Under 1, the cut pays on the first request. */
export const requestsToPay = (prices: CachePrices, fraction: number, commit: Commit = {}): number =>
  1 + (commitCost(prices, commit) / fraction - prices.alpha) / prices.beta;

/** The hit rate at which caching a prefix costs the same as compressing it `ratio`-fold and not caching it. */
export const crossoverHitRate = ({ alpha, beta }: CachePrices, ratio: number): number =>
  (alpha - 1 / ratio) / (alpha - beta);

/** A deferred batch: D is what will be dropped, P its pointers, X the rest that goes uncached with it. */
export interface Deferral {
  D: number;
  P: number;
  X: number;
}

/** What a deferral earns when `turns` requests follow it. With one, this is the sure-to-pay test. */
export const deferralGain = ({ alpha, beta }: CachePrices, { D, P, X }: Deferral, turns = 1): number =>
  (alpha + beta - 1) * D - alpha * P - (1 - beta) * X + beta * (D - P) * (turns - 1);

/** What a deferral loses when the results have to stay after all. */
export const deferralLoss = ({ beta }: CachePrices, { D, X }: Deferral): number => (1 - beta) * (D + X);
