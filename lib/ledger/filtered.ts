// The client's transcript holds every result whole, even where the model saw the filter's pointer.

import type { Models } from '../cost/models.ts';
import type { Conversation, Output, Thinking, Turn } from '../engine/conversation.ts';
import { pointerText, type Pointer } from '../engine/pointer.ts';
import type { FilterActions } from './actions.ts';
import { claimsOn, isThinkingRemoval } from './claims.ts';
import { pointerOf } from './entry.ts';
import { whatWasSent } from './sent.ts';
import { staleThinkingTurns } from './stale-thinking.ts';

export interface Filtered {
  pointers: Map<Output, Pointer>;
  /** The thinking that the filter took with its cuts. */
  thinking: Thinking[];
  /** The turns whose thinking saw other text than now stands before it, or may have. It is still in their replies. */
  staleTurns: number[];
}

/** Takes the thinking out of a turn's reply, and returns it. */
export function dropThinkingOf(turn: Turn): Thinking[] {
  const taken = turn.reply.filter((block) => block.kind === 'thinking');
  turn.reply = turn.reply.filter((block) => block.kind !== 'thinking');
  return taken;
}

/**
 * Changes a recorded conversation into what its last request held, and returns the changes.
 * `session` tells a main conversation from its copies, which share its call ids.
 */
export function applyLedger(
  conversation: Conversation,
  ledger: FilterActions,
  session: string,
  models: Models,
): Filtered {
  const filtered: Filtered = { pointers: new Map(), thinking: [], staleTurns: [] };
  if (ledger.all.length === 0) return filtered;
  const claims = claimsOn(conversation, ledger, { models, session });
  const removals = claims.removals.filter((removal) => removal.result ?? isThinkingRemoval(removal));
  if (removals.length === 0) return filtered;
  const sent = whatWasSent({ ...claims, removals });
  filtered.staleTurns = staleThinkingTurns(conversation, sent);

  for (const { result, entry, turn: index, until } of sent.at(-1)!.filtered ? removals : []) {
    if (until < sent.length) continue;
    const turn = conversation.turns[index]!;
    if (!result) {
      filtered.thinking.push(...dropThinkingOf(turn));
      continue;
    }
    // Later windows share the block, and may have sent it whole.
    const whole = result.output;
    const pointer = pointerOf(entry);
    result.output = { ...whole, form: 'pointer', bytes: pointerText(pointer).length, words: -1 };
    turn.input = turn.input.map((block) => (block === whole ? result.output : block));
    filtered.pointers.set(result.output, pointer);
  }
  return filtered;
}
