// The window through which a policy sees an edited context: the past, and nothing else.

import { ensure } from '../base/lists.ts';
import type { CachePrices } from '../cost/arithmetic.ts';
import { hasThinking, type Result } from '../engine/conversation.ts';
import type { Cut, Selection } from '../engine/planner.ts';
import type { CacheState, Eligible, Known, ResultTest, Trade } from '../policy/known.ts';
import type { EditedContext } from './edited.ts';
import { netTokens, type Measured } from './measure.ts';
import { Pool } from './pool.ts';
import type { Terms } from './terms.ts';
import { weigh } from './trade.ts';

const anyResult: ResultTest = () => true;

/** It follows the context from one request to the next. */
export const knownOf = (context: EditedContext): Known => new View(context);

class View implements Known {
  private readonly context: EditedContext;
  private readonly measured: Measured;
  private readonly pools = new Map<ResultTest, Map<Selection, Pool>>();

  constructor(context: EditedContext) {
    this.context = context;
    this.measured = context.measured;
  }

  private get terms(): Terms {
    return this.measured.terms[this.turn]!;
  }

  get turn(): number {
    return this.context.turn;
  }

  get prices(): CachePrices {
    return this.terms;
  }

  get bindsThinking(): boolean {
    return this.terms.bindsThinking;
  }

  get atPrompt(): boolean {
    return this.terms.atPrompt;
  }

  get cacheExpired(): boolean {
    return this.terms.cacheExpired;
  }

  get modelChanged(): boolean {
    return this.terms.modelChanged;
  }

  get mustKeepThinking(): boolean {
    const { turns } = this.measured.conversation;
    return this.bindsThinking && turns[this.turn]!.results.length > 0 && hasThinking(turns[this.turn - 1]);
  }

  get contextTokens(): number {
    return this.context.contextTokens;
  }

  get inputTokens(): number {
    return this.measured.estimates[this.turn]!.inputTokens;
  }

  get bytesPerToken(): number {
    return this.terms.recordedModel.bytesPerToken;
  }

  get replies(): Known['replies'] {
    const { repliesBefore, thinkingRepliesBefore } = this.measured.estimates[this.turn]!;
    return { count: repliesBefore, withThinking: thinkingRepliesBefore };
  }

  get spareBreakpoint(): number {
    return this.context.lastRequest.spareBreakpoint;
  }

  arrivals(selection: Selection): readonly Result[] {
    const { results } = this.measured.conversation.turns[this.turn]!;
    const marked = this.measured.planner().markedOnArrival(selection);
    return results.filter((result) => marked[result.index] && !this.context.isCut(result));
  }

  eligible(selection: Selection, test = anyResult): Eligible {
    const pools = ensure(this.pools, test, () => new Map<Selection, Pool>());
    return ensure(pools, selection, () => {
      const candidates = this.measured.planner().candidates(selection);
      return new Pool(this.context, candidates, (result) => test(this, result));
    }).advance();
  }

  cutOf(result: Result, selection: Selection): Cut {
    return { result, rule: this.measured.planner().ruleFor(result, selection, this.turn)!.id };
  }

  netTokensOf(result: Result): number {
    return netTokens(this.measured, result, this.turn);
  }

  noveltyOf({ index }: Result): { names: number; lines: number } {
    const { newNames, newLines } = this.measured.wordUses();
    return { names: newNames[index]!, lines: newLines[index]! };
  }

  thinkingBefore({ turn }: Result): number {
    return this.measured.estimates[turn]!.thinkingBefore;
  }

  weigh(firstTurn: number, resultTokens: number, cache: CacheState): Trade {
    return weigh(this.context, firstTurn, resultTokens, cache);
  }
}
