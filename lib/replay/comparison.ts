// A tally to the comparison that `replay` reports. This is also the shape of its JSON.

import { RULES } from '../../rules/index.ts';
import { share } from '../base/lists.ts';
import type { Ttl } from '../cost/arithmetic.ts';
import { AUTO, POLICIES, type PolicyEntry } from '../policy/index.ts';
import { explain, type Explanation } from './explanation.ts';
import { shareRanges } from './resample.ts';
import { addAmounts, noAmounts, type Amounts, type RuleEffect, type WeighedCut } from './rows.ts';
import type { Tally } from './tally.ts';

export interface Net {
  netUsd: number;
  netShare: number;
  /** Nine in ten resamplings of the sessions fall within it. */
  netShareRange: [low: number, high: number];
}

export interface Harm {
  removed: number;
  needed: number;
  neededShare: number;
  touchedShare: number;
  netAfterRefetchUsd: number;
  netAfterRefetchShare: number;
}

export interface PolicyRow extends Net, Harm {
  id: string;
  reach: number;
  sessionsPaid: number;
  sessionsLost: number;
  /** The thinking that its cuts drop, and the part of `netUsd` that comes from not carrying it. */
  thinkingTokens: number;
  thinkingUsd: number;
  needsAllowBound: boolean;
  /** A rule's `netUsd` is the policy's, apportioned by the tokens and turns that the rule removed. */
  rules: (Harm & { id: string; netUsd: number })[];
}

export interface TtlRow extends Net {
  thread: 'main' | 'subagent';
  ttl: Ttl;
  setting: string;
}

export interface SessionRow {
  id: string;
  title: string;
  project: string;
  requests: number;
  billUsd: number;
  netUsd: Record<string, number>;
  cut: WeighedCut | null;
}

export interface Comparison extends Explanation {
  simulation: true;
  sessions: number;
  requests: number;
  boundRequests: number;
  billUsd: number;
  tokens: { input: number; cacheWrite: number; cacheRead: number; output: number };
  policies: PolicyRow[];
  /** `auto`, if a breakpoint inside a prefix that is read writes no entry. */
  autoWithoutHead: Net;
  cacheTtl: TtlRow[];
  /** Costliest first. */
  bySession: SessionRow[];
  unpriced: { model: string; requests: number }[];
}

/** Smaller amounts are rounding error. */
const EPSILON_USD = 1e-9;

const TTL_ROWS = [
  ['main', '5m', 'promptCacheTtl'],
  ['main', '1h', 'promptCacheTtl'],
  ['subagent', '5m', 'subagentPromptCacheTtl'],
  ['subagent', '1h', 'subagentPromptCacheTtl'],
] as const;

const netUsdOf = ({ policies }: Amounts, id: string): number => policies[id]?.netUsd ?? 0;

function harmOf(effect: RuleEffect, netUsd: number, total: Amounts): Harm {
  const { removed = 0, needed = 0, touched = 0, refetchUsd = 0 } = effect;
  return {
    removed,
    needed,
    neededShare: share(needed, removed),
    touchedShare: share(touched, total.requests),
    netAfterRefetchUsd: netUsd - refetchUsd,
    netAfterRefetchShare: share(netUsd - refetchUsd, total.usd),
  };
}

function policyRow(
  { id, runWith }: PolicyEntry,
  net: Net,
  total: Amounts,
  sessions: readonly Amounts[],
): PolicyRow {
  const { rules = {}, touched, thinkingTokens = 0, thinkingUsd = 0 } = total.policies[id] ?? {};
  const overRules: RuleEffect = {};
  for (const effect of Object.values(rules)) addAmounts(overRules, effect);
  const rank = (rule: string): number => RULES.findIndex((each) => each.id === rule);
  return {
    id,
    reach: share(overRules.removedBytes ?? 0, total.contentBytes),
    ...net,
    sessionsPaid: sessions.filter((amounts) => netUsdOf(amounts, id) > EPSILON_USD).length,
    sessionsLost: sessions.filter((amounts) => netUsdOf(amounts, id) < -EPSILON_USD).length,
    ...harmOf({ ...overRules, touched }, net.netUsd, total),
    thinkingTokens: Math.round(thinkingTokens),
    thinkingUsd,
    needsAllowBound: runWith.filter !== undefined && total.boundRequests > 0,
    rules: Object.entries(rules)
      .filter(([, { removed = 0, needed = 0 }]) => removed + needed > 0)
      .sort(([a], [b]) => rank(a) - rank(b) || (a < b ? -1 : 1))
      .map(([rule, effect]) => {
        const netUsd = net.netUsd * share(effect.worth ?? 0, overRules.worth ?? 0);
        return { id: rule, netUsd, ...harmOf(effect, netUsd, total) };
      }),
  };
}

/** `simulated` are the ids of the policies that the rows hold, if not all. */
export function compare(tally: Tally, simulated?: readonly string[]): Comparison {
  const entries = POLICIES.filter(({ id }) => simulated?.includes(id) ?? true);
  const { sessions } = tally;
  const bySession = sessions.map(({ amounts }) => amounts);
  const total = noAmounts();
  for (const amounts of bySession) addAmounts(total, amounts);
  const { requests, subagentRequests, boundRequests, tokens, usd: billUsd } = total;

  const rangeOf = shareRanges(bySession.map(({ usd }) => usd));
  const netOf = (usdOf: (amounts: Amounts) => number): Net => ({
    netUsd: usdOf(total),
    netShare: share(usdOf(total), billUsd),
    netShareRange: rangeOf(bySession.map(usdOf)),
  });
  return {
    simulation: true,
    sessions: sessions.length,
    requests,
    boundRequests,
    billUsd,
    tokens,
    ...explain(tally),
    policies: entries.map((entry) =>
      policyRow(
        entry,
        netOf((amounts) => netUsdOf(amounts, entry.id)),
        total,
        bySession,
      ),
    ),
    autoWithoutHead: netOf(
      (amounts) => netUsdOf(amounts, AUTO.id) - (amounts.policies[AUTO.id]?.unprovenUsd ?? 0),
    ),
    cacheTtl: TTL_ROWS.filter(([thread]) =>
      thread === 'main' ? requests > subagentRequests : subagentRequests > 0,
    ).map(([thread, ttl, setting]) => ({
      thread,
      ttl,
      setting,
      ...netOf(({ ttlSavingUsd }) => ttlSavingUsd[`${thread} ${ttl}`] ?? 0),
    })),
    bySession: sessions
      .map(({ id, title, project, amounts, weighedCut }) => ({
        id,
        title,
        project,
        requests: amounts.requests,
        billUsd: amounts.usd,
        netUsd: Object.fromEntries(entries.map((policy) => [policy.id, netUsdOf(amounts, policy.id)])),
        cut: weighedCut ?? null,
      }))
      .sort((a, b) => b.billUsd - a.billUsd),
    unpriced: Object.entries(total.unpriced ?? {}).map(([model, count]) => ({ model, requests: count })),
  };
}
