// A thread's whole timeline, sent again with its compactions in other places. The recorded usage is adjusted, so a
// rerun that does as the recording did differs from it by exactly 0.

import type { FoldSizes } from '../context/folding.ts';
import type { Measured } from '../context/measure.ts';
import { withInput } from '../context/prefixes.ts';
import type { Ttl } from '../cost/arithmetic.ts';
import { SUMMARY, summaryInputCost } from '../cost/summary.ts';
import { cachedTokens, contextTokens, copyOf, ttlOf, usdPerToken, type Usage } from '../cost/usage.ts';
import type { Compaction } from '../engine/conversation.ts';
import { rebilled, type Baseline } from './baseline.ts';
import { vanishedTokens } from './simulate.ts';

/** The client's threshold shows only as the size at which it fired, which lies a little above it. */
export const THRESHOLD_SLACK = 0.95;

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
  /** The distinctive words of a fold's log. What a summary would hold is unknown. */
  logWords?: Int32Array;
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
  const whole = copyOf(usage);
  whole.input = input;
  whole.read = size - input;
  whole.write5m = whole.write1h = 0;
  return rebilled(whole, ttlOf(usage) ?? ttl, Math.max(0, Math.min(read, size - input)));
}

export const isClients = ({ by, trigger }: Compaction): boolean => by === 'client' && trigger !== 'unknown';

export abstract class Rerun implements CompactionRun {
  readonly usage: (Usage | undefined)[];
  readonly summaryUsd: Float64Array;
  readonly restarts: Restart[] = [];
  protected readonly timeline: BilledTimeline;
  /** How much larger the context is than the recorded one. While the two agree, `inStep`. */
  protected offsetTokens = 0;
  protected inStep = true;
  protected restartTokens: number;
  protected last: { recorded: Usage; simulated: Usage; hiddenTokens: number } | undefined;

  constructor(timeline: BilledTimeline) {
    this.timeline = timeline;
    this.usage = [...timeline.baseline];
    this.summaryUsd = new Float64Array(timeline.baseline.length);
    this.restartTokens = timeline.sizes.startTokens;
  }

  run(): this {
    const { baseline } = this.timeline;
    for (let turn = 0; turn < baseline.length; turn++) if (baseline[turn]) this.step(turn, baseline[turn]!);
    return this;
  }

  /** Any request but the first. `compactedTokens` is what a recorded compaction took out just before it. */
  protected abstract request(turn: number, recorded: Usage, compactedTokens: number): Usage;

  private step(turn: number, recorded: Usage): void {
    const { measured, sizes } = this.timeline;
    const { compaction } = measured.conversation.turns[turn]!;
    const hiddenTokens = sizes.unbrokenTokens[turn]! - measured.sizes.tokens[withInput(turn)]!;
    let simulated = recorded;
    if (this.last) {
      const compactedTokens = hiddenTokens - this.last.hiddenTokens;
      const unbrokenTokens = contextTokens(recorded) + compactedTokens;
      if (compaction && isClients(compaction))
        this.summaryUsd[turn]! -= this.summaryCost(turn, this.last.recorded, unbrokenTokens);
      simulated = this.request(turn, recorded, compactedTokens);
    }
    this.usage[turn] = simulated;
    this.last = { recorded, simulated, hiddenTokens };
  }

  /** The size of a request as the client expects it, from the one before. */
  protected expectedTokens(turn: number): number {
    const { simulated } = this.last!;
    return contextTokens(simulated) + simulated.output + this.timeline.measured.estimates[turn]!.inputTokens;
  }

  /** Sends the context on as it is. Where the recording took something out of it here, `restoredTokens` stay in. */
  protected carryOn(turn: number, recorded: Usage, restoredTokens: number | undefined): Usage {
    const isEdited = restoredTokens !== undefined;
    if (this.inStep && !isEdited) return recorded;
    const { measured } = this.timeline;
    const terms = measured.terms[turn]!;
    const last = this.last!;
    // The client may have cleared the very blocks that are gone already, so they earn nothing twice.
    const vanished = isEdited ? 0 : vanishedTokens(measured, turn, recorded, last.recorded);
    const offsetBefore = this.offsetTokens;
    if (offsetBefore < 0) this.offsetTokens = Math.min(0, offsetBefore + vanished);
    this.offsetTokens += restoredTokens ?? 0;
    this.inStep = false;
    const isWarm = !terms.cacheExpired && !terms.modelChanged;
    const shared = this.sharedTokens(recorded);
    let read = recorded.read > measured.sizes.prefixTokens ? recorded.read + offsetBefore : shared;
    if (isEdited) read = isWarm ? cachedTokens(last.simulated) : shared;
    const size = Math.max(contextTokens(recorded) + this.offsetTokens, measured.sizes.prefixTokens);
    return resized(recorded, size, Math.max(shared, read), terms.ttl);
  }

  /** What a request reads whatever became of its messages. */
  private sharedTokens({ read }: Usage): number {
    const { prefixTokens, systemTokens } = this.timeline.measured.sizes;
    return read > prefixTokens ? systemTokens : read;
  }

  /** The client writes a summary of a context of this size. */
  protected summarise(turn: number, recorded: Usage, sizeTokens: number): Usage {
    this.summaryUsd[turn]! += this.summaryCost(turn, this.last!.simulated, sizeTokens);
    return this.restart(
      { turn, tail: { turn: turn - 1, startsAt: 'reply' }, recorded: false },
      recorded,
      this.timeline.sizes.afterSummary(turn),
    );
  }

  protected restart(restart: Restart, recorded: Usage, sizeTokens: number): Usage {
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
  protected follow(turn: number, compaction: Compaction, recorded: Usage, sizeTokens: number): Usage {
    if (isClients(compaction))
      this.summaryUsd[turn]! += this.summaryCost(turn, this.last!.simulated, sizeTokens);
    return this.fallInStep(turn, recorded);
  }

  protected fallInStep(turn: number, recorded: Usage): Usage {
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
