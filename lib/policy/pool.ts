import { NEVER, type Result } from '../engine/conversation.ts';
import type { Candidate, Cut, Selection } from '../engine/planner.ts';
import type { Edits } from './edits.ts';

/** The results that may be cut on the turn in hand. Kept up to date in constant time a turn. */
export class Pool {
  ready: Candidate[] = [];
  /** What cutting them all would remove, net of pointers. */
  tokens = 0;
  firstTurn = NEVER;
  private readonly edits: Edits;
  private readonly selection: Selection;
  private readonly candidates: readonly Candidate[];
  private readonly accepts: (result: Result) => boolean;
  private next = 0;
  private cutsSeen = 0;
  private firstExpiry = NEVER;

  constructor(edits: Edits, selection: Selection, accepts: (result: Result) => boolean = () => true) {
    this.edits = edits;
    this.accepts = accepts;
    this.selection = selection;
    this.candidates = edits.layout.planner.candidates(selection);
  }

  advance(): this {
    const { turn } = this.edits;
    if (this.firstExpiry <= turn || this.cutsSeen !== this.edits.cuts) this.refill();
    while ((this.candidates[this.next]?.from ?? NEVER) <= turn) this.admit(this.candidates[this.next++]!);
    return this;
  }

  get results(): Result[] {
    return this.ready.map(({ result }) => result).sort((a, b) => a.index - b.index);
  }

  private cutOf(result: Result): Cut {
    return { result, rule: this.edits.layout.planner.ruleFor(result, this.selection, this.edits.turn)!.id };
  }

  cut(results: readonly Result[] = this.results): void {
    this.edits.cut(results.map((result) => this.cutOf(result)));
    this.refill();
  }

  private refill(): void {
    const before = this.ready;
    this.cutsSeen = this.edits.cuts;
    this.ready = [];
    this.tokens = 0;
    this.firstTurn = this.firstExpiry = NEVER;
    for (const candidate of before) this.admit(candidate);
  }

  private admit(candidate: Candidate): void {
    const { result, until } = candidate;
    if (until <= this.edits.turn || this.edits.isRemoved(result) || !this.accepts(result)) return;
    this.ready.push(candidate);
    this.tokens += this.edits.layout.netTokensOf(result);
    this.firstTurn = Math.min(this.firstTurn, result.turn);
    this.firstExpiry = Math.min(this.firstExpiry, until);
  }
}
