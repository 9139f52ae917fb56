// A session's context and cost, request by request.

import type { MissCause, Shrink } from './misses.ts';
import type { RequestRow, Spend } from './rows.ts';

export interface Curve {
  /**
   * `turn` counts the requests of the main conversation from 1. `totalUsd` is all that the session had cost by
   * then, subagents included, so the last is its bill. A long session keeps each stretch's highest and lowest point.
   */
  points: { turn: number; at: string | null; contextTokens: number; totalUsd: number }[];
  /** In order. A long session keeps its costliest. `usd` is the cost of the miss, if there was one. */
  marks: {
    turn: number;
    contextTokens: number;
    kind: Shrink | 'miss';
    cause: MissCause | null;
    usd: number;
  }[];
}

const MAX_POINTS = 240;
const MAX_MARKS = 40;

export const isoTime = (at: number): string | null => (Number.isNaN(at) ? null : new Date(at).toISOString());

/** What is left of a trace when it is stored. */
export type TraceLists = Pick<Trace, 'contextTokens' | 'usd' | 'events' | 'at' | 'aside'>;

/** Keeps a few numbers for each request, since any session may turn out to be among the costliest. */
export class Trace {
  readonly contextTokens: number[] = [];
  readonly usd: number[] = [];
  readonly events: (Pick<Spend, 'after' | 'miss'> & { turn: number })[] = [];
  readonly at: number[] = [];
  /** What was spent beside the main conversation: by subagents, and on abandoned branches. */
  readonly aside: { at: number[]; usd: number[] } = { at: [], usd: [] };

  add(row: RequestRow, isMain: boolean): void {
    const { at, amounts, spend } = row;
    if (!isMain || !spend) return this.addAside(at, amounts.usd);
    this.at.push(at);
    this.usd.push(amounts.usd);
    const turn = this.contextTokens.push(row.contextTokens);
    if (spend.after ?? spend.miss) this.events.push({ turn, after: spend.after, miss: spend.miss });
  }

  addAside(at: number, usd: number): void {
    this.aside.at.push(at || 0);
    this.aside.usd.push(usd);
  }

  addTrace(more: TraceLists): void {
    for (const event of more.events) this.events.push({ ...event, turn: this.at.length + event.turn });
    for (const name of ['contextTokens', 'usd', 'at'] as const)
      for (const value of more[name]) this[name].push(value);
    for (const [index, at] of more.aside.at.entries()) this.addAside(at, more.aside.usd[index]!);
  }

  curve(): Curve {
    const { at, contextTokens } = this;
    const totals = this.runningTotals();
    const marks = this.events.map(({ turn, after, miss }): Curve['marks'][number] => ({
      turn,
      contextTokens: contextTokens[turn - 1]!,
      kind: after ?? 'miss',
      cause: miss?.cause ?? null,
      usd: miss?.usd ?? 0,
    }));
    return {
      points: this.shownIndexes().map((index) => ({
        turn: index + 1,
        at: isoTime(at[index]!),
        contextTokens: contextTokens[index]!,
        totalUsd: totals[index]!,
      })),
      marks: marks
        .sort((a, b) => Number(a.kind === 'miss') - Number(b.kind === 'miss') || b.usd - a.usd)
        .slice(0, MAX_MARKS)
        .sort((a, b) => a.turn - b.turn),
    };
  }

  private runningTotals(): number[] {
    const { aside } = this;
    const waiting = [...aside.at.keys()].sort((a, b) => aside.at[b]! - aside.at[a]!);
    let total = 0;
    return this.usd.map((usd, index) => {
      const until = index === this.usd.length - 1 ? Infinity : this.at[index]!;
      while (waiting.length > 0 && aside.at[waiting.at(-1)!]! <= until) total += aside.usd[waiting.pop()!]!;
      return (total += usd);
    });
  }

  private shownIndexes(): number[] {
    const tokens = this.contextTokens;
    if (tokens.length <= MAX_POINTS) return [...tokens.keys()];
    const shown = new Set([0, tokens.length - 1]);
    const step = Math.ceil(tokens.length / (MAX_POINTS / 2 - 1));
    for (let from = 0; from < tokens.length; from += step) {
      let [low, high] = [from, from];
      for (let index = from; index < Math.min(from + step, tokens.length); index++) {
        if (tokens[index]! < tokens[low]!) low = index;
        if (tokens[index]! >= tokens[high]!) high = index;
      }
      shown.add(low).add(high);
    }
    return [...shown].sort((a, b) => a - b);
  }
}
