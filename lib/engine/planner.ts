// Rules and guards to candidates: which results may go, from which turn, and by which rule.

import { ensure } from '../base/lists.ts';
import { clearedBlocks, NEVER, type Block, type Conversation, type Result } from './conversation.ts';
import { dependedOnFrom, leavesTail, permanentGuard, type Guard } from './guards.ts';
import type { Rule, RuleOptions } from './rule.ts';
import { stubReferents } from './stubs.ts';

export interface Selection extends RuleOptions {
  /** In order of credit. */
  rules: readonly Rule[];
  keepLast: number;
  minBytes: number;
}

/** A result that may be cut at any turn from `from` up to, but not at, `until`. */
export interface Candidate {
  result: Result;
  from: number;
  until: number;
}

export interface Cut {
  result: Result;
  rule: string;
}

/** Works each rule out once for a conversation, however many policies ask. */
export class Planner {
  readonly referents: Map<Result, Result[]>;
  /** Results that no rule may take, for a reason that the conversation does not show. Fill it before any planning. */
  readonly withheld: ReadonlySet<Result>;
  private readonly results: readonly Result[];
  private readonly shown: readonly Result[];
  private readonly clearedAt: Map<Block, number>;
  private readonly dependedOn: Map<Result, number>;
  private readonly marksByRule = new Map<Rule, Map<number, number[]>>();
  private readonly onArrival = new Map<Selection, Uint8Array>();
  private readonly bySelection = new Map<Selection, Candidate[]>();

  /** A result that the client had cleared by the turn `startsAt` counts as gone, and so supersedes nothing. */
  constructor(conversation: Conversation, startsAt = 0, withheld: readonly Result[] = []) {
    this.withheld = new Set(withheld);
    const { results } = conversation;
    this.results = results;
    this.clearedAt = clearedBlocks(conversation);
    this.shown = results.map((result) =>
      (this.clearedAt.get(result.output) ?? NEVER) <= startsAt
        ? { ...result, output: { ...result.output, form: 'offloaded' } }
        : result,
    );
    this.referents = stubReferents(results);
    this.dependedOn = dependedOnFrom(this.referents);
  }

  /** In the order in which they become eligible. */
  candidates(selection: Selection): readonly Candidate[] {
    return ensure(this.bySelection, selection, () => {
      const marks = selection.rules.map((rule) => this.marks(rule, selection));
      const candidates: Candidate[] = [];
      for (const result of this.results) {
        let marked = NEVER;
        for (const turns of marks) marked = Math.min(marked, turns[result.index]!);
        if (marked === NEVER || this.withheld.has(result) || permanentGuard(result, selection.minBytes))
          continue;
        const from = Math.max(marked, leavesTail(this.results, result, selection.keepLast));
        const until = this.untouchableFrom(result);
        if (from < until) candidates.push({ result, from, until });
      }
      return candidates.sort((a, b) => a.from - b.from);
    });
  }

  /** By result: whether it may be cut from the very turn that first sends it. */
  markedOnArrival(selection: Selection): Uint8Array {
    return ensure(this.onArrival, selection, () => {
      const marked = new Uint8Array(this.results.length);
      for (const { result, from } of this.candidates(selection))
        if (from === result.turn) marked[result.index] = 1;
      return marked;
    });
  }

  /** The first rule that marks the result by this turn. */
  ruleFor(result: Result, selection: Selection, turn: number): Rule | undefined {
    return selection.rules.find((rule) => this.marks(rule, selection)[result.index]! <= turn);
  }

  guardFor(result: Result, selection: Selection, turn: number): Guard | undefined {
    if (leavesTail(this.results, result, selection.keepLast) > turn) return 'G1';
    const dependedOn = this.untouchableFrom(result) <= turn;
    return permanentGuard(result, selection.minBytes) ?? (dependedOn ? 'G6' : undefined);
  }

  private untouchableFrom(result: Result): number {
    return Math.min(this.dependedOn.get(result) ?? NEVER, this.clearedAt.get(result.output) ?? NEVER);
  }

  private marks(rule: Rule, options: RuleOptions): number[] {
    const byAge = ensure(this.marksByRule, rule, () => new Map<number, number[]>());
    return ensure(byAge, rule.takesAge ? options.age : 0, () => rule.marks(this.shown, options));
  }
}
