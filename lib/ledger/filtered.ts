// The client's transcript holds every result whole, even where the model saw the filter's pointer.

import { hasThinking, type Conversation, type Output, type Thinking } from '../engine/conversation.ts';
import { pointerText, type Pointer } from '../engine/pointer.ts';
import { pointerOf, type Entry } from './entry.ts';
import type { Ledger } from './ledger.ts';

export interface Filtered {
  pointers: Map<Output, Pointer>;
  thinking: Thinking[];
}

/** Whether a decision makes this turn's result a pointer. Thinking that saw the original overrules a drop. */
export const isPointerNow = (entry: Entry, { turns }: Conversation, turn: number): boolean =>
  entry.event === 'cut' || (entry.event === 'drop' && !(entry.bound && hasThinking(turns[turn])));

/**
 * Changes a recorded conversation into what the model saw through the filter, and returns the changes.
 * `session` tells a main conversation from its copies, which share its call ids.
 */
export function applyLedger(conversation: Conversation, { decisions }: Ledger, session: string): Filtered {
  const filtered: Filtered = { pointers: new Map(), thinking: [] };
  if (decisions.isEmpty) return filtered;
  const identity = !conversation.subagent && decisions.standingOf({ session }) ? { session } : undefined;
  for (const result of conversation.results) {
    const entry = decisions.on(result, identity);
    if (!entry || !isPointerNow(entry, conversation, result.turn)) continue;
    const pointer = pointerOf(entry);
    filtered.pointers.set(result.output, pointer);
    Object.assign(result.output, { form: 'pointer', bytes: pointerText(pointer).length, words: -1 });
  }
  for (const turn of conversation.turns) {
    const taken = turn.reply.filter(
      (block): block is Thinking => block.kind === 'thinking' && decisions.tookThinking(block.id, identity),
    );
    if (taken.length === 0) continue;
    filtered.thinking.push(...taken);
    turn.reply = turn.reply.filter((block) => block.kind !== 'thinking' || !taken.includes(block));
  }
  return filtered;
}
