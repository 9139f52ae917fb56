// How much of the context a cut must free to pay.

import { badUsage } from '../base/errors.ts';
import {
  ALPHA,
  atHitRate,
  requestsToPay,
  commitFraction,
  crossoverHitRate,
  SELF_GC_FRACTION,
  type CachePrices,
  type Commit,
} from '../cost/arithmetic.ts';
import type { ThresholdReport, ThresholdRow } from '../report/arithmetic.ts';
import { cachePricesOf, type CachePriceOptions } from './breakeven.ts';

export interface ThresholdOptions extends CachePriceOptions, Commit {
  /** The requests to come. */
  calls?: number;
  fraction?: number;
  compression?: number;
}

const PRICE_TABLES: [name: string, prices: CachePrices][] = [
  ['Anthropic 5-minute', { alpha: ALPHA['5m'], beta: 0.1 }],
  ['Anthropic 1-hour', { alpha: ALPHA['1h'], beta: 0.1 }],
  ['OpenAI automatic (GPT-4o)', { alpha: 1, beta: 0.5 }],
  ['No cache', { alpha: 1, beta: 1 }],
];
const TABLE_CALLS = [5, 10, 25];

function rowOf(name: string, prices: CachePrices, commit: Commit): ThresholdRow {
  const calls = requestsToPay(prices, SELF_GC_FRACTION, commit);
  const fractions = TABLE_CALLS.map((count) => ({
    calls: count,
    fraction: commitFraction(prices, count, commit),
  }));
  return { card: name, ...prices, fractions, callsForSelfGc: calls < 1 ? null : calls };
}

export function threshold(options: ThresholdOptions): ThresholdReport {
  const { calls, fraction, depth = 0, planner, cold, compression, hitRate = 1 } = options;
  if (calls !== undefined && fraction !== undefined) throw badUsage('give --calls or --fraction, not both');
  if (fraction !== undefined && fraction + depth > 1 + 1e-9) {
    throw badUsage(`--fraction ${fraction} is more than lies after --depth ${depth}`);
  }
  const { listed, effective: prices } = cachePricesOf(options);
  const commit = { depth, planner, cold };
  const data: ThresholdReport = {
    fraction: calls === undefined ? (fraction ?? null) : commitFraction(prices, calls, commit),
    calls: fraction === undefined ? (calls ?? null) : Math.max(1, requestsToPay(prices, fraction, commit)),
    ...prices,
    depth,
  };
  if (data.calls === null) {
    data.table = PRICE_TABLES.map(([name, each]) => rowOf(name, atHitRate(each, hitRate), commit));
    if (options.model ?? options.alpha ?? options.beta) data.table.unshift(rowOf('As given', prices, commit));
  }
  if (compression !== undefined) {
    data.crossover = {
      compression,
      hitRate: listed.alpha > listed.beta ? crossoverHitRate(listed, compression) : null,
    };
  }
  return data;
}
