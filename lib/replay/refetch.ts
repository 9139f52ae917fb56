import type { Terms } from '../context/terms.ts';
import { ALPHA } from '../cost/arithmetic.ts';
import { ttlOf, usdPerToken, type Usage } from '../cost/usage.ts';

/** The tool call that asks for something again. */
const CALL_TOKENS = 80;

export interface Refetch {
  contextTokens: number;
  fetchedTokens: number;
  /** The requests that then carry it. */
  requestsAfter: number;
}

/**
 * What fetching something again would cost: one more request, which reads the whole context, then the call and
 * its result written to the cache and carried to the end of the context window.
 */
export function refetchUsd({ model, beta, ttl }: Terms, usage: Usage, refetch: Refetch): number {
  if (!model.price) return 0;
  const { contextTokens, fetchedTokens, requestsAfter } = refetch;
  const alpha = ALPHA[ttlOf(usage) ?? ttl];
  const input = beta * contextTokens + (alpha + beta * requestsAfter) * (fetchedTokens + CALL_TOKENS);
  return (
    input * usdPerToken(model.price, usage, 'input', contextTokens) +
    CALL_TOKENS * usdPerToken(model.price, usage, 'output', contextTokens)
  );
}
