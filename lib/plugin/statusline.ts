// The figures for the client's status line, from what the client sends and a glance at the transcript.

import { existsSync } from 'node:fs';
import { countOf, objectOf, stringOf, type Json } from '../base/json.ts';
import { ALPHA, breakEven, TTL_MS } from '../cost/arithmetic.ts';
import { betaAt, type Models } from '../cost/models.ts';
import { contextTokens, ttlOf, usdPerToken } from '../cost/usage.ts';
import { FOLD_RULE, freedTokensOf } from '../policy/fold-rule.ts';
import type { Statusline } from '../report/statusline.ts';
import { glanceAt } from '../transcript/glance.ts';

/** Undefined before a session's first request, and between a compaction and the next. */
export function statuslineOf(input: Json, models: Models, now: number): Statusline | undefined {
  const path = stringOf(input.transcript_path);
  const { first, restart, last } =
    path && existsSync(path) ? glanceAt(path) : ({} as Record<string, undefined>);
  // The client's own figures are the newer, but just after a resume it knows nothing of the cache.
  const window = objectOf(input.context_window);
  const cache = objectOf(input.prompt_cache);
  const tokens = countOf(window?.total_input_tokens) || (last && contextTokens(last));
  if (!tokens) return undefined;
  const ttl = cache?.ttl === '1h' || cache?.ttl === '5m' ? cache.ttl : ((last && ttlOf(last)) ?? '5m');
  const expiresAt = cache ? 1000 * countOf(cache.expires_at) : (last?.at ?? NaN) + TTL_MS[ttl];
  const warmMs = cache?.warm === false ? 0 : Math.max(0, expiresAt - now);
  const line = { contextTokens: tokens, warmMs: Number.isNaN(warmMs) ? undefined : warmMs };
  if (!first || !last) return line;

  const startTokens = contextTokens(first);
  const freedTokens = freedTokensOf({
    contextTokens: tokens,
    startTokens,
    restartTokens: contextTokens(restart ?? first),
  });
  if (freedTokens < FOLD_RULE.minFreedTokens.cold) return line;
  const { price } = models.get(stringOf(objectOf(input.model)?.id) ?? last.model);
  if (!price) return { ...line, fold: { freedTokens } };
  const prices = { alpha: ALPHA[ttl], beta: betaAt(price, now) };
  const { paidOnce, earnedPerTurn } = breakEven(prices, tokens - startTokens, freedTokens, warmMs === 0);
  const usd = usdPerToken(price, last, 'input', tokens);
  return {
    ...line,
    fold: { freedTokens, paidOnceUsd: paidOnce * usd, earnedPerTurnUsd: earnedPerTurn * usd },
  };
}
