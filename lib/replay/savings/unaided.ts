// A thread as it would have gone without winnow's folds and prunes. Its context keeps what they took out, until the
// client finds it full, or is asked, and buys a summary.

import type { Model } from '../../cost/models.ts';
import { WINDOW_MARGIN_TOKENS } from '../../cost/summary.ts';
import { cachedTokens, contextTokens, ttlOf, type Usage } from '../../cost/usage.ts';
import type { Turn } from '../../engine/conversation.ts';
import { rebilled } from '../baseline.ts';
import { Rerun, THRESHOLD_SLACK } from '../rerun.ts';
import type { Route } from './saved.ts';

/** The client's window on the models that have no other default, and the widest that can be set. */
const WINDOW_TOKENS = { usual: 200_000, widest: 1_000_000 };

const defaultThreshold = ({ defaultWindowTokens = WINDOW_TOKENS.usual }: Model): number =>
  defaultWindowTokens - WINDOW_MARGIN_TOKENS;

/** A fold or a prune, which took so many tokens out of the context just before a request. */
export interface Removal {
  route: Route;
  tokens: number;
  /** Set where `unfold` put the context back, to the size that it gave. */
  unfoldedTokens?: number;
}

export const wasAided = ({ compaction, request }: Turn): boolean =>
  compaction?.by === 'winnow' || request?.prunedTokens !== undefined;

export class Unaided extends Rerun {
  /** By turn. */
  readonly removals = new Map<number, Removal>();
  /** The size at which the client compacts, where the recording has shown that. */
  private shownThresholdTokens: number | undefined;

  protected request(turn: number, recorded: Usage, compactedTokens: number): Usage {
    const { conversation, terms } = this.timeline.measured;
    const { compaction } = conversation.turns[turn]!;
    const removal = this.removalBefore(turn, recorded, compactedTokens);
    if (removal) this.removals.set(turn, removal);
    const restoredTokens = (removal?.tokens ?? 0) + (compaction?.by === 'winnow' ? 0 : compactedTokens);
    const unbrokenTokens = contextTokens(recorded) + restoredTokens;
    const sizeTokens = unbrokenTokens + this.offsetTokens;
    const isWanted = this.noteThreshold(turn, recorded, unbrokenTokens);

    if (compaction && compaction.by !== 'winnow') {
      // It has bought this very summary already, a little sooner.
      const isEarly = compaction.trigger === 'auto' && this.offsetTokens < 0;
      return isEarly ? this.fallInStep(turn, recorded) : this.follow(turn, compaction, recorded, sizeTokens);
    }
    if (this.inStep && !removal) return recorded;
    if (removal?.unfoldedTokens) return this.neverFolded(turn, recorded, removal.unfoldedTokens);
    const threshold = this.shownThresholdTokens ?? defaultThreshold(terms[turn]!.model);
    const isFull =
      this.expectedTokens(turn) >= threshold && this.timeline.sizes.afterSummary(turn) < threshold;
    return isWanted || isFull
      ? this.summarise(turn, recorded, sizeTokens)
      : this.carryOn(turn, recorded, removal?.tokens);
  }

  /** What `unfold` brought back had to be written again. Never folded, it would still have been cached. */
  private neverFolded(turn: number, recorded: Usage, unfoldedTokens: number): Usage {
    const { cacheExpired, modelChanged, ttl } = this.timeline.measured.terms[turn]!;
    const usage = this.carryOn(turn, recorded, 0);
    if (cacheExpired || modelChanged) return usage;
    const read = Math.min(cachedTokens(usage), Math.max(usage.read, unfoldedTokens + this.offsetTokens));
    return rebilled(usage, ttlOf(usage) ?? ttl, read);
  }

  private removalBefore(turn: number, recorded: Usage, compactedTokens: number): Removal | undefined {
    const { conversation, estimates, terms } = this.timeline.measured;
    const { compaction } = conversation.turns[turn]!;
    const before = conversation.turns[turn - 1]!.request;
    const prunedTokens = before?.prunedTokens && contextTokens(before.usage) - before.prunedTokens;
    if (compaction?.by === 'winnow')
      return { route: compaction.inPlace ? 'plugin' : 'fold', tokens: compactedTokens + (prunedTokens ?? 0) };
    if (!before || prunedTokens === undefined) return undefined;
    if (prunedTokens < 0) return { route: 'unfold', tokens: 0, unfoldedTokens: before.prunedTokens };
    // Where the context changed for other reasons too, only the prune's own estimate tells its part.
    if (compaction || terms[turn]!.modelChanged || !terms[turn]!.model.keepsThinking)
      return { route: 'prune', tokens: prunedTokens };
    const unpruned = contextTokens(before.usage) + before.usage.output + estimates[turn]!.inputTokens;
    return { route: 'prune', tokens: Math.max(0, unpruned - contextTokens(recorded)) };
  }

  /** Learns when the client compacts. Returns whether a fold here answered a compaction that would still have come. */
  private noteThreshold(turn: number, recorded: Usage, unbrokenTokens: number): boolean {
    const { conversation, terms } = this.timeline.measured;
    const { compaction, prompted, results } = conversation.turns[turn]!;
    const usual = defaultThreshold(terms[turn]!.model);
    const reached = THRESHOLD_SLACK * Math.max(contextTokens(recorded), contextTokens(this.last!.recorded));
    const threshold = this.shownThresholdTokens ?? usual;
    if (reached > threshold)
      this.shownThresholdTokens = reached > usual ? WINDOW_TOKENS.widest - WINDOW_MARGIN_TOKENS : undefined;
    if (!compaction || (compaction.by === 'winnow' && !compaction.inPlace)) return false;
    if (compaction.trigger !== 'auto') return true;

    // The plugin brings on a compaction only at a prompt.
    const isClientsIdea =
      compaction.by === 'client' || (compaction.inPlace && !prompted && results.length > 0);
    if (!isClientsIdea) return false;
    this.shownThresholdTokens = Math.min(this.shownThresholdTokens ?? Infinity, unbrokenTokens);
    return this.offsetTokens >= 0;
  }
}
