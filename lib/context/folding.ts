// The figures of a whole timeline that a fold goes by: when it is due, and what it would leave.

import { sumOf } from '../base/lists.ts';
import { SUMMARY } from '../cost/summary.ts';
import type { Block } from '../engine/conversation.ts';
import { isListing } from '../engine/notices.ts';
import { blockTokens } from '../engine/tokens.ts';
import type { Fold } from '../fold/fold.ts';
import type { FoldSituation } from '../policy/fold-rule.ts';
import type { Measured } from './measure.ts';
import { withInput } from './prefixes.ts';

/** What came with the first prompt, rather than with the session. */
const OF_THE_PROMPT = /^(?:skill|command_output|task_notification|queued_command|file|directory|plugin)$/;

/** Whether the client sends this block, or its like, again after a compaction. */
export const isSentAgain = (block: Block, turn: number): boolean =>
  block.kind === 'attachment' && (turn === 0 ? !OF_THE_PROMPT.test(block.type) : isListing(block.type));

export class FoldSizes {
  /** By turn: the size of its request if nothing had ever left the context. */
  readonly unbrokenTokens: Float64Array;
  /** The session's first request. */
  readonly startTokens: number;
  /** What `afterFold` allows for the listings on the last turn. */
  readonly listingTokens: number = 0;
  /** By turn: what every context starts with. That is the starting prefix, the environment and the listings. */
  private readonly floorTokens: Float64Array;
  private readonly measured: Measured;

  /** `measured` is a whole timeline. */
  constructor(measured: Measured) {
    const { conversation, terms, estimates, sizes } = measured;
    const { turns } = conversation;
    this.measured = measured;
    this.unbrokenTokens = new Float64Array(turns.length);
    this.floorTokens = new Float64Array(turns.length);
    this.startTokens = sizes.tokens[withInput(0)]!;
    const largest = new Map<string, number>();
    let [floor, hidden] = [sizes.prefixTokens, 0];
    for (let turn = 0; turn < turns.length; turn++) {
      const { input, compaction } = turns[turn]!;
      const model = terms[turn]!.recordedModel;
      let ownTokens = 0;
      for (const block of input) {
        if (block.kind === 'attachment' && isSentAgain(block, turn)) {
          // A listing that comes again takes the place of the last.
          const [tokens, before] = [blockTokens(block, model), largest.get(block.type) ?? 0];
          const added = turn === 0 ? tokens : Math.max(0, tokens - before);
          largest.set(block.type, before + added);
          floor += added;
          if (isListing(block.type)) this.listingTokens += added;
        } else if (compaction && block.kind !== 'summary' && block.kind !== 'attachment')
          ownTokens += blockTokens(block, model);
      }
      const recorded = sizes.tokens[withInput(turn)]!;
      if (compaction && turn > 0)
        hidden = this.unbrokenTokens[turn - 1]! + estimates[turn - 1]!.replyTokens + ownTokens - recorded;
      this.unbrokenTokens[turn] = recorded + hidden;
      this.floorTokens[turn] = floor;
    }
  }

  /** The size of a turn's request once this fold is made. `dropsThinking` is as it was given to `foldAt`. */
  afterFold({ logTokens, tail }: Fold, turn: number, dropsThinking = true): number {
    const { terms, estimates, conversation } = this.measured;
    const model = terms[turn]!.recordedModel;
    const estimated = sumOf(tail.blocks, (block) => blockTokens(block, model));
    // The recorded growth also holds what the client adds without writing it down.
    const first = tail.startsAt === 'input' ? estimates[tail.turn]!.inputTokens : 0;
    const thinking = dropsThinking
      ? estimates[turn]!.thinkingBefore - estimates[tail.turn]!.thinkingBefore
      : 0;
    const recorded = this.unbrokenTokens[turn]! - this.unbrokenTokens[tail.turn]! + first - thinking;
    const isExact = tail.blocks.length > 0 && conversation.turns[turn]!.request !== undefined;
    return this.floorTokens[turn]! + logTokens + (isExact ? Math.max(estimated, recorded) : estimated);
  }

  /** The size of a turn's request once the client has written a summary. The last exchange stays. */
  afterSummary(turn: number): number {
    const exchange = this.unbrokenTokens[turn]! - (this.unbrokenTokens[turn - 1] ?? 0);
    const floor = Math.min(this.startTokens, this.floorTokens[turn]!);
    return floor + Math.max(SUMMARY.nextContextTokens, SUMMARY.outputTokens + exchange);
  }
}

/** What the `fold` policy goes by on the open turn of a whole timeline, whose next request has this size. */
export function foldSituationOf({ conversation, terms, sizes }: Measured, nextTokens: number): FoldSituation {
  const restart = Math.max(
    0,
    conversation.turns.findLastIndex(({ compaction }) => compaction),
  );
  const { alpha, beta, cacheExpired, modelChanged } = terms.at(-1)!;
  return {
    contextTokens: nextTokens,
    startTokens: sizes.tokens[withInput(0)]!,
    restartTokens: conversation.turns[restart]!.request ? sizes.tokens[withInput(restart)]! : nextTokens,
    cold: cacheExpired || modelChanged,
    prices: { alpha, beta },
  };
}
