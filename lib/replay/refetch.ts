import { usdPerToken, type Usage } from '../cost/usage.ts';
import type { Need } from '../engine/word-uses.ts';
import type { Simulation } from './simulate.ts';

/** The call that asks for a result again. */
const CALL_TOKENS = 80;

/**
 * What fetching a needed result again would cost: one more request, which reads the whole context, then the
 * call and the result written to the cache and carried to the end of the conversation.
 */
export function refetchUsd(
  { edits: { layout }, contextTokens }: Simulation,
  usage: Usage,
  need: Need,
): number {
  const { model, alpha, beta } = layout.turns[need.turn]!;
  if (!model.price) return 0;
  const context = contextTokens[need.turn]!;
  const tokens = layout.tokensOf(layout.conversation.results[need.result]!) + CALL_TOKENS;
  // Not this turn, and not the open one.
  const turnsLeft = layout.turns.length - need.turn - 2;
  const input = beta * context + (alpha + beta * turnsLeft) * tokens;
  return (
    input * usdPerToken(model.price, usage, 'input', context) +
    CALL_TOKENS * usdPerToken(model.price, usage, 'output', context)
  );
}
