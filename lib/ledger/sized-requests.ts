// Each request of a conversation, with its recorded size beside the size that its transcript would have.

import { sumOf } from '../base/lists.ts';
import type { Model, Models } from '../cost/models.ts';
import type { Block, Conversation, Request } from '../engine/conversation.ts';
import { blockTokens } from '../engine/tokens.ts';

export interface SizedRequest {
  request: Request;
  model: Model;
  /** The transcript's messages up to this request, with nothing cut. In bytes, as models count tokens differently. */
  transcriptBytes: number;
  /** Whether the user spoke, so could have quit and resumed here. */
  resumable: boolean;
}

/** By the line of the reply. All the windows of one thread share a map. */
const sizedReplies = new WeakMap<Conversation, Map<number, SizedRequest>>();

export const sizeInBytes = (blocks: readonly Block[], model: Model): number =>
  sumOf(blocks, (block) => blockTokens(block, model)) * model.bytesPerToken;

function sizeWindow(
  conversation: Conversation,
  models: Models,
  byReply: Map<number, SizedRequest>,
): (SizedRequest | undefined)[] {
  sizedReplies.set(conversation, byReply);
  let bytes = 0;
  return conversation.turns.map(({ input, reply, request, prompted, model: id }) => {
    const model = models.get(id);
    const transcriptBytes = bytes + sizeInBytes(input, model);
    bytes = transcriptBytes + sizeInBytes(reply, model);
    const line = reply.at(-1)?.origin ?? -1;
    if (!request) return byReply.get(line);
    const sized = { request, model, transcriptBytes, resumable: prompted };
    if (reply.length > 0) byReply.set(line, sized);
    return sized;
  });
}

/** One for each turn. A turn carried over from an earlier window has the request that it had there. */
export function sizedRequests(conversation: Conversation, models: Models): (SizedRequest | undefined)[] {
  const unsized: Conversation[] = [];
  let earlier = conversation.previous;
  for (; earlier && !sizedReplies.has(earlier); earlier = earlier.previous) unsized.push(earlier);
  const byReply = (earlier && sizedReplies.get(earlier)) ?? new Map<number, SizedRequest>();
  for (const window of unsized.reverse()) sizeWindow(window, models, byReply);
  return sizeWindow(conversation, models, byReply);
}
