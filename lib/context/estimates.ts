// Tokens, as far as bytes tell them. No bill goes into these.

import { hasThinking, type Conversation } from '../engine/conversation.ts';
import { blockTokens } from '../engine/tokens.ts';
import type { Terms } from './terms.ts';

export interface TurnEstimate {
  inputTokens: number;
  replyTokens: number;
  /** The part of the reply that is thinking. */
  thinkingTokens: number;
  /** What the client took out of the context just before this request. */
  clearedTokens: number;
  /** The thinking in all earlier replies. */
  thinkingBefore: number;
  /** The first turn whose thinking the client still sends. */
  thinkingFrom: number;
  /** How many earlier replies answered results, and how many of those held thinking. */
  repliesBefore: number;
  thinkingRepliesBefore: number;
}

export function estimatesOf({ turns }: Conversation, terms: readonly Terms[]): TurnEstimate[] {
  let [thinkingBefore, thinkingFrom, repliesBefore, thinkingRepliesBefore] = [0, 0, 0, 0];
  return turns.map((turn, index) => {
    const model = terms[index]!.recordedModel;
    let [inputTokens, replyTokens, thinkingTokens, clearedTokens] = [0, 0, 0, 0];
    for (const block of turn.input) inputTokens += blockTokens(block, model);
    for (const block of turn.reply) {
      const tokens = blockTokens(block, model);
      replyTokens += tokens;
      if (block.kind === 'thinking') thinkingTokens += tokens;
    }
    for (const block of turn.cleared ?? []) {
      clearedTokens += blockTokens(block, model);
      if (block.kind === 'thinking') thinkingFrom = index;
    }
    const estimate = {
      inputTokens,
      replyTokens,
      thinkingTokens,
      clearedTokens,
      thinkingBefore,
      thinkingFrom,
      repliesBefore,
      thinkingRepliesBefore,
    };
    thinkingBefore += thinkingTokens;
    if (turn.results.length > 0) {
      repliesBefore++;
      if (hasThinking(turn)) thinkingRepliesBefore++;
    }
    return estimate;
  });
}
