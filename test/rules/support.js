// Calls to a conversation, through the same digester as a transcript or a request body.
import { ConversationBuilder } from '../../lib/engine/builder.ts';
import { NEVER } from '../../lib/engine/conversation.ts';
import { Digester } from '../../lib/engine/digest.ts';
import { filler } from '../support/scripts.js';

export const tool = (name, input = {}, result = filler(name)) => ({ name, input, result });
export const failed = (call) => ({ ...call, isError: true });

/** One request for each entry: a call, or a list of parallel calls. Entry n's results arrive at turn n + 1. */
export function conversationOf(entries) {
  const digester = new Digester();
  const builder = new ConversationBuilder({ subagent: false });
  builder.addInput(digester.blocks('Please look into it.', 0), true);
  for (const [turn, entry] of entries.entries()) {
    const calls = [entry].flat().map((call, index) => ({ ...call, id: `toolu_${turn}_${index}` }));
    const uses = calls.map(({ id, name, input }) => ({ type: 'tool_use', id, name, input }));
    const results = calls.map(({ id, result, isError }) => ({
      type: 'tool_result',
      tool_use_id: id,
      content: result,
      is_error: isError,
    }));
    builder.addReply(digester.blocks(uses, 0), {});
    builder.addInput(digester.blocks(results, 0), false);
  }
  return builder.conversation;
}

/** For each result, the turn at which the rule marks it, or null. */
export const marksOf = (rule, entries, age = 10) =>
  rule.marks(conversationOf(entries).results, { age }).map((turn) => (turn === NEVER ? null : turn));
