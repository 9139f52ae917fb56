// The size of each prefix, from the recorded usage where there is any. A turn's figures rest on its own bill,
// so a policy may be told them only from the next turn on.

import { contextTokens } from '../cost/usage.ts';
import type { Conversation } from '../engine/conversation.ts';
import type { TurnEstimate } from './estimates.ts';
import { beforeInput, withInput } from './prefixes.ts';

export interface Sizes {
  /** By prefix. */
  tokens: Float64Array;
  /** By turn: the size of the request as the bills before it and its new bytes tell it. */
  expectedTokens: Float64Array;
  /** By turn: scales its results down where the context grew by less than they would need. */
  scale: Float64Array;
  /** What came before the first message that we can see: tools, system prompt, memory files. */
  prefixTokens: number;
  /** The part of it that stays cached whatever is edited. */
  systemTokens: number;
}

/** `knownPrefix` is the starting prefix, where this conversation's own usage will not show it. */
export function sizesOf(
  { turns }: Conversation,
  estimates: readonly TurnEstimate[],
  knownPrefix: number | undefined,
): Sizes {
  const tokens = new Float64Array(2 * turns.length);
  const expectedTokens = new Float64Array(turns.length);
  const scale = new Float64Array(turns.length);
  let prefixTokens = knownPrefix;
  let size = prefixTokens ?? 0;
  let systemTokens = size;

  for (let turn = 0; turn < turns.length; turn++) {
    const { request } = turns[turn]!;
    const { inputTokens, replyTokens, clearedTokens } = estimates[turn]!;
    const expected = (expectedTokens[turn] = Math.max(0, size - clearedTokens) + inputTokens);
    const recorded = request ? (request.prunedTokens ?? contextTokens(request.usage)) : 0;
    const growth = request ? recorded + clearedTokens - (tokens[beforeInput(turn) - 1] ?? 0) : 0;
    scale[turn] = growth > 0 && growth < inputTokens ? growth / inputTokens : 1;
    if (request && prefixTokens === undefined) {
      const { read } = request.usage;
      prefixTokens = Math.max(0, recorded - expected);
      // What a first request read, other sessions had written: that much is sure to be system prompt.
      systemTokens = read > 0 ? Math.min(read, prefixTokens) : prefixTokens;
      for (let prefix = 0; prefix < beforeInput(turn); prefix++) tokens[prefix]! += prefixTokens;
    }
    size = recorded > 0 ? recorded : expected;
    tokens[beforeInput(turn)] = size - inputTokens * scale[turn]!;
    tokens[withInput(turn)] = size;
    size += replyTokens;
  }
  return { tokens, expectedTokens, scale, prefixTokens: prefixTokens ?? 0, systemTokens };
}
