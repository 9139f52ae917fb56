// Prices what the ledger says that the filter did, against the requests that the transcripts say followed.

import { ensure } from '../base/lists.ts';
import type { Models } from '../cost/models.ts';
import { alphaOf, cachedTokens, contextTokens, usdPerToken, type Usage } from '../cost/usage.ts';
import { pointerText } from '../engine/pointer.ts';
import { pointerOf, type Entry } from '../ledger/entry.ts';
import type { Deed, Deeds } from '../ledger/deeds.ts';
import { Layout } from '../policy/layout.ts';
import type { Conversation } from '../engine/conversation.ts';
import { missedTokens } from './baseline.ts';

export interface Savings {
  modelled: true;
  results: number;
  avoidedWriteUsd: number;
  avoidedReadUsd: number;
  /** The part of what was avoided that was thinking, dropped with a cut. */
  thinkingUsd: number;
  pointerUsd: number;
  /** Sending the rest of a batch uncached, and deferring results that then had to stay. */
  wastedUsd: number;
  /** Writing the cache again after a warm cut. */
  rewriteUsd: number;
  netUsd: number;
  unjoined: number;
  unpriced: number;
  unjoinedLines: number[];
  unpricedLines: number[];
  unpricedModels: string[];
}

/** What is removed from each request of one conversation, in tokens. A change takes effect from its turn on. */
interface Change {
  removed: number;
  pointers: number;
  thinking: number;
  /** Deferred on this very request, and how much of that then stayed. */
  deferred: number;
  stayed: number;
  cut: 'warm' | 'cold' | undefined;
  /** A deed of this conversation, for the times when the filter was off. */
  entry: Entry;
}

/** Whether a request missed most of the messages. The system prompt can stay warm through other sessions. */
const lostMessages = ({ prefixTokens }: Layout, usage: Usage, previous: Usage | undefined): boolean =>
  previous !== undefined &&
  (usage.read === 0 ||
    missedTokens(usage, previous) > Math.max(0, cachedTokens(previous) - prefixTokens) / 2);

/** A window can also open where the client clears results or thinking, but then it carries every turn over. */
const isAfterSummary = ({ turns, previous }: Conversation): boolean =>
  previous !== undefined && turns.filter(({ request }) => !request).length < previous.turns.length;

export class SavingsTally {
  private readonly totals = {
    results: 0,
    avoidedWriteUsd: 0,
    avoidedReadUsd: 0,
    thinkingUsd: 0,
    pointerUsd: 0,
    wastedUsd: 0,
    rewriteUsd: 0,
  };
  private readonly joined = new Set<Deed>();
  private readonly unpriced = new Map<Deed, string>();
  /** A resumed or forked file repeats requests, and each is one turn only. */
  private readonly priced = new Set<string>();
  /** What one more warm request would have been spared, in the conversation priced last. */
  private nextReadUsd = 0;
  private readonly deeds: Deeds;
  private readonly models: Models;

  constructor(deeds: Deeds, models: Models) {
    this.deeds = deeds;
    this.models = models;
  }

  /** A file's conversations come oldest first. */
  add(conversation: Conversation): void {
    // The request that made a summary is in no transcript, but it read the whole conversation once more.
    if (isAfterSummary(conversation)) this.totals.avoidedReadUsd += this.nextReadUsd;
    this.nextReadUsd = 0;
    if (!conversation.turns.some(({ request }) => this.deeds.byRequest.has(request?.requestId ?? ''))) return;
    const layout = new Layout(conversation, { models: this.models });
    this.price(layout, this.changesOf(layout));
  }

  finish(): Savings {
    const { totals } = this;
    const unjoinedLines = this.deeds.all.filter((deed) => !this.joined.has(deed)).map(({ line }) => line);
    const costs = totals.pointerUsd + totals.wastedUsd + totals.rewriteUsd;
    return {
      modelled: true,
      ...totals,
      netUsd: totals.avoidedWriteUsd + totals.avoidedReadUsd - costs,
      unjoined: unjoinedLines.length,
      unpriced: this.unpriced.size,
      unjoinedLines,
      unpricedLines: [...this.unpriced.keys()].map(({ line }) => line),
      unpricedModels: [...new Set(this.unpriced.values())],
    };
  }

