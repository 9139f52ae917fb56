// A Messages request as a conversation.

import { isUtf8 } from 'node:buffer';
import { isObject, listOf, objectOf, parseExact, stringOf, type Json } from '../base/json.ts';
import { sumOf } from '../base/lists.ts';
import { ConversationBuilder } from '../engine/builder.ts';
import { openTurn, type Conversation } from '../engine/conversation.ts';
import { Digester } from '../engine/digest.ts';
import type { Words } from '../engine/words.ts';

export interface Body {
  json: Json;
  messages: Json[];
  model: string;
  conversation: Conversation;
  /** For each turn, the index of the first message of its input. */
  inputStarts: number[];
}

export const blocksIn = (message: Json): Json[] => listOf(message.content).filter(isObject);

function systemBytes({ system, tools }: Json): number {
  const prompt =
    stringOf(system)?.length ??
    sumOf(listOf(system), (block) => stringOf(objectOf(block)?.text)?.length ?? 0);
  return prompt + JSON.stringify(tools ?? '').length;
}

/** Undefined for a body that we do not understand. */
export function readBody(bytes: Buffer, words: Words | undefined): Body | undefined {
  if (!isUtf8(bytes)) return undefined;
  const json = objectOf(parseExact(bytes.toString()));
  const { messages, model } = json ?? {};
  // In a thread the server holds the earlier messages, where no pointer can reach them.
  if (!json || typeof model !== 'string' || !Array.isArray(messages) || json.thread) return undefined;
  if (!messages.every(isObject)) return undefined;

  const digester = new Digester(words);
  const builder = new ConversationBuilder({ subagent: false, words });
  const inputStarts = [0];
  for (let index = 0; index < messages.length; index++) {
    const blocks = digester.blocks(messages[index]!.content, index);
    if (messages[index]!.role !== 'assistant') {
      builder.addInput(blocks, false);
      continue;
    }
    while (messages[index + 1]?.role === 'assistant')
      blocks.push(...digester.blocks(messages[++index]!.content, index));
    builder.addReply(blocks, { model });
    inputStarts.push(index + 1);
  }
  const { conversation } = builder;
  openTurn(conversation).model = model;
  conversation.systemBytes = systemBytes(json);
  return { json, messages, model, conversation, inputStarts };
}
