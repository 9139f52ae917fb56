// Steps a compaction policy through a thread's whole timeline. It may compact where the recording did not, and need
// not where it did.

import { WINDOW_MARGIN_TOKENS } from '../cost/summary.ts';
import { contextTokens, type Usage } from '../cost/usage.ts';
import type { Compaction } from '../engine/conversation.ts';
import { Words } from '../engine/words.ts';
import { foldAt } from '../fold/fold.ts';
import type { CompactionPolicy } from '../policy/compaction.ts';
import { isClients, Rerun, THRESHOLD_SLACK, type BilledTimeline, type CompactionRun } from './rerun.ts';

function wordsIn(log: string): Int32Array {
  const words = new Words();
  return words.of(words.scan([log])).slice();
}

class UnderPolicy extends Rerun {
  private readonly policy: CompactionPolicy;
  /** The size at which the client compacts, under the policy's setting or as the recording has shown it. */
  private thresholdTokens: number;

  constructor(timeline: BilledTimeline, policy: CompactionPolicy) {
    super(timeline);
    this.policy = policy;
    this.thresholdTokens = (policy.windowTokens ?? Infinity) - WINDOW_MARGIN_TOKENS;
  }

  protected request(turn: number, recorded: Usage, compactedTokens: number): Usage {
    const { measured, sizes } = this.timeline;
    const { compaction } = measured.conversation.turns[turn]!;
    const expected = this.expectedTokens(turn);
    const unbrokenTokens = contextTokens(recorded) + compactedTokens;
    const sizeTokens = unbrokenTokens + this.offsetTokens;
    const isForced = compaction ? this.mustCompactToo(compaction, turn, unbrokenTokens) : false;
    const isFull = (compaction ? sizeTokens : expected) >= this.thresholdTokens;
    const mayFold = this.policy.leaves === 'log' && (!compaction || isClients(compaction));
    if (mayFold && (isForced || isFull || this.wantsFold(turn, expected))) {
      const folded = this.fold(turn, recorded);
      if (folded) return folded;
    }
    if (compaction && (isForced || isFull)) return this.follow(turn, compaction, recorded, sizeTokens);
    if (isFull && this.policy.leaves === 'summary' && sizes.afterSummary(turn) < this.thresholdTokens)
      return this.summarise(turn, recorded, sizeTokens);
    return this.carryOn(turn, recorded, compaction && compactedTokens);
  }

  /** Whether a recorded compaction would have come anyway. An automatic one also shows the client's threshold. */
  private mustCompactToo(compaction: Compaction, turn: number, recordedTokens: number): boolean {
    if (compaction.trigger !== 'auto' || compaction.by !== 'client') return true;
    const { windowTokens } = this.policy;
    const { defaultWindowTokens = 0 } = this.timeline.measured.terms[turn]!.model;
    // No setting is known to widen the window of the older models.
    if (windowTokens === undefined || windowTokens > defaultWindowTokens)
      this.thresholdTokens = Math.min(this.thresholdTokens, recordedTokens);
    return this.inStep && recordedTokens >= THRESHOLD_SLACK * this.thresholdTokens;
  }

  private wantsFold(turn: number, expectedTokens: number): boolean {
    const { measured, sizes } = this.timeline;
    const terms = measured.terms[turn]!;
    if (!terms.atPrompt || !this.policy.atPrompt) return false;
    return this.policy.atPrompt({
      contextTokens: expectedTokens,
      startTokens: sizes.startTokens,
      restartTokens: this.restartTokens,
      cold: terms.cacheExpired || terms.modelChanged,
      prices: terms,
    });
  }

  private fold(turn: number, recorded: Usage): Usage | undefined {
    const { measured, sizes, session } = this.timeline;
    const { bytesPerToken } = measured.terms[turn]!.recordedModel;
    const firstTurn = this.restarts.at(-1)?.tail.turn ?? 0;
    const fold = foldAt(measured.conversation, { turn, firstTurn, session, bytesPerToken });
    if (!fold) return undefined;
    const tail = { turn: fold.tail.turn, startsAt: fold.tail.startsAt };
    return this.restart(
      { turn, tail, logWords: wordsIn(fold.log), recorded: false },
      recorded,
      sizes.afterFold(fold, turn),
    );
  }
}

export const simulateCompactions = (timeline: BilledTimeline, policy: CompactionPolicy): CompactionRun =>
  new UnderPolicy(timeline, policy).run();
