// The bill that policies are compared with: the recorded usage, or that usage under another model or TTL.

import { TTL_MS, type Ttl } from '../cost/arithmetic.ts';
import { cachedTokens, ttlOf, type Usage } from '../cost/usage.ts';
import type { Layout, Lens } from '../policy/layout.ts';

/** Reading this much less than the last request cached is a miss, not rounding. */
const MISS_TOKENS = 1024;

/** The tokens that the last request cached and this one had to write again. */
export function missedTokens(usage: Usage, previous: Usage | undefined): number {
  const missed = previous ? Math.min(cachedTokens(previous), cachedTokens(usage)) - usage.read : 0;
  return missed >= MISS_TOKENS ? missed : 0;
}

/** The same tokens, with `read` of the cached ones read and the rest written at this TTL. */
function rebilled(usage: Usage, ttl: Ttl, read: number): Usage {
  const written = cachedTokens(usage) - read;
  const write5m = ttl === '5m' ? written : 0;
  return { ...usage, write5m, write1h: written - write5m, read };
}

/** A pass as the lens prices it, where nothing is known of the gap before it. */
export function throughLens(usage: Usage, { asModel, ttl }: Lens): Usage {
  const priced = asModel ? { ...usage, model: asModel.id, at: Infinity } : usage;
  return ttl && usage[ttl === '5m' ? 'write1h' : 'write5m'] > 0 ? rebilled(priced, ttl, usage.read) : priced;
}

/** Each turn's usage under the lens. A changed TTL turns hits into misses, or back, by the real gaps. */
export function baselineOf(layout: Layout, lens: Lens): (Usage | undefined)[] {
  const { ttl } = lens;
  let previous: Usage | undefined;
  let previousTtl: Ttl | undefined;
  /** What the first request read: other sessions keep that much warm. */
  let shared = 0;
  return layout.conversation.turns.map(({ request, sentAt, previousAt }) => {
    if (!request) return undefined;
    const { usage } = request;
    let result = throughLens(usage, lens);
    if (!previous) shared = Math.min(usage.read, Math.round(layout.systemTokens));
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
