// Splits a request into its messages. A request mostly repeats the last one, so only what is new is parsed.

import { hash } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { isObject, parseExact, type Json } from '../base/json.ts';
import type { Block } from '../engine/conversation.ts';
import { Digester } from '../engine/digest.ts';
import { Words } from '../engine/words.ts';
import { endOfValue, hasMore, startOfList } from './spans.ts';

/** `value` and `blocks` are shared with later requests: never change them. */
export interface Message {
  bytes: Buffer;
  value: Json;
  blocks: readonly Block[];
}

export interface Split {
  /** The request with an empty list of messages. */
  rest: unknown;
  messages: Message[];
  words: Words | undefined;
}

/** A conversation's last request. */
interface Known {
  messages: Message[];
  digester: Digester;
  /** All that was parsed for it so far: a bound on what it keeps alive. */
  parsedBytes: number;
}

const MAX_CONVERSATIONS = 16;
const MAX_PARSED_BYTES = 16 * 2 ** 20;

export class MessageReader {
  private readonly withWords: boolean;
  /** By first message. */
  private readonly known = new LRUCache<string, Known>({
    max: MAX_CONVERSATIONS,
    maxSize: MAX_PARSED_BYTES,
    sizeCalculation: ({ parsedBytes }) => parsedBytes,
  });

  constructor(withWords: boolean) {
    this.withWords = withWords;
  }

  /** Undefined unless `bytes` holds a list of messages. */
  split(bytes: Buffer): Split | undefined {
    const start = startOfList(bytes, 'messages');
    if (start === undefined) return undefined;
    const key = hash('sha256', bytes.subarray(start, endOfValue(bytes, start)));
    const known = this.known.get(key);
    this.known.delete(key);
    const digester = known?.digester ?? new Digester(this.withWords ? new Words() : undefined);
    let parsedBytes = known?.parsedBytes ?? 0;

    const messages: Message[] = [];
    let end = start - 1;
    do {
      const at = end + 1;
      const old = known?.messages[messages.length];
      const same = old && bytes.subarray(at, at + old.bytes.length);
      if (same?.equals(old!.bytes)) {
        messages.push({ ...old!, bytes: same });
        end = at + same.length;
        continue;
      }
      end = endOfValue(bytes, at);
      const value = end > at && parseExact(bytes.toString('utf8', at, end));
      if (!isObject(value)) return undefined;
      messages.push({
        bytes: bytes.subarray(at, end),
        value,
        blocks: digester.blocks(
          value.content,
          messages.length,
          value.role === 'assistant' ? 'model' : 'user',
        ),
      });
      parsedBytes += end - at;
    } while (hasMore(bytes, end));

    const rest = parseExact(bytes.toString('utf8', 0, start) + bytes.toString('utf8', end));
    this.known.set(key, { messages, digester, parsedBytes });
    return { rest, messages, words: digester.words };
  }
}
