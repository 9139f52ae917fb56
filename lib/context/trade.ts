// What a cut would cost and earn, as far as the past tells.

import { breakEven } from '../cost/arithmetic.ts';
import { LOOK_BACK } from '../cost/cache.ts';
import type { CacheState, Trade } from '../policy/known.ts';
import type { EditedContext } from './edited.ts';
import { beforeInput, withInput } from './prefixes.ts';

function boundThinkingTokens(context: EditedContext, firstTurn: number): number {
  const { terms, estimates } = context.measured;
  if (!terms[context.turn]!.bindsThinking) return 0;
  const { thinkingBefore, thinkingFrom } = estimates[context.turn]!;
  const from = Math.max(firstTurn, thinkingFrom);
  return Math.max(0, thinkingBefore - estimates[from]!.thinkingBefore - context.droppedThinkingTokens(from));
}

/** The longest prefix that is still read from the cache after the cut; -1 for only the system prompt. */
function survivingPrefix({ measured, turn }: EditedContext, firstTurn: number, cache: CacheState): number {
  // No further than the last request: what lies beyond it is sized by the bill of this one.
  if (cache === 'prepared') return Math.min(beforeInput(firstTurn), withInput(turn - 1));
  // Without a breakpoint of our own, an entry is read only if the last breakpoint can look back to it.
  const entry = withInput(firstTurn - 1);
  const positions = measured.positions();
  return entry >= 0 && positions[withInput(turn)]! - positions[entry]! < LOOK_BACK ? entry : -1;
}

export function weigh(
  context: EditedContext,
  firstTurn: number,
  resultTokens: number,
  cache: CacheState,
): Trade {
  const { measured, turn, contextTokens } = context;
  const cold = cache === 'cold';
  const thinkingTokens = boundThinkingTokens(context, firstTurn);
  const D = resultTokens + thinkingTokens;
  const survivor = survivingPrefix(context, firstTurn, cache);
  const S = Math.max(D, context.tokensIn(withInput(turn - 1)) - context.tokensIn(survivor));
  const breakEvenTurns = breakEven(measured.terms[turn]!, S, D, cold).turns;
  return { S, D, thinkingTokens, contextTokens, cold, breakEvenTurns };
}