  private changesOf(layout: Layout): Map<number, Change> {
    const { turns } = layout.conversation;
    const changes = new Map<number, Change>();
    const seen = new Set<Deed>();
    for (const [turn, { request }] of turns.entries()) {
      for (const { deed, entry } of this.deeds.byRequest.get(request?.requestId ?? '') ?? []) {
        if (seen.has(deed)) continue;
        seen.add(deed);
        // A deferral that the next request did not settle went past the filter, whole.
        const passed = entry.event === 'defer' && !deed.fate && turns[turn + 1]?.request !== undefined;
        const fate = passed ? 'keep' : deed.fate;
        const { model } = layout.turns[turn]!;
        if (!model.price) this.unpriced.set(deed, model.id);
        if (!this.joined.has(deed) && fate !== 'keep' && entry.event !== 'unthink') this.totals.results++;
        this.joined.add(deed);

        const at = (index: number): Change =>
          ensure(changes, index, (): Change => ({
            removed: 0,
            pointers: 0,
            thinking: 0,
            deferred: 0,
            stayed: 0,
            cut: undefined,
            entry,
          }));
        if (entry.event === 'unthink') {
          const ids = new Set(entry.thinking);
          for (const [earlier, { reply }] of turns.slice(0, turn).entries()) {
            if (reply.some((block) => block.kind === 'thinking' && ids.has(block.id)))
              at(turn).thinking += layout.turns[earlier]!.thinkingTokens;
          }
          continue;
        }
        const tokens = (entry.bytes ?? 0) / model.bytesPerToken;
        if (entry.event === 'defer') at(turn).deferred += tokens;
        if (entry.event === 'cut') at(turn).cut = entry.cold ? 'cold' : 'warm';
        if (fate === 'keep') {
          at(turn).stayed += tokens;
          continue;
        }
        const change = at(entry.event === 'defer' ? turn + 1 : turn);
        change.removed += tokens;
        change.pointers += pointerText(pointerOf(entry)).length / model.bytesPerToken;
      }
    }
    return changes;
  }

  /** Each request as it was billed, against the same request with everything left in. */
  private price(layout: Layout, changes: Map<number, Change>): void {
    const { turns } = layout.conversation;
    const { totals } = this;
    let [removed, pointers, thinking] = [0, 0, 0];
    let entry: Entry | undefined;
    for (const [turn, { request }] of turns.entries()) {
      const change = changes.get(turn);
      const last = changes.get(turn - 1);
      const previous = turns[turn - 1]?.request?.usage;
      if (entry && previous && request && this.deeds.wasReset(entry, previous.at, request.usage.at))
        removed = pointers = thinking = 0;
      const pointersBefore = pointers;
      removed += change?.removed ?? 0;
      pointers += change?.pointers ?? 0;
      thinking += change?.thinking ?? 0;
      entry = change?.entry ?? entry;
      const { model, alpha: classAlpha, beta } = layout.turns[turn]!;
      if (request) this.nextReadUsd = 0;
      if (!request || !entry || !model.price || this.priced.has(request.key)) continue;
      this.priced.add(request.key);
      const { usage } = request;
      if (this.deeds.wasOff(entry, usage.at)) continue;

      const usd = usdPerToken(model.price, usage, 'input', contextTokens(usage));
      const alpha = alphaOf(usage, classAlpha);
      // After a miss that was not our doing, everything would have been written again.
      const cold = change?.cut ? change.cut === 'cold' : lostMessages(layout, usage, previous);
      const rate = cold ? alpha : beta;
      totals[cold ? 'avoidedWriteUsd' : 'avoidedReadUsd'] += (removed + thinking) * rate * usd;
      totals.thinkingUsd += thinking * rate * usd;
      const next = changes.get(turn + 1);
      this.nextReadUsd =
        (removed + thinking - pointers + (next ? next.removed - next.pointers : 0)) * beta * usd;

      // What this request wrote that the unfiltered one would have read: new pointers, and whatever followed them.
      const newPointers = pointers - pointersBefore;
      totals.pointerUsd += (pointersBefore * rate + newPointers * alpha) * usd;
      if (!cold && change?.cut && previous) {
        const standing =
          cachedTokens(previous) + (last?.deferred ? previous.input : 0) - change.removed - change.thinking;
        totals.rewriteUsd += Math.max(0, standing - usage.read) * (alpha - beta) * usd;
      } else if (!cold && last?.deferred && previous) {
        totals.wastedUsd +=
          (Math.max(0, previous.input - last.deferred) + last.stayed) * (alpha - beta) * usd;
      }
      if (change?.deferred) {
        const dropped = change.deferred - change.stayed;
        totals.avoidedWriteUsd += dropped * (alpha - 1) * usd;
        // The rest of the batch is spared its write for now, and pays for it on the next request.
        totals.wastedUsd -= (Math.max(0, usage.input - change.deferred) + change.stayed) * (alpha - 1) * usd;
      }
    }
  }
}
