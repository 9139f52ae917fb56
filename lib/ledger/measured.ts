// Each request of a conversation, with its recorded size beside the size that its transcript would have.

import { sumOf } from '../base/lists.ts';
import type { Model, Models } from '../cost/models.ts';
import type { Block, Conversation, Request } from '../engine/conversation.ts';
import { blockTokens } from '../engine/tokens.ts';

export interface Measured {
  request: Request;
  model: Model;
  /** The transcript's messages up to this request, with nothing cut. In bytes, as models count tokens differently. */
  transcriptBytes: number;
  /** Whether the user spoke, so could have quit and resumed here. */
  resumable: boolean;
}

/** By the line of the reply. All the windows of one thread share a map. */
const measuredReplies = new WeakMap<Conversation, Map<number, Measured>>();

export const sizeInBytes = (blocks: readonly Block[], model: Model): number =>
  sumOf(blocks, (block) => blockTokens(block, model)) * model.bytesPerToken;

function measure(
  conversation: Conversation,
  models: Models,
  byReply: Map<number, Measured>,
): (Measured | undefined)[] {
  measuredReplies.set(conversation, byReply);
  let bytes = 0;
  return conversation.turns.map(({ input, reply, request, prompted, model: id }) => {
    const model = models.get(id);
    const transcriptBytes = bytes + sizeInBytes(input, model);
    bytes = transcriptBytes + sizeInBytes(reply, model);
    const line = reply.at(-1)?.origin ?? -1;
    if (!request) return byReply.get(line);
    const measured = { request, model, transcriptBytes, resumable: prompted };
    if (reply.length > 0) byReply.set(line, measured);
    return measured;
  });
}

/** One for each turn. A turn carried over from an earlier window has the request that it had there. */
export function measuredTurns(conversation: Conversation, models: Models): (Measured | undefined)[] {
  const unmeasured: Conversation[] = [];
  let earlier = conversation.previous;
  for (; earlier && !measuredReplies.has(earlier); earlier = earlier.previous) unmeasured.push(earlier);
  const byReply = (earlier && measuredReplies.get(earlier)) ?? new Map<number, Measured>();
  for (const window of unmeasured.reverse()) measure(window, models, byReply);
  return measure(conversation, models, byReply);
}
