// A thread's whole history, across its compactions.

import { ConversationBuilder } from './builder.ts';
import { openTurn, type Block, type Conversation } from './conversation.ts';

const isPrompt = ({ kind }: Block): boolean => kind === 'prompt';

/** This window and those before it, oldest first. */
export function windowsUpTo(last: Conversation): Conversation[] {
  const windows: Conversation[] = [];
  for (let window: Conversation | undefined = last; window; window = window.previous) windows.push(window);
  return windows.reverse();
}

/**
 * Every block of the thread once, as if nothing had ever left the context. Each summary stands where it was
 * made, and the turn that first sent it has the `compaction`.
 */
export function wholeTimeline(last: Conversation): Conversation {
  if (!last.previous) return last;
  const builder = new ConversationBuilder({ subagent: last.subagent, words: last.words });
  for (const { turns, compaction } of windowsUpTo(last)) {
    const isNew = (block: Block): boolean => !compaction?.kept.has(block);
    const open = openTurn(builder.conversation);
    open.compaction = compaction;
    if (compaction?.trigger === 'unknown') open.inputBeforeBreak = open.input.length;
    for (const turn of turns) {
      const input = turn.input.filter(isNew);
      const reply = turn.reply.filter(isNew);
      // A prompt that was kept is not said again, whatever new text stands beside it.
      const repeatsPrompt = turn.input.some(isPrompt) && !input.some(isPrompt);
      builder.addInput(input, turn.prompted && input.length > 0 && !repeatsPrompt);
      if (turn.cleared) openTurn(builder.conversation).cleared = turn.cleared;
      if (reply.length > 0 || turn.request) builder.addReply(reply, turn);
    }
  }
  const { model, sentAt, previousAt } = openTurn(last);
  Object.assign(openTurn(builder.conversation), { model, sentAt, previousAt });
  return builder.conversation;
}
