// Where the newest turns, which a fold leaves as they are, begin.

import { sumOf } from '../base/lists.ts';
import { bytesOf, type Block, type Turn } from '../engine/conversation.ts';

/** What the API adds around a block: its role, its id and its punctuation. */
const BLOCK_TOKENS = 12;

export interface Tail {
  /** The first turn that has something in the tail. */
  turn: number;
  /** Whether that turn's input is in it too. Results go with their calls, so a tail often starts at a reply. */
  startsAt: 'input' | 'reply';
  /** In order, and without any thinking that must go. */
  blocks: Block[];
  /** An estimate. */
  tokens: number;
}

export interface TailLimits {
  tokens: number;
  turns: number;
  bytesPerToken: number;
  dropsThinking: boolean;
  keepsOpenInput: boolean;
}

export const tokensOf = (blocks: readonly Block[], bytesPerToken: number): number =>
  sumOf(blocks, (block) => bytesOf(block) / bytesPerToken + BLOCK_TOKENS);

const withoutThinking = ({ reply }: Turn): Block[] => reply.filter(({ kind }) => kind !== 'thinking');

/** Thinking is often withheld from the transcript, and then only the bill tells its size. */
export const replyTokens = ({ reply, request }: Turn, bytesPerToken: number): number =>
  Math.max(tokensOf(reply, bytesPerToken), request?.usage.output ?? 0);

const standsAlone = ({ input, compaction }: Turn): boolean =>
  !compaction && input.length > 0 && input.every(({ kind }) => kind !== 'output' && kind !== 'summary');

/** The longest tail within the limits. Undefined if the open turn's input must stay and cannot. */
export function tailOf(
  turns: readonly Turn[],
  open: number,
  first: number,
  limits: TailLimits,
): Tail | undefined {
  const { bytesPerToken, dropsThinking } = limits;
  const parts: Block[][] = [];
  let best = limits.keepsOpenInput
    ? undefined
    : { turn: open, startsAt: 'reply' as Tail['startsAt'], parts: 0, tokens: 0 };
  let tokens = 0;
  const fits = (): boolean => !best || tokens <= limits.tokens;
  for (
    let index = open;
    index >= Math.max(first, open - limits.turns) || (index >= first && !best);
    index--
  ) {
    const turn = turns[index]!;
    if (index < open) {
      const reply = dropsThinking ? withoutThinking(turn) : turn.reply;
      tokens += dropsThinking ? tokensOf(reply, bytesPerToken) : replyTokens(turn, bytesPerToken);
      parts.push(reply);
      if (!fits()) break;
      best = { turn: index, startsAt: 'reply', parts: parts.length, tokens };
    }
    // The first turn's input holds the starting prefix, or what an earlier compaction left.
    if (index === first) break;
    tokens += tokensOf(turn.input, bytesPerToken);
    parts.push(turn.input);
    if (!fits()) break;
    if (standsAlone(turn)) best = { turn: index, startsAt: 'input', parts: parts.length, tokens };
  }
  if (!best) return undefined;
  const { turn, startsAt } = best;
  return {
    turn,
    startsAt,
    blocks: parts.slice(0, best.parts).reverse().flat(),
    tokens: Math.ceil(best.tokens),
  };
}
