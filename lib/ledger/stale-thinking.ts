// Which thinking the API would no longer take. A block is signed over all the text before it, and over the thinking
// that came last before it, so what is kept has to be one unbroken run.

import { hasThinking, NEVER, type Conversation } from '../engine/conversation.ts';
import { isThinkingRemoval, type Removal } from './claims.ts';
import type { Sent } from './sent.ts';

const earliestTurn = (removals: Iterable<Removal>): number =>
  [...removals].reduce((first, { turn }) => Math.min(first, turn), NEVER);

/** The turns whose thinking cannot stay in the conversation as its last request held it. */
export function staleThinkingTurns({ turns }: Conversation, sent: readonly Sent[]): number[] {
  const inForce = new Set<Removal>();
  const stale: number[] = [];
  /** The run of thinking that still stands on the text that it saw, and whether later thinking can follow it. */
  const run: number[] = [];
  let broken = false;
  const spoilFrom = (turn: number): void => {
    for (; (run.at(-1) ?? -1) >= turn; broken = true) stale.push(run.pop()!);
  };

  for (const [turn, { begun, ended, filtered, certain }] of sent.entries()) {
    const before = sent[turn - 1] ?? { filtered, certain };
    const sameWay = certain && before.certain && filtered === before.filtered;
    for (const removal of begun) inForce.add(removal);
    // Thinking that a cut took is simply absent, and what was thought afterwards follows on from the rest.
    if (filtered && certain && (sameWay || inForce.size === begun.length)) {
      const taken = new Set(begun.filter(isThinkingRemoval).map((removal) => removal.turn));
      while (taken.has(run.at(-1) ?? -1)) stale.push(run.pop()!);
    }
    // Whatever may differ between this request and the one before it.
    const changed = sameWay
      ? filtered
        ? [...begun, ...ended]
        : []
      : [...inForce].filter(
          ({ from, until }) =>
            (from < turn && (before.filtered || !before.certain)) || (until > turn && (filtered || !certain)),
        );
    spoilFrom(earliestTurn(changed));
    // Thinking that comes and goes with the filter may have stood between the run and what is thought next.
    broken ||= changed.some((removal) => isThinkingRemoval(removal) && (removal.from < turn || !certain));
    for (const removal of ended) inForce.delete(removal);

    if (!hasThinking(turns[turn])) continue;
    if (!certain) {
      stale.push(turn);
      broken = true;
      continue;
    }
    if (broken) spoilFrom(0);
    broken = false;
    run.push(turn);
  }
  return stale;
}
