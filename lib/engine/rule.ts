import { NEVER, type Result } from './conversation.ts';

export interface RuleOptions {
  /** How many requests old a result must be for M1. */
  age: number;
}

export interface Rule {
  id: string;
  /** Works on the command line, as the id does. */
  name: string;
  /** One sentence for users. */
  description: string;
  /** Whether its marks depend on `age`. */
  takesAge?: true;
  /**
   * For each result, the first turn at which the rule marks it, or NEVER. A mark rests only on results up to
   * that turn, so one pass serves every point of a replay without showing it the future.
   */
  marks(results: readonly Result[], options: RuleOptions): number[];
}

/** Marks for a rule that judges each result by itself. */
export const onArrival =
  (matches: (result: Result) => boolean): Rule['marks'] =>
  (results) =>
    results.map((result) => (matches(result) ? result.turn : NEVER));

/** Marks for a rule that waits for the next result with the same key. '' is no key. */
export const onceFollowedBy =
  (earlierKey: (result: Result) => string, laterKey: (result: Result) => string): Rule['marks'] =>
  (results) => {
    const marks = results.map(() => NEVER);
    const nextTurn = new Map<string, number>();
    for (let index = results.length - 1; index >= 0; index--) {
      const result = results[index]!;
      marks[index] = nextTurn.get(earlierKey(result)) ?? NEVER;
      const key = laterKey(result);
      if (key) nextTurn.set(key, result.turn);
    }
    return marks;
  };
