// The bill that policies are compared with: the recorded usage, or that usage under another model or TTL.

import type { Measured } from '../context/measure.ts';
import type { WhatIf } from '../context/terms.ts';
import { TTL_MS, type Ttl } from '../cost/arithmetic.ts';
import { cachedTokens, copyOf, ttlOf, type Usage } from '../cost/usage.ts';

/** By turn, the usage of each request that was billed. */
export type Baseline = readonly (Usage | undefined)[];

/** Reading this much less than the last request cached is a miss, not rounding. */
const MISS_TOKENS = 1024;

/** The tokens that the last request cached and this one had to write again. */
export function missedTokens(usage: Usage, previous: Usage | undefined): number {
  const missed = previous ? Math.min(cachedTokens(previous), cachedTokens(usage)) - usage.read : 0;
  return missed >= MISS_TOKENS ? missed : 0;
}

/** The same tokens, with `read` of the cached ones read and the rest written at this TTL. */
export function rebilled(usage: Usage, ttl: Ttl, read: number): Usage {
  const written = cachedTokens(usage) - read;
  const copy = copyOf(usage);
  copy.write5m = ttl === '5m' ? written : 0;
  copy.write1h = written - copy.write5m;
  copy.read = read;
  return copy;
}

/** A pass as the what-if prices it, where nothing is known of the gap before it. */
export function repriced(usage: Usage, { asModel, ttl }: WhatIf): Usage {
  const priced = asModel ? Object.assign(copyOf(usage), { model: asModel.id, at: Infinity }) : usage;
  return ttl && usage[ttl === '5m' ? 'write1h' : 'write5m'] > 0 ? rebilled(priced, ttl, usage.read) : priced;
}

/** Each turn's usage under the what-if. A changed TTL turns hits into misses, or back, by the real gaps. */
export function baselineOf(measured: Measured, whatIf: WhatIf): Baseline {
  const { ttl } = whatIf;
  let previous: Usage | undefined;
  let previousTtl: Ttl | undefined;
  /** What the first request read: other sessions keep that much warm. */
  let shared = 0;
  return measured.conversation.turns.map(({ request, sentAt, previousAt }) => {
    if (!request) return undefined;
    const { usage } = request;
    let result = repriced(usage, whatIf);
    if (!previous) shared = Math.min(usage.read, Math.round(measured.sizes.systemTokens));
    const gap = sentAt - previousAt;
    if (ttl && previous && previousTtl !== ttl && gap > TTL_MS['5m'] && gap <= TTL_MS['1h']) {
      const kept = previous.model === usage.model ? Math.min(cachedTokens(previous), cachedTokens(usage)) : 0;
      result = rebilled(
        result,
        ttl,
        ttl === '5m' ? Math.min(usage.read, shared) : Math.max(usage.read, kept),
      );
    }
    previous = usage;
    previousTtl = ttlOf(usage) ?? previousTtl;
    return result;
  });
}
