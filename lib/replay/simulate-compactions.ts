// Steps a compaction policy through a thread's whole timeline. It may compact where the recording did not, and need
// not where it did. The recorded usage is adjusted, so a policy that does as the recording did nets exactly 0.

import type { FoldSizes } from '../context/folding.ts';
import type { Measured } from '../context/measure.ts';
import { withInput } from '../context/prefixes.ts';
import type { Ttl } from '../cost/arithmetic.ts';
import { SUMMARY, summaryInputCost, WINDOW_MARGIN_TOKENS } from '../cost/summary.ts';
import { cachedTokens, contextTokens, ttlOf, usdPerToken, type Usage } from '../cost/usage.ts';
import type { Compaction } from '../engine/conversation.ts';
import { foldAt } from '../fold/fold.ts';
import type { CompactionPolicy } from '../policy/compaction.ts';
import { rebilled, type Baseline } from './baseline.ts';
import { vanishedTokens } from './simulate.ts';

/** The client's threshold shows only as the size at which it fired, which lies a little above it. */
const THRESHOLD_SLACK = 0.95;

export interface BilledTimeline {
  /** A whole timeline. */
  measured: Measured;
  sizes: FoldSizes;
  baseline: Baseline;
  /** The id that a log's commands would name. */
  session: string;
}

/** The context starting afresh just before a turn. */
export interface Restart {
  turn: number;
  /** What stays begins with this turn's input, or with its reply. */
  tail: { turn: number; startsAt: 'input' | 'reply' };
  /** A fold's log. What a summary would hold is unknown. */
  log?: string;
  /** Whether it is the recording's own compaction, which the simulation follows. */
  recorded: boolean;
}

export interface CompactionRun {
  /** By turn, each request as the policy would have sent it. */
  usage: (Usage | undefined)[];
  /** By turn: what the summaries written just before it would have cost, less those of the recording. */
  summaryUsd: Float64Array;
  restarts: Restart[];
}

/** The recorded request, with this many tokens in all and so many of them read. */
function resized(usage: Usage, size: number, read: number, ttl: Ttl): Usage {
  const input = Math.min(usage.input, size);
  const whole = { ...usage, input, read: size - input, write5m: 0, write1h: 0 };
  return rebilled(whole, ttlOf(usage) ?? ttl, Math.max(0, Math.min(read, size - input)));
}

class Run implements CompactionRun {
  readonly usage: (Usage | undefined)[];
  readonly summaryUsd: Float64Array;
  readonly restarts: Restart[] = [];
  private readonly timeline: BilledTimeline;
  private readonly policy: CompactionPolicy;
  /** The size at which the client compacts, under the policy's setting or as the recording has shown it. */
  private thresholdTokens: number;
  /** How much larger the context is than the recorded one. While the two agree, `inStep`. */
  private offsetTokens = 0;
  private inStep = true;
  private restartTokens: number;
  private last: { recorded: Usage; simulated: Usage; hiddenTokens: number } | undefined;

  constructor(timeline: BilledTimeline, policy: CompactionPolicy) {
    this.timeline = timeline;
    this.policy = policy;
    this.usage = [...timeline.baseline];
    this.summaryUsd = new Float64Array(timeline.baseline.length);
    this.thresholdTokens = (policy.windowTokens ?? Infinity) - WINDOW_MARGIN_TOKENS;
    this.restartTokens = timeline.sizes.startTokens;
  }

  step(turn: number, recorded: Usage): void {
    const { measured, sizes } = this.timeline;
    const hiddenTokens = sizes.unbrokenTokens[turn]! - measured.sizes.tokens[withInput(turn)]!;
    const simulated = this.last
      ? this.request(turn, recorded, hiddenTokens - this.last.hiddenTokens)
      : recorded;
    this.usage[turn] = simulated;
    this.last = { recorded, simulated, hiddenTokens };
  }

