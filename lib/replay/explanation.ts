// A tally to the explanation of its bill: for all sessions together, and for the costliest one by one.

import { ensure, share, sumOf } from '../base/lists.ts';
import { costliestFirst, type Breakdown } from './bill.ts';
import type { Curve } from './curve.ts';
import type { SpendKind } from './kinds.ts';
import type { MissCause } from './misses.ts';
import type { DetailedSession, Tally } from './tally.ts';
import type { UnusedInProject } from './unused.ts';

/** The figures for one sentence on why a session cost what it did. */
export interface Why {
  /** The main conversation's requests, and the context that they carried. */
  turns: number;
  meanContextTokens: number;
  peakContextTokens: number;
  /** The costliest kind, with the tool or the cause of miss that leads it, if it has those. */
  kind: SpendKind;
  usd: number;
  tool: string | null;
  cause: MissCause | null;
}

export interface SessionStory extends Breakdown {
  /** With subagents. */
  totalUsd: number;
  subagentRequests: number;
  subagentUsd: number;
  why: Why;
  curve: Curve;
}

export interface Explanation extends Breakdown {
  /** 0.1.0's coarser split. */
  spendUsd: { prefix: number; results: number; misses: number; output: number; rest: number };
  spendByProject: { project: string; sessions: number; requests: number; usd: number }[];
  /** The first few of `bySession`. */
  costlySessions: (SessionStory & { id: string; title: string; project: string; requests: number })[];
  /** Costliest first. */
  unusedListings: UnusedInProject[];
}

export function storyOf({
  amounts,
  bill,
  trace,
}: Pick<DetailedSession, 'amounts' | 'bill' | 'trace'>): SessionStory {
  const breakdown = bill.breakdown();
  const { kind, usd } = breakdown.spendByKind[0]!;
  const turns = trace.contextTokens.length;
  return {
    totalUsd: amounts.usd,
    subagentRequests: amounts.subagentRequests,
    subagentUsd: amounts.subagentUsd,
    ...breakdown,
    why: {
      turns,
      meanContextTokens: Math.round(
        share(
          sumOf(trace.contextTokens, (tokens) => tokens),
          turns,
        ),
      ),
      peakContextTokens: trace.contextTokens.reduce((peak, tokens) => Math.max(peak, tokens), 0),
      kind,
      usd,
      tool: kind === 'results' ? (breakdown.resultsByTool[0]?.tool ?? null) : null,
      cause: kind === 'misses' ? breakdown.missCauses[0]!.cause : null,
    },
    curve: trace.curve(),
  };
}

export function explain({ sessions, costliest, bill, listings }: Tally): Explanation {
  const projects = new Map<string, Explanation['spendByProject'][number]>();
  for (const { folderName: project, amounts } of sessions) {
    const sum = ensure(projects, project, () => ({ project, sessions: 0, requests: 0, usd: 0 }));
    sum.sessions++;
    sum.requests += amounts.requests;
    sum.usd += amounts.usd;
  }
  const named = {
    prefix: bill.usdOf('starting prefix'),
    results: bill.usdOf('results'),
    misses: bill.usdOf('misses'),
    output: bill.usdOf('output'),
  };
  const rest = sumOf(sessions, ({ amounts }) => amounts.usd) - sumOf(Object.values(named), (usd) => usd);
  return {
    spendUsd: { ...named, rest },
    ...bill.breakdown(),
    spendByProject: costliestFirst([...projects.values()]),
    costlySessions: costliest.map((session) => {
      const { id, title, project, amounts } = session;
      return { id, title, project, requests: amounts.requests, ...storyOf(session) };
    }),
    unusedListings: listings.unused(),
  };
}
