// What one pass through a model was billed for, and its price.

import { ALPHA, type Ttl } from './arithmetic.ts';
import { betaAt } from './models.ts';
import { REGIONAL_PREMIUM, WEB_SEARCH_USD, type Price } from './price-list.ts';

export interface Usage {
  model: string;
  /** When it was billed, in epoch milliseconds; NaN if unknown. */
  at: number;
  input: number;
  write5m: number;
  write1h: number;
  read: number;
  output: number;
  webSearches: number;
  fast: boolean;
  usOnly: boolean;
}

/** To be changed by the caller. A spread would give each caller's copies a shape of their own, which slows all pricing. */
export function copyOf(usage: Usage): Usage {
  const { model, at, input, write5m, write1h, read, output, webSearches, fast, usOnly } = usage;
  return { model, at, input, write5m, write1h, read, output, webSearches, fast, usOnly };
}

export const writtenTokens = (usage: Usage): number => usage.write5m + usage.write1h;

export const cachedTokens = (usage: Usage): number => usage.read + writtenTokens(usage);

export const contextTokens = (usage: Usage): number => usage.input + cachedTokens(usage);

export function ttlOf(usage: Usage): Ttl | undefined {
  if (writtenTokens(usage) === 0) return undefined;
  return usage.write1h >= usage.write5m ? '1h' : '5m';
}

/** The price of this request's writes; `otherwise` if it wrote nothing. */
export function alphaOf(usage: Usage, otherwise: number): number {
  const written = writtenTokens(usage);
  return written === 0 ? otherwise : (ALPHA['5m'] * usage.write5m + ALPHA['1h'] * usage.write1h) / written;
}

const hasEnded = ({ until }: { until?: number }, { at }: Usage): boolean =>
  until !== undefined && at >= until;

/** USD for one uncached input token, or one output token, of a request with this much context. */
export function usdPerToken(price: Price, usage: Usage, side: 'input' | 'output', context: number): number {
  const { long, fast, regional } = price;
  const isLong = long !== undefined && context > long.overTokens && !hasEnded(long, usage);
  const isFast = fast !== undefined && usage.fast && !hasEnded(fast, usage);
  const premiums = (isFast ? fast.times : 1) * (usage.usOnly || regional ? REGIONAL_PREMIUM : 1);
  return (price[side] / 1e6) * (isLong ? long[side] : 1) * premiums;
}

export function usdOf(price: Price, usage: Usage): number {
  const context = contextTokens(usage);
  const weighted =
    usage.input +
    ALPHA['5m'] * usage.write5m +
    ALPHA['1h'] * usage.write1h +
    betaAt(price, usage.at) * usage.read;
  return (
    weighted * usdPerToken(price, usage, 'input', context) +
    usage.output * usdPerToken(price, usage, 'output', context) +
    usage.webSearches * WEB_SEARCH_USD
  );
}
