// What a policy has done to a conversation so far, and what it does on the turn in hand.

import { RunningSums } from '../base/running-sums.ts';
import { hasThinking, NEVER, type Result } from '../engine/conversation.ts';
import type { Cut } from '../engine/planner.ts';
import { STUB_NOTE_BYTES } from '../engine/pointer.ts';
import type { Layout } from './layout.ts';

/** What a cut would cost and earn. */
export interface Trade {
  /** The cached tokens that must be written again, D included. */
  S: number;
  /** The tokens removed, net of pointers, thinking included. */
  D: number;
  thinkingTokens: number;
  contextTokens: number;
  cold: boolean;
  /** T*. */
  turns: number;
}

const NONE: readonly never[] = [];

export class Edits {
  readonly layout: Layout;
  /** For each result, the first turn at which it is a pointer. */
  readonly removedAt: Float64Array;
  readonly removed: Cut[] = [];
  /** Turns whose reply has lost its thinking. */
  readonly thinkingGone = new Set<number>();
  readonly resultTokens: RunningSums;
  readonly thinkingTokens: RunningSums;
  /** How many times cached results have been cut. */
  cuts = 0;

  turn = 0;
  /** Sent whole this once, after the last breakpoint. */
  deferred: readonly Cut[] = NONE;
  /** Deferred on the turn before, and whether an earlier try of this request has decided their fate. */
  awaiting: readonly Cut[] = NONE;
  settled = false;
  /** The earliest turn whose cached input is edited now. */
  firstCutTurn = NEVER;
  /** The turn whose input the spare breakpoint stands just ahead of, and where it stood on the turn before. */
  anchor = NEVER;
  lastAnchor = NEVER;
  /** The cut that was weighed on this turn, made or not. */
  weighed: Trade | undefined;

  constructor(layout: Layout) {
    const { turns, results } = layout.conversation;
    this.layout = layout;
    this.removedAt = new Float64Array(results.length).fill(NEVER);
    this.resultTokens = new RunningSums(turns.length);
    this.thinkingTokens = new RunningSums(turns.length);
  }

  begin(turn: number): void {
    this.turn = turn;
    this.awaiting = this.deferred;
    this.deferred = NONE;
    this.firstCutTurn = NEVER;
    this.lastAnchor = this.anchor;
    this.anchor = NEVER;
    this.weighed = undefined;
  }

  isRemoved(result: Result): boolean {
    return this.removedAt[result.index] !== NEVER;
  }

  /** Replaces a result that is in no cached prefix, or that was replaced before. */
  drop(cut: Cut): void {
    this.removedAt[cut.result.index] = this.turn;
    this.removed.push(cut);
    this.resultTokens.add(cut.result.turn, this.layout.netTokensOf(cut.result));
  }

  /** Replaces cached results, and with them the thinking that was signed over them. */
  cut(cuts: readonly Cut[]): void {
    this.cuts++;
    for (const cut of cuts) {
      this.drop(cut);
      this.firstCutTurn = Math.min(this.firstCutTurn, cut.result.turn);
    }
    if (!this.layout.turns[this.turn]!.binds) return;
    const from = Math.max(this.firstCutTurn, this.layout.turns[this.turn]!.thinkingFrom);
    for (let turn = from; turn < this.turn; turn++) this.dropThinking(turn);
  }

  dropThinking(turn: number): void {
    if (this.thinkingGone.has(turn) || !hasThinking(this.layout.conversation.turns[turn])) return;
    this.thinkingGone.add(turn);
    this.thinkingTokens.add(turn, this.layout.turns[turn]!.thinkingTokens);
  }

  /** The removed results that a "file unchanged" stub may refer to: each gets a note. */
  missingReferents(stub: Result): Result[] {
    return this.layout.planner.referents.get(stub)?.filter((result) => this.isRemoved(result)) ?? [];
  }

  /** Counts the notes that this turn's stubs get. */
  addStubNotes(): void {
    const { conversation, turns } = this.layout;
    for (const result of conversation.turns[this.turn]!.results) {
      if (result.output.form !== 'stub') continue;
      const bytes = this.missingReferents(result).length * STUB_NOTE_BYTES;
      this.resultTokens.add(this.turn, -bytes / turns[this.turn]!.recorded.bytesPerToken);
    }
  }

  get removedTokens(): number {
    return this.resultTokens.total + this.thinkingTokens.total;
  }

  /** Tokens removed from one of the layout's prefixes. */
  removedFrom(prefix: number): number {
    const thinking = this.thinkingTokens.total === 0 ? 0 : this.thinkingTokens.before(prefix >> 1);
    return this.resultTokens.before((prefix + 1) >> 1) + thinking;
  }

  /** The size of an earlier prefix as it now stands. */
  tokensIn(prefix: number): number {
    return prefix < 0 ? this.layout.systemTokens : this.layout.tokens[prefix]! - this.removedFrom(prefix);
  }

  /** The size of the request in hand as it now stands. */
  get contextTokens(): number {
    return this.layout.turns[this.turn]!.expectedTokens - this.removedTokens;
  }
}
