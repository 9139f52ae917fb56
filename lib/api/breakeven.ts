// The arithmetic of one cut.

import { badUsage } from '../base/errors.ts';
import { ALPHA, atHitRate, breakEven, type CachePrices, type Ttl } from '../cost/arithmetic.ts';
import type { BreakEvenReport } from '../report/arithmetic.ts';
import { modelsFrom, pricedModel, type PriceOptions } from './prices.ts';

const DEFAULT_BETA = 0.1;

export interface CachePriceOptions extends PriceOptions {
  ttl?: Ttl;
  /** Takes the price of a read from this model. */
  model?: string;
  /** The prices of a cache write and of a cache read, in uncached input tokens. */
  alpha?: number;
  beta?: number;
  hitRate?: number;
}

export interface BreakEvenOptions extends CachePriceOptions {
  /** The cached tokens that the cut invalidates, D included. */
  S: number;
  /** The tokens that it frees. */
  D: number;
  cold?: boolean;
  /** Also gives the net after so many turns. */
  turns?: number;
}

/** The list prices, and the same at the hit rate. */
export function cachePricesOf(options: CachePriceOptions): { listed: CachePrices; effective: CachePrices } {
  const models = modelsFrom(options);
  const model = options.model === undefined ? undefined : pricedModel(models, options.model, '--model');
  const listed = {
    alpha: options.alpha ?? ALPHA[options.ttl ?? '1h'],
    beta: options.beta ?? model?.beta ?? DEFAULT_BETA,
  };
  if (listed.beta > listed.alpha)
    throw badUsage(`--beta (${listed.beta}) cannot be above --alpha (${listed.alpha})`);
  return { listed, effective: atHitRate(listed, options.hitRate ?? 1) };
}

export function breakeven(options: BreakEvenOptions): BreakEvenReport {
  const { S, D, turns, cold = false } = options;
  if (D > S) throw badUsage(`--D (${D}) cannot be above --S (${S}), which includes it`);
  const { effective } = cachePricesOf(options);
  const result = breakEven(effective, S, D, cold);
  const afterTurns =
    turns === undefined ? undefined : { turns, net: turns * result.earnedPerTurn - result.paidOnce };
  return { ...result, S, D, ...effective, cold, afterTurns };
}
