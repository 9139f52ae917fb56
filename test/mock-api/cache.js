// The prefix cache: entries at breakpoints, found by look-back, lost by expiry.
import { textOf } from './blocks.js';

const LOOK_BACK_POSITIONS = 20;
const LIFETIME_MS = { '5m': 300_000, '1h': 3_600_000 };

export function createCache(minTokens) {
  const entries = new Map();
  const writtenTexts = new Map();

  /** Reads and writes the cache for one request, and returns the input side of its usage. */
  function serve(model, prompt, nowMs) {
    const keyOf = (item) => `${model} ${item.prefix}`;
    const liveEntry = (item) => {
      const entry = entries.get(keyOf(item));
      return entry && nowMs - entry.usedMs < LIFETIME_MS[entry.ttl] ? entry : undefined;
    };
    const breakpoints = prompt.filter((item) => item.ttls.length > 0 && item.tokens >= minTokens);
    const inReach = (item) =>
      breakpoints.some(
        (mark) => item.tokens <= mark.tokens && mark.position - item.position < LOOK_BACK_POSITIONS,
      );

    const hit = prompt.findLast((item) => inReach(item) && liveEntry(item));
    for (const item of hit ? [hit, ...breakpoints] : breakpoints) {
      entries.set(keyOf(item), { ttl: liveEntry(item)?.ttl ?? item.ttls[0], usedMs: nowMs });
    }

    const read = hit?.tokens ?? 0;
    const through1h = Math.max(read, breakpoints.findLast((item) => item.ttls[0] === '1h')?.tokens ?? 0);
    const cached = breakpoints.at(-1)?.tokens ?? 0;
    for (const { tokens, identity, block } of prompt) {
      if (tokens > read && tokens <= cached && !writtenTexts.has(identity))
        writtenTexts.set(identity, textOf(block));
    }
    return {
      input_tokens: prompt.at(-1).tokens - cached,
      cache_creation_input_tokens: cached - read,
      cache_read_input_tokens: read,
      cache_creation: {
        ephemeral_5m_input_tokens: cached - through1h,
        ephemeral_1h_input_tokens: through1h - read,
      },
    };
  }

  const everHeld = (text) => [...writtenTexts.values()].some((written) => written.includes(text));

  return { serve, everHeld };
}
