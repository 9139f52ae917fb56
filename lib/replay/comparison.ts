// A tally to the comparison that `replay` reports. This is also the shape of its JSON.

import { RULES } from '../../rules/index.ts';
import { share, sumOf } from '../base/lists.ts';
import type { Ttl } from '../cost/arithmetic.ts';
import { POLICIES } from '../policy/index.ts';
import { shareRanges } from './resample.ts';
import { cellOf, COLUMN, netColumn, thinkingColumn, WHOLE, type Boundary, type Measure } from './sheet.ts';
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
  cut: Boundary | null;
}

export interface Comparison {
  simulation: true;
  sessions: number;
  requests: number;
  boundRequests: number;
  billUsd: number;
  tokens: { input: number; cacheWrite: number; cacheRead: number; output: number };
  spendUsd: { prefix: number; results: number; misses: number; output: number; rest: number };
  policies: PolicyRow[];
  /** `auto`, if a warm cut never finds its head in the cache. */
  autoWithoutHead: Net;
  cacheTtl: TtlRow[];
  /** Costliest first. */
  bySession: SessionRow[];
  unpriced: { model: string; requests: number }[];
}

/** Smaller amounts are rounding error. */
const EPSILON_USD = 1e-9;

const TTL_ROWS = [
  ['main', '5m', 'promptCacheTtl', COLUMN.main5m],
  ['main', '1h', 'promptCacheTtl', COLUMN.main1h],
  ['subagent', '5m', 'subagentPromptCacheTtl', COLUMN.subagent5m],
  ['subagent', '1h', 'subagentPromptCacheTtl', COLUMN.subagent1h],
] as const;

export function compare(tally: Tally): Comparison {
  const sessions = [...tally.sessions.values()].filter(
    ({ sums }) => sums[COLUMN.usd]! + sums[COLUMN.requests]! > 0,
  );
  const valuesOf = (column: number): number[] => sessions.map(({ sums }) => sums[column]!);
  const total = (column: number): number => sumOf(sessions, ({ sums }) => sums[column]!);
  const [billUsd, requests, boundRequests] = [
    total(COLUMN.usd),
    total(COLUMN.requests),
    total(COLUMN.boundRequests),
  ];

  const netColumns = [
    ...POLICIES.map((_, policy) => netColumn(policy)),
    COLUMN.headlessUsd,
    ...TTL_ROWS.map((row) => row[3]),
  ];
  const ranges = shareRanges(valuesOf(COLUMN.usd), netColumns.map(valuesOf));
  const netOf = (column: number): Net => ({
    netUsd: total(column),
    netShare: share(total(column), billUsd),
    netShareRange: ranges[netColumns.indexOf(column)]!,
  });

  const policies = POLICIES.map(({ id, filter }, policy): PolicyRow => {
    const cell = (rule: number, measure: Measure): number => tally.cells[cellOf(policy, rule, measure)]!;
    const overRules = (measure: Measure): number => sumOf(RULES.keys(), (rule) => cell(rule, measure));
    const harm = (count: (measure: Measure) => number, touched: number, netUsd: number): Harm => ({
      removed: count('removed'),
      needed: count('needed'),
      neededShare: share(count('needed'), count('removed')),
      touchedShare: share(touched, requests),
      netAfterRefetchUsd: netUsd - count('refetchUsd'),
      netAfterRefetchShare: share(netUsd - count('refetchUsd'), billUsd),
    });
    const net = netOf(netColumn(policy));
    const nets = valuesOf(netColumn(policy));
    const rules = RULES.map((rule, index) => {
      const netUsd = net.netUsd * share(cell(index, 'worth'), overRules('worth'));
      return {
        id: rule.id,
        netUsd,
        ...harm((measure) => cell(index, measure), cell(index, 'touched'), netUsd),
      };
    });
    return {
      id,
      reach: share(overRules('removedBytes'), total(COLUMN.contentBytes)),
      ...net,
      sessionsPaid: nets.filter((usd) => usd > EPSILON_USD).length,
      sessionsLost: nets.filter((usd) => usd < -EPSILON_USD).length,
      ...harm(overRules, cell(WHOLE, 'touched'), net.netUsd),
      thinkingTokens: Math.round(cell(WHOLE, 'thinkingTokens')),
      thinkingUsd: total(thinkingColumn(policy)),
      needsAllowBound: filter !== undefined && boundRequests > 0,
      rules: rules.filter(({ removed, needed }) => removed + needed > 0),
    };
  });

  const subagentRequests = total(COLUMN.subagentRequests);
  const causes = {
    prefix: total(COLUMN.prefixUsd),
    results: total(COLUMN.resultsUsd),
    misses: total(COLUMN.missUsd),
    output: total(COLUMN.outputUsd),
  };
  return {
    simulation: true,
    sessions: sessions.length,
    requests,
    boundRequests,
    billUsd,
    tokens: {
      input: total(COLUMN.input),
      cacheWrite: total(COLUMN.cacheWrite),
      cacheRead: total(COLUMN.cacheRead),
      output: total(COLUMN.output),
    },
    spendUsd: { ...causes, rest: billUsd - sumOf(Object.values(causes), (usd) => usd) },
    policies,
    autoWithoutHead: netOf(COLUMN.headlessUsd),
    cacheTtl: TTL_ROWS.filter(([thread]) =>
      thread === 'main' ? requests > subagentRequests : subagentRequests > 0,
    ).map(([thread, ttl, setting, column]) => ({ thread, ttl, setting, ...netOf(column) })),
    bySession: sessions
      .map(({ id, title, project, sums, boundary }) => ({
        id,
        title,
        project,
        requests: sums[COLUMN.requests]!,
        billUsd: sums[COLUMN.usd]!,
        netUsd: Object.fromEntries(POLICIES.map((policy, index) => [policy.id, sums[netColumn(index)]!])),
        cut: boundary ?? null,
      }))
      .sort((a, b) => b.billUsd - a.billUsd),
    unpriced: [...tally.unpriced].map(([model, count]) => ({ model, requests: count })),
  };
}
