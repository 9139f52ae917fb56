// A conversation as a policy's edits have left it. `apply` is the one place where edits take effect.

import { RunningSums } from '../base/running-sums.ts';
import { hasThinking, NEVER, type Block, type Result } from '../engine/conversation.ts';
import type { Cut } from '../engine/planner.ts';
import { STUB_NOTE_BYTES } from '../engine/pointer.ts';
import type { Edits } from '../policy/policy.ts';
import { netTokens, type Measured } from './measure.ts';

const NONE: readonly never[] = [];

/** Edits that were made before this context was built: in an earlier window, or by the proxy's earlier requests. */
export interface EarlierEdits {
  cuts?: readonly Cut[];
  /** The turns whose thinking was dropped. */
  thinkingDropped?: readonly number[];
  /** The last request's deferred results that are not settled yet, and where its spare breakpoint stood. */
  deferred?: readonly Cut[];
  spareBreakpoint?: number;
}

/** What sets one request apart, beyond its pointers. */
interface RequestShape {
  /** Sent whole this once, after the last breakpoint. */
  deferred: readonly Cut[];
  /** The turn whose input the spare breakpoint stands just ahead of, or NEVER. */
  spareBreakpoint: number;
  /** The earliest turn whose cached input it changes, or NEVER. */
  firstCutTurn: number;
}

const PLAIN: RequestShape = { deferred: NONE, spareBreakpoint: NEVER, firstCutTurn: NEVER };

export class EditedContext {
  readonly measured: Measured;
  /** For each result, the first turn at which it is a pointer. */
  readonly cutAt: Float64Array;
  private readonly allCuts: Cut[] = [];
  private readonly dropped = new Set<number>();
  private readonly resultSums: RunningSums;
  private readonly thinkingSums: RunningSums;
  private resultOf: Map<Block, Result> | undefined;
  private current = 0;
  private shape: RequestShape;
  private lastShape = PLAIN;
  private rewriteCount = 0;

  constructor(measured: Measured, earlier: EarlierEdits = {}) {
    const { turns, results } = measured.conversation;
    const { cuts = NONE, thinkingDropped = NONE, deferred = NONE, spareBreakpoint = NEVER } = earlier;
    this.measured = measured;
    this.cutAt = new Float64Array(results.length).fill(NEVER);
    this.resultSums = new RunningSums(turns.length);
    this.thinkingSums = new RunningSums(turns.length);
    this.shape = { deferred, spareBreakpoint, firstCutTurn: NEVER };
    for (const cut of cuts) this.replace(cut);
    for (const turn of thinkingDropped) this.dropThinking(turn);
  }

  /** The turn whose request is in hand. */
  get turn(): number {
    return this.current;
  }

  get request(): Readonly<RequestShape> {
    return this.shape;
  }

  get lastRequest(): Readonly<RequestShape> {
    return this.lastShape;
  }

  get cuts(): readonly Cut[] {
    return this.allCuts;
  }

  /** The turns whose reply has lost its thinking. */
  get thinkingDropped(): ReadonlySet<number> {
    return this.dropped;
  }

  /** How many times cached results have been cut. */
  get rewrites(): number {
    return this.rewriteCount;
  }

  /** Moves on to a request. The last one's deferred results are cut, unless thinking is signed over them. */
  begin(turn: number): this {
    const { conversation, terms } = this.measured;
    this.current = turn;
    this.lastShape = this.shape;
    this.shape = PLAIN;
    const { deferred } = this.lastShape;
    if (deferred.length > 0 && !(terms[turn]!.bindsThinking && hasThinking(conversation.turns[turn - 1])))
      for (const cut of deferred) if (!this.isCut(cut.result)) this.replace(cut);
    return this;
  }

  /** Applies a policy's edits to the request in hand. */
  apply({ defer = NONE, cut = NONE, spareBreakpoint = NEVER }: Edits): this {
    const { turn } = this;
    let firstCutTurn = NEVER;
    for (const each of cut) {
      this.replace(each);
      firstCutTurn = Math.min(firstCutTurn, each.result.turn);
    }
    if (cut.length > 0) this.rewriteCount++;
    if (cut.length > 0 && this.measured.terms[turn]!.bindsThinking) {
      const { thinkingFrom } = this.measured.estimates[turn]!;
      for (let bound = Math.max(firstCutTurn, thinkingFrom); bound < turn; bound++) this.dropThinking(bound);
    }
    if (defer.length + cut.length > 0 || spareBreakpoint !== NEVER)
      this.shape = { deferred: defer, spareBreakpoint, firstCutTurn };
    this.countStubNotes();
    return this;
  }

  isCut(result: Result): boolean {
    return this.cutAt[result.index] !== NEVER;
  }

  /** The cut results that a "file unchanged" stub may refer to: each gets a note. */
  cutReferents(stub: Result): Result[] {
    const referents = this.measured.planner().referents.get(stub);
    return referents?.filter((result) => this.isCut(result)) ?? [];
  }

  /** All that has left the context, net of pointers. */
  get freedTokens(): number {
    return this.resultSums.total + this.thinkingSums.total;
  }

  /** The dropped thinking of the replies from this turn on. */
  droppedThinkingTokens(fromTurn = 0): number {
    return this.thinkingSums.total - this.thinkingSums.before(fromTurn);
  }

  /** The part of `freedTokens` that the client itself took out of the context just before the request in hand. */
  freedTokensCleared(): number {
    const { conversation, estimates } = this.measured;
    const { cleared } = conversation.turns[this.turn]!;
    if (!cleared) return 0;
    const results = (this.resultOf ??= new Map(
      conversation.results.map((result) => [result.output, result]),
    ));
    const thinkingFrom = (turn: number): number => this.droppedThinkingTokens(estimates[turn]?.thinkingFrom);
    let tokens = thinkingFrom(this.turn - 1) - thinkingFrom(this.turn);
    for (const block of cleared) {
      const result = results.get(block);
      if (result && this.isCut(result)) tokens += netTokens(this.measured, result);
    }
    return tokens;
  }

  freedFrom(prefix: number): number {
    const thinking = this.thinkingSums.total === 0 ? 0 : this.thinkingSums.before(prefix >> 1);
    return this.resultSums.before((prefix + 1) >> 1) + thinking;
  }

  /** The size of an earlier prefix as it now stands. Prefix -1 is the system prompt. */
  tokensIn(prefix: number): number {
    const { systemTokens, tokens } = this.measured.sizes;
    return prefix < 0 ? systemTokens : tokens[prefix]! - this.freedFrom(prefix);
  }

  /** The expected size of the request in hand as it now stands. */
  get contextTokens(): number {
    return this.measured.sizes.expectedTokens[this.turn]! - this.freedTokens;
  }

  private replace(cut: Cut): void {
    this.cutAt[cut.result.index] = this.turn;
    this.allCuts.push(cut);
    this.resultSums.add(cut.result.turn, netTokens(this.measured, cut.result));
  }

  private dropThinking(turn: number): void {
    if (this.dropped.has(turn) || !hasThinking(this.measured.conversation.turns[turn])) return;
    this.dropped.add(turn);
    this.thinkingSums.add(turn, this.measured.estimates[turn]!.thinkingTokens);
  }

  private countStubNotes(): void {
    const { conversation, terms } = this.measured;
    for (const result of conversation.turns[this.turn]!.results) {
      if (result.output.form !== 'stub') continue;
      const bytes = this.cutReferents(result).length * STUB_NOTE_BYTES;
      this.resultSums.add(this.turn, -bytes / terms[this.turn]!.recordedModel.bytesPerToken);
    }
  }
}
