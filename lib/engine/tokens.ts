// A block's size in tokens, estimated.

import type { Model } from '../cost/models.ts';
import { bytesOf, type Block, type Thinking } from './conversation.ts';

/** The framing of a block. */
const BLOCK_TOKENS = 3;
/** Withheld thinking against its signature's length: fitted on 1,927 public responses, R² 0.97 to 0.99. */
const TOKENS_PER_SIGNATURE_BYTE = 0.28;
const SIGNATURE_OVERHEAD_TOKENS = 40;

export function blockTokens(block: Block, model: Model): number {
  if (block.kind !== 'thinking') return bytesOf(block) / model.bytesPerToken + BLOCK_TOKENS;
  return model.keepsThinking ? thinkingTokens(block, model) : 0;
}

/** Its size for as long as it is sent. */
export function thinkingTokens(block: Thinking, model: Model): number {
  if (block.bytes > 0) return block.bytes / model.bytesPerToken + BLOCK_TOKENS;
  return Math.max(BLOCK_TOKENS, block.signatureBytes * TOKENS_PER_SIGNATURE_BYTE - SIGNATURE_OVERHEAD_TOKENS);
}
