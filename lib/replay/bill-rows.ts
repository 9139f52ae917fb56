// The part of each row that is the bill: what was paid, for what, and what the other cache lifetime would have cost.

import { sumOf } from '../base/lists.ts';
import type { Measured } from '../context/measure.ts';
import type { WhatIf } from '../context/terms.ts';
import type { Ttl } from '../cost/arithmetic.ts';
import { WEB_SEARCH_USD } from '../cost/price-list.ts';
import { contextTokens, usdOf, usdPerToken, writtenTokens, type Usage } from '../cost/usage.ts';
import { bytesOf, type Request } from '../engine/conversation.ts';
import { baselineOf, repriced, type Baseline } from './baseline.ts';
import { noAmounts, type RequestRow } from './rows.ts';
import type { Splitter } from './spend.ts';

const TTLS: readonly Ttl[] = ['5m', '1h'];

function billedRow(request: Request, main: Usage, onTtl: (ttl: Ttl) => Usage, whatIf: WhatIf): RequestRow {
  const amounts = noAmounts();
  const { tokens } = amounts;
  const { key, witnesses } = request;
  const row: RequestRow = {
    key,
    witnesses,
    at: request.usage.at,
    simulated: false,
    amounts,
    model: main.model,
    contextTokens: contextTokens(main),
  };
  amounts.requests = 1;
  amounts.subagentRequests = Number(request.subagent);
  for (const usage of [main, ...request.extras.map((extra) => repriced(extra, whatIf))]) {
    tokens.input += usage.input;
    tokens.cacheWrite += writtenTokens(usage);
    tokens.cacheRead += usage.read;
    tokens.output += usage.output;
    const { price } = whatIf.models.get(usage.model);
    if (!price) {
      amounts.unpriced = { ...amounts.unpriced, [usage.model]: 1 };
      continue;
    }
    const usd = usdOf(price, usage);
    amounts.usd += usd;
    const outputUsd = usage.output * usdPerToken(price, usage, 'output', contextTokens(usage));
    amounts.outputUsd += outputUsd;
    const serverUsd = usage === main ? usage.webSearches * WEB_SEARCH_USD : usd - outputUsd;
    if (serverUsd > 0) row.serverUsd = (row.serverUsd ?? 0) + serverUsd;
    if (usage.model !== main.model) (row.otherModels ??= []).push([usage.model, usd]);
    for (const ttl of usage === main ? TTLS : []) {
      const saving = usd - usdOf(price, onTtl(ttl));
      if (saving !== 0) amounts.ttlSavingUsd[`${request.subagent ? 'subagent' : 'main'} ${ttl}`] = saving;
    }
  }
  if (request.subagent) amounts.subagentUsd = amounts.usd;
  return row;
}

/** The row of a request that lies on no conversation. */
export const unsimulatedRow = (request: Request, whatIf: WhatIf): RequestRow =>
  billedRow(
    request,
    repriced(request.usage, whatIf),
    (ttl) => repriced(request.usage, { ...whatIf, ttl }),
    whatIf,
  );

/** By turn, the row of each request that was billed in this window. */
export function billedRows(
  measured: Measured,
  baseline: Baseline,
  whatIf: WhatIf,
  splitter: Splitter,
): (RequestRow | undefined)[] {
  const { turns } = measured.conversation;
  const onTtl = {
    '5m': baselineOf(measured, { ...whatIf, ttl: '5m' }),
    '1h': baselineOf(measured, { ...whatIf, ttl: '1h' }),
  };
  return splitter.split(measured, baseline).map((spend, turn) => {
    if (!spend) return undefined;
    const { request, input, reply } = turns[turn]!;
    const row = billedRow(request!, baseline[turn]!, (ttl) => onTtl[ttl][turn]!, whatIf);
    const { amounts } = row;
    row.simulated = true;
    row.spend = spend;
    amounts.contentBytes = sumOf(input, bytesOf) + sumOf(reply, bytesOf);
    amounts.boundRequests = Number(measured.terms[turn]!.bindsThinking);
    return row;
  });
}
