// The price options of `breakeven` and `threshold`.

import { badUsage } from '../base/errors.ts';
import { ALPHA, atHitRate, type Card } from '../cost/arithmetic.ts';
import { flag, prices, ttl, valued, type Arguments } from './options.ts';
import { modelsFrom, pricedModel } from './pricing.ts';
import * as values from './values.ts';

const DEFAULT_BETA = 0.1;

export const CARD_OPTIONS = {
  ttl: ttl('The cache lifetime, which sets α: 5m or 1h (1h)'),
  model: valued("Take β from this model's prices", values.text),
  alpha: valued('The price of a cache write, in input tokens (2)', values.positive),
  beta: valued('The price of a cache read, in input tokens (0.1)', values.positive),
  hitRate: valued('The share of reads that hit the cache (1)', values.proportion),
  cold: flag('The cache has expired'),
  prices,
};

/** The list prices, and the same at the hit rate. */
export function cardOf(options: Arguments<typeof CARD_OPTIONS>): { listed: Card; card: Card } {
  const models = modelsFrom(options);
  const model = options.model === undefined ? undefined : pricedModel(models, options.model, '--model');
  const listed = {
    alpha: options.alpha ?? ALPHA[options.ttl ?? '1h'],
    beta: options.beta ?? model?.beta ?? DEFAULT_BETA,
  };
  if (listed.beta > listed.alpha)
    throw badUsage(`--beta (${listed.beta}) cannot be above --alpha (${listed.alpha})`);
  return { listed, card: atHitRate(listed, options.hitRate ?? 1) };
}
