// A Messages request as a conversation, and back to bytes.

import { isUtf8 } from 'node:buffer';
import { isDeepStrictEqual } from 'node:util';
import { isObject, listOf, objectOf, stringifyExact, stringOf, type Json } from '../base/json.ts';
import { sumOf } from '../base/lists.ts';
import { ConversationBuilder } from '../engine/builder.ts';
import { openTurn, type Conversation } from '../engine/conversation.ts';
import type { Message, MessageReader } from './messages.ts';

export interface Body {
  /** Everything but the messages. */
  json: Json;
  /** Copies to edit, down to the blocks inside a result. */
  messages: Json[];
  received: readonly Message[];
  model: string;
  conversation: Conversation;
  /** For each turn, the index of the first message of its input. */
  inputStarts: number[];
}

export const blocksIn = (message: Json): Json[] => listOf(message.content).filter(isObject);

function copyOf(holder: Json): Json {
  if (!Array.isArray(holder.content)) return { ...holder };
  return { ...holder, content: listOf(holder.content).map((item) => (isObject(item) ? copyOf(item) : item)) };
}

function systemBytes({ system, tools }: Json): number {
  const prompt =
    stringOf(system)?.length ??
    sumOf(listOf(system), (block) => stringOf(objectOf(block)?.text)?.length ?? 0);
  return prompt + JSON.stringify(tools ?? '').length;
}

/** Undefined for a body that we do not understand. */
export function readBody(bytes: Buffer, reader: MessageReader): Body | undefined {
  const split = isUtf8(bytes) ? reader.split(bytes) : undefined;
  const json = objectOf(split?.rest);
  const model = stringOf(json?.model);
  // In a thread the server holds the earlier messages, where no pointer can reach them.
  if (!split || !json || model === undefined || json.thread || listOf(json.messages).length > 0)
    return undefined;

  const { messages: received, words } = split;
  const isReply = (index: number): boolean => received[index]?.value.role === 'assistant';
  const builder = new ConversationBuilder({ subagent: false, words });
  const inputStarts = [0];
  for (let index = 0; index < received.length; index++) {
    const blocks = [...received[index]!.blocks];
    if (!isReply(index)) {
      builder.addInput(blocks, false);
      continue;
    }
    while (isReply(index + 1)) blocks.push(...received[++index]!.blocks);
    builder.addReply(blocks, { model });
    inputStarts.push(index + 1);
  }
  const { conversation } = builder;
  openTurn(conversation).model = model;
  conversation.systemBytes = systemBytes(json);
  return {
    json,
    messages: received.map(({ value }) => copyOf(value)),
    received,
    model,
    conversation,
    inputStarts,
  };
}

/** A message that was not edited goes out as the very bytes that came in. */
export function writeBody({ json, messages, received }: Body, omitted: ReadonlySet<Json>): Buffer {
  const comma = Buffer.from(',');
  const items = messages.flatMap((message, index) => {
    if (omitted.has(message)) return [];
    const { value, bytes } = received[index]!;
    return [comma, isDeepStrictEqual(message, value) ? bytes : Buffer.from(stringifyExact(message))];
  });
  const members = Object.entries(json).flatMap(([key, value]) =>
    key === 'messages'
      ? [comma, Buffer.from('"messages":['), ...items.slice(1), Buffer.from(']')]
      : [comma, Buffer.from(`${JSON.stringify(key)}:${stringifyExact(value)}`)],
  );
  return Buffer.concat([Buffer.from('{'), ...members.slice(1), Buffer.from('}')]);
}
