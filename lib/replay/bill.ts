// Adds rows up into a bill, and lists it by kind, tool, model, day, context size and cause of miss.

import { ensure, sumOf } from '../base/lists.ts';
import { CONTEXT_KINDS, KIND_DESCRIPTIONS, type SpendKind } from './kinds.ts';
import { MISS_CAUSES, type MissCause } from './misses.ts';
import type { RequestRow } from './rows.ts';

interface Sum {
  requests: number;
  usd: number;
}

/** Each list but `resultsByTool` and `missCauses` adds up to the bill. Those add up to their kinds. */
export interface Breakdown {
  /** Costliest first, as are the next three. Every kind is there, even at 0. */
  spendByKind: { kind: SpendKind; usd: number; description: string }[];
  resultsByTool: { tool: string; usd: number }[];
  /** "unknown" is always there. `requests` are those that missed, and `tokens` what they wrote again. */
  missCauses: (Sum & { cause: MissCause; tokens: number; description: string; remedy: string })[];
  spendByModel: (Sum & { model: string })[];
  /** Oldest first, by local date: `2026-03-01`. Requests without a time come last, under null. */
  spendByDay: (Sum & { day: string | null })[];
  /** Smallest first. `toTokens` is null for the last band. */
  spendByContext: (Sum & { fromTokens: number; toTokens: number | null })[];
}

const BANDS_TOKENS = [0, 50_000, 100_000, 200_000, 400_000];
/** For a result whose call is not in the transcript. */
const UNKNOWN_TOOL = 'unknown';

let lastDay = { name: '', from: 0, until: 0 };

/** Rows come in runs of one day, so the date is rarely worked out. */
export function dayOf(at: number): string | null {
  if (Number.isNaN(at)) return null;
  if (at < lastDay.from || at >= lastDay.until) {
    const date = new Date(at);
    const [year, month, day] = [date.getFullYear(), date.getMonth(), date.getDate()];
    lastDay = {
      name: new Date(Date.UTC(year, month, day)).toISOString().slice(0, 10),
      from: new Date(year, month, day).getTime(),
      until: new Date(year, month, day + 1).getTime(),
    };
  }
  return lastDay.name;
}

type Sums<Key> = Map<Key, Sum & { tokens: number }>;

function addTo<Key>(sums: Sums<Key>, key: Key, usd: number, requests = 0, tokens = 0): void {
  const sum = ensure(sums, key, () => ({ requests: 0, usd: 0, tokens: 0 }));
  sum.usd += usd;
  sum.requests += requests;
  sum.tokens += tokens;
}

function addAll<Key>(sums: Sums<Key>, more: Sums<Key>): void {
  more.forEach(({ usd, requests, tokens }, key) => addTo(sums, key, usd, requests, tokens));
}

export const costliestFirst = <Item extends { usd: number }>(items: Item[]): Item[] =>
  items.sort((a, b) => b.usd - a.usd);

/** What is left of a bill when it is stored. */
export type BillSums = Pick<Bill, 'contextUsd' | 'kinds' | 'tools' | 'causes' | 'models' | 'days' | 'bands'>;

export class Bill {
  readonly contextUsd = CONTEXT_KINDS.map(() => 0);
  readonly kinds: Sums<SpendKind> = new Map();
  readonly tools: Sums<string> = new Map();
  readonly causes: Sums<MissCause> = new Map();
  readonly models: Sums<string> = new Map();
  readonly days: Sums<string | null> = new Map();
  readonly bands: Sums<number> = new Map();

  add(row: RequestRow): void {
    const { amounts, spend, serverUsd = 0 } = row;
    this.addOutput(row, amounts.outputUsd, amounts.usd, 1);
    for (const [model, usd] of row.otherModels ?? []) {
      addTo(this.models, model, usd);
      addTo(this.models, row.model, -usd);
    }
    if (serverUsd > 0) addTo(this.kinds, 'server tools', serverUsd);
    if (!spend) {
      // Old clients left only a subagent's usage, and nothing of what it was sent.
      const kind = amounts.subagentRequests > 0 ? 'unexplained' : 'abandoned branches';
      return addTo(this.kinds, kind, amounts.usd - amounts.outputUsd - serverUsd);
    }
    const { contextUsd, miss } = spend;
    for (let kind = 0; kind < contextUsd.length; kind++) this.contextUsd[kind]! += contextUsd[kind]!;
    if (miss) addTo(this.causes, miss.cause, miss.usd, 1, miss.tokens);
  }

  /** Alone, this adds output that an earlier copy of the row lacked. */
  addOutput(row: RequestRow, outputUsd: number, usd = outputUsd, requests = 0): void {
    addTo(this.kinds, 'output', outputUsd);
    addTo(this.models, row.model, usd, requests);
    addTo(this.days, dayOf(row.at), usd, requests);
    addTo(
      this.bands,
      BANDS_TOKENS.findLastIndex((from) => row.contextTokens >= from),
      usd,
      requests,
    );
  }

  addResults(usd: number, shares: readonly [tool: string, share: number][]): void {
    for (const [tool, part] of shares) addTo(this.tools, tool, usd * part);
    if (shares.length === 0) addTo(this.tools, UNKNOWN_TOOL, usd);
  }

  addBill(more: BillSums): void {
    for (const [kind, usd] of more.contextUsd.entries()) this.contextUsd[kind]! += usd;
    addAll(this.kinds, more.kinds);
    addAll(this.tools, more.tools);
    addAll(this.causes, more.causes);
    addAll(this.models, more.models);
    addAll(this.days, more.days);
    addAll(this.bands, more.bands);
  }

  usdOf(kind: SpendKind): number {
    if (kind === 'misses') return sumOf(this.causes.values(), ({ usd }) => usd);
    const held = this.contextUsd[CONTEXT_KINDS.findIndex((each) => each === kind)] ?? 0;
    return held + (this.kinds.get(kind)?.usd ?? 0);
  }

  breakdown(): Breakdown {
    addTo(this.causes, 'unknown', 0);
    const kinds = Object.entries(KIND_DESCRIPTIONS) as [SpendKind, string][];
    return {
      spendByKind: costliestFirst(
        kinds.map(([kind, description]) => ({ kind, usd: this.usdOf(kind), description })),
      ),
      resultsByTool: costliestFirst([...this.tools].map(([tool, { usd }]) => ({ tool, usd }))),
      missCauses: costliestFirst(
        [...this.causes].map(([cause, sum]) => ({ cause, ...sum, ...MISS_CAUSES[cause] })),
      ),
      spendByModel: costliestFirst(
        [...this.models].map(([model, { requests, usd }]) => ({ model, requests, usd })),
      ),
      spendByDay: [...this.days]
        .map(([day, { requests, usd }]) => ({ day, requests, usd }))
        .sort((a, b) => (a.day === null ? 1 : b.day === null || a.day < b.day ? -1 : 1)),
      spendByContext: BANDS_TOKENS.map((fromTokens, band) => {
        const { requests = 0, usd = 0 } = this.bands.get(band) ?? {};
        return { fromTokens, toTokens: BANDS_TOKENS[band + 1] ?? null, requests, usd };
      }),
    };
  }
}
