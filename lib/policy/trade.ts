// What a cut would cost and earn, as far as the past tells.

import { breakEven } from '../cost/arithmetic.ts';
import { LOOK_BACK } from '../cost/cache.ts';
import { hasThinking, type Result } from '../engine/conversation.ts';
import type { Edits, Trade } from './edits.ts';
import { beforeInput, withInput } from './layout.ts';

/** A cut of `resultTokens`, the first of them in `firstTurn`. `anchored` if a breakpoint stands just ahead of that. */
export function weigh(
  edits: Edits,
  firstTurn: number,
  resultTokens: number,
  cold: boolean,
  anchored = false,
): Trade {
  const { layout, turn, contextTokens } = edits;
  const facts = layout.turns[turn]!;
  const from = Math.max(firstTurn, facts.thinkingFrom);
  const goneSince = edits.thinkingTokens.total - edits.thinkingTokens.before(from);
  const thinkingSince = facts.thinkingBefore - layout.turns[from]!.thinkingBefore - goneSince;
  const thinkingTokens = facts.binds ? Math.max(0, thinkingSince) : 0;
  const D = resultTokens + thinkingTokens;

  // Without a breakpoint of our own, the head is read only if the last one can look back to its entry.
  const lastEntry = withInput(firstTurn - 1);
  const inReach =
    lastEntry >= 0 && layout.positions[withInput(turn)]! - layout.positions[lastEntry]! < LOOK_BACK;
  const head = anchored ? beforeInput(firstTurn) : inReach ? lastEntry : -1;
  const S = Math.max(D, edits.tokensIn(withInput(turn - 1)) - edits.tokensIn(head));
  return {
    S,
    D,
    thinkingTokens,
    contextTokens,
    cold,
    turns: breakEven(layout.cardAt(turn), S, D, cold).turns,
  };
}

/** The cuts that take every one of these results from some turn on, the latest start first. */
export function* cutsFromEachTurn(
  edits: Edits,
  results: readonly Result[],
  anchored: boolean,
): Generator<{ first: number; trade: Trade }> {
  let tokens = 0;
  for (let first = results.length - 1; first >= 0; first--) {
    const { turn } = results[first]!;
    tokens += edits.layout.netTokensOf(results[first]!);
    if (results[first - 1]?.turn !== turn)
      yield { first, trade: weigh(edits, turn, tokens, false, anchored) };
  }
}

/** While a tool call is open its response's thinking must be sent back, so nothing ahead of it may change. */
export function mustKeepThinking({ layout, turn }: Edits): boolean {
  const { turns } = layout.conversation;
  return layout.turns[turn]!.binds && turns[turn]!.results.length > 0 && hasThinking(turns[turn - 1]);
}
