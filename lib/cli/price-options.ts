// The price options of `breakeven` and `threshold`.

import { flag, prices, ttl, valued } from './options.ts';
import * as values from './values.ts';

export const PRICE_OPTIONS = {
  ttl: ttl('The cache lifetime, which sets α: 5m or 1h (1h)'),
  model: valued("Take β from this model's prices", values.text),
  alpha: valued('The price of a cache write, in input tokens (2)', values.positive),
  beta: valued('The price of a cache read, in input tokens (0.1)', values.positive),
  hitRate: valued('The share of reads that hit the cache (1)', values.proportion),
  cold: flag('The cache has expired'),
  prices,
};
