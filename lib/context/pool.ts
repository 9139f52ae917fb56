import { NEVER, type Result } from '../engine/conversation.ts';
import type { Candidate } from '../engine/planner.ts';
import type { Eligible } from '../policy/known.ts';
import type { EditedContext } from './edited.ts';
import { netTokens } from './measure.ts';

/** The results that may be cut from the request in hand. Kept up to date in constant time a turn. */
export class Pool implements Eligible {
  tokens = 0;
  firstTurn = NEVER;
  private ready: Candidate[] = [];
  private readonly context: EditedContext;
  private readonly candidates: readonly Candidate[];
  private readonly accepts: (result: Result) => boolean;
  private next = 0;
  private rewritesSeen = 0;
  private firstExpiry = NEVER;

  constructor(
    context: EditedContext,
    candidates: readonly Candidate[],
    accepts: (result: Result) => boolean,
  ) {
    this.context = context;
    this.candidates = candidates;
    this.accepts = accepts;
  }

  advance(): this {
    const { turn, rewrites } = this.context;
    if (this.firstExpiry <= turn || this.rewritesSeen !== rewrites) this.refill();
    while ((this.candidates[this.next]?.from ?? NEVER) <= turn) this.admit(this.candidates[this.next++]!);
    return this;
  }

  results(limit = Infinity): Result[] {
    return this.ready
      .slice(-limit)
      .map(({ result }) => result)
      .sort((a, b) => a.index - b.index);
  }

  private refill(): void {
    const before = this.ready;
    this.rewritesSeen = this.context.rewrites;
    this.ready = [];
    this.tokens = 0;
    this.firstTurn = this.firstExpiry = NEVER;
    for (const candidate of before) this.admit(candidate);
  }

  private admit(candidate: Candidate): void {
    const { result, until } = candidate;
    const { context } = this;
    if (until <= context.turn || context.isCut(result) || !this.accepts(result)) return;
    this.ready.push(candidate);
    this.tokens += netTokens(context.measured, result, context.turn);
    this.firstTurn = Math.min(this.firstTurn, result.turn);
    this.firstExpiry = Math.min(this.firstExpiry, until);
  }
}