  /** `compactedTokens` is what a recorded compaction took out just before this request. */
  private request(turn: number, recorded: Usage, compactedTokens: number): Usage {
    const { measured } = this.timeline;
    const { compaction } = measured.conversation.turns[turn]!;
    const terms = measured.terms[turn]!;
    const last = this.last!;
    const { inputTokens } = measured.estimates[turn]!;
    const expected = contextTokens(last.simulated) + last.simulated.output + inputTokens;
    const unbrokenTokens = contextTokens(recorded) + compactedTokens;
    if (compaction && isClients(compaction))
      this.summaryUsd[turn]! -= this.summaryCost(turn, last.recorded, unbrokenTokens);

    const sizeTokens = unbrokenTokens + this.offsetTokens;
    const isForced = compaction ? this.mustCompactToo(compaction, turn, unbrokenTokens) : false;
    const isFull = (compaction ? sizeTokens : expected) >= this.thresholdTokens;
    const mayFold = this.policy.leaves === 'log' && (!compaction || isClients(compaction));
    if (mayFold && (isForced || isFull || this.wantsFold(turn, expected))) {
      const folded = this.fold(turn, recorded);
      if (folded) return folded;
    }
    if (compaction && (isForced || isFull)) return this.follow(turn, compaction, recorded, sizeTokens);
    if (isFull && this.policy.leaves === 'summary') {
      const summarised = this.summarise(turn, recorded, sizeTokens);
      if (summarised) return summarised;
    }
    if (this.inStep && !compaction) return recorded;

    // The client may have cleared the very blocks that are gone already, so they earn nothing twice.
    const vanished = compaction ? 0 : vanishedTokens(measured, turn, recorded, last.recorded);
    const offsetBefore = this.offsetTokens;
    if (offsetBefore < 0) this.offsetTokens = Math.min(0, offsetBefore + vanished);
    this.offsetTokens += compactedTokens;
    this.inStep = false;
    const isWarm = !terms.cacheExpired && !terms.modelChanged;
    const shared = this.sharedTokens(recorded);
    let read = recorded.read > measured.sizes.prefixTokens ? recorded.read + offsetBefore : shared;
    if (compaction) read = isWarm ? cachedTokens(last.simulated) : shared;
    const size = Math.max(contextTokens(recorded) + this.offsetTokens, measured.sizes.prefixTokens);
    return resized(recorded, size, Math.max(shared, read), terms.ttl);
  }

  /** What a request reads whatever became of its messages. */
  private sharedTokens({ read }: Usage): number {
    const { prefixTokens, systemTokens } = this.timeline.measured.sizes;
    return read > prefixTokens ? systemTokens : read;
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
      { turn, tail, log: fold.log, recorded: false },
      recorded,
      sizes.afterFold(fold, turn),
    );
  }

  private summarise(turn: number, recorded: Usage, sizeTokens: number): Usage | undefined {
    const afterTokens = this.timeline.sizes.afterSummary(turn);
    if (afterTokens >= this.thresholdTokens) return undefined;
    this.summaryUsd[turn]! += this.summaryCost(turn, this.last!.simulated, sizeTokens);
    return this.restart(
      { turn, tail: { turn: turn - 1, startsAt: 'reply' }, recorded: false },
      recorded,
      afterTokens,
    );
  }

  private restart(restart: Restart, recorded: Usage, sizeTokens: number): Usage {
    this.restarts.push(restart);
    this.offsetTokens = sizeTokens - contextTokens(recorded);
    this.inStep = false;
    this.restartTokens = sizeTokens;
    return resized(
      recorded,
      sizeTokens,
      this.sharedTokens(recorded),
      this.timeline.measured.terms[restart.turn]!.ttl,
    );
  }

  /** Compacts as the recording did, after which the two agree again. */
  private follow(turn: number, compaction: Compaction, recorded: Usage, sizeTokens: number): Usage {
    if (isClients(compaction))
      this.summaryUsd[turn]! += this.summaryCost(turn, this.last!.simulated, sizeTokens);
    this.restarts.push({ turn, tail: { turn, startsAt: 'input' }, recorded: true });
    this.offsetTokens = 0;
    this.inStep = true;
    this.restartTokens = contextTokens(recorded);
    return recorded;
  }

  /** The request that writes a summary is in no transcript. It reads what the last request cached. */
  private summaryCost(turn: number, last: Usage, sizeTokens: number): number {
    const terms = this.timeline.measured.terms[turn]!;
    const { price } = terms.model;
    if (!price) return 0;
    const isCold = terms.cacheExpired || terms.modelChanged;
    const read = Math.min(sizeTokens, isCold ? 0 : cachedTokens(last));
    return (
      summaryInputCost(terms, sizeTokens, read) * usdPerToken(price, last, 'input', sizeTokens) +
      SUMMARY.outputTokens * usdPerToken(price, last, 'output', sizeTokens)
    );
  }
}

const isClients = ({ by, trigger }: Compaction): boolean => by === 'client' && trigger !== 'unknown';

export function simulateCompactions(timeline: BilledTimeline, policy: CompactionPolicy): CompactionRun {
  const run = new Run(timeline, policy);
  const { baseline } = timeline;
  for (let turn = 0; turn < baseline.length; turn++) if (baseline[turn]) run.step(turn, baseline[turn]!);
  return run;
}
