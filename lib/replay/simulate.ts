// Steps a policy through a recorded conversation, and bills each request as the policy would have sent it.
// The recorded usage is adjusted, not modelled afresh, so a policy that cuts nothing nets exactly 0.

import { TTL_MS } from '../cost/arithmetic.ts';
import { PrefixCache } from '../cost/cache.ts';
import { alphaOf, cachedTokens, contextTokens, usdPerToken, type Usage } from '../cost/usage.ts';
import { NEVER, type Block } from '../engine/conversation.ts';
import { Edits, type Trade } from '../policy/edits.ts';
import { beforeInput, withInput, type Layout } from '../policy/layout.ts';
import type { Policy } from '../policy/policy.ts';
import { missedTokens } from './baseline.ts';

export interface Simulation {
  edits: Edits;
  /** By turn. */
  netUsd: Float64Array;
  /** What the dropped thinking would have cost to carry: a part of `netUsd`. */
  thinkingUsd: Float64Array;
  droppedThinkingTokens: Float64Array;
  contextTokens: Float64Array;
  weighed: { turn: number; trade: Trade; made: boolean }[];
}

export interface Scenario {
  policy: Policy;
  /** Bills the policy's own decisions as if a breakpoint inside a prefix that is read wrote no entry. */
  headless?: boolean;
  /** Results that it had replaced before a compaction carried them here: the rule, by output. */
  inherited?: ReadonlyMap<Block, string>;
}

/** The longest prefix, up to `last`, of at most so many recorded tokens; -1 if there is none. */
function prefixWithin({ tokens }: Layout, size: number, last: number): number {
  for (let prefix = last; prefix >= Math.max(0, last - 3); prefix--)
    if (tokens[prefix]! <= size) return prefix;
  let [low, high] = [-1, last - 4];
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    if (tokens[middle]! <= size) low = middle;
    else high = middle - 1;
  }
  return low;
}

/** The tokens removed from the first `size` recorded tokens of the request in hand. */
function removedWithin(edits: Edits, size: number): number {
  const { layout } = edits;
  const last = withInput(edits.turn);
  const prefix = prefixWithin(layout, size, last);
  if (prefix === last) return edits.removedTokens;
  if (prefix < 0) return 0;
  const removed = edits.removedFrom(prefix);
  const start = layout.tokens[prefix]!;
  return (
    removed +
    ((edits.removedFrom(prefix + 1) - removed) * (size - start)) / (layout.tokens[prefix + 1]! - start)
  );
}

/** The recorded tokens that the edited request reads and caches. Keeps the cache's entries up to date. */
function cacheUse(
  edits: Edits,
  cache: PrefixCache,
  usage: Usage,
  headless: boolean,
): [read: number, cached: number] {
  const { layout, turn, firstCutTurn, anchor } = edits;
  const { sentAt } = layout.conversation.turns[turn]!;
  const expiresAt = sentAt + TTL_MS[layout.turns[turn]!.ttl];
  const deferring = edits.deferred.length > 0;
  const last = deferring ? beforeInput(turn) : withInput(turn);
  const cached = deferring ? Math.min(cachedTokens(usage), layout.tokens[last]!) : cachedTokens(usage);

  let read = Math.min(usage.read, cached);
  if (firstCutTurn !== NEVER) {
    cache.keepUpTo(beforeInput(firstCutTurn));
    const anchored = anchor === NEVER ? -1 : cache.find(beforeInput(anchor), sentAt);
    const entry = Math.max(cache.find(last, sentAt), anchored);
    // A recorded read that ends before the first message is of an entry that no edit reaches.
    if (read > layout.prefixTokens)
      read = Math.min(read, entry < 0 ? layout.systemTokens : layout.tokens[entry]!);
    if (entry >= 0) cache.touch(entry, expiresAt);
  } else if (edits.awaiting.length > 0) read = Math.min(read, layout.tokens[beforeInput(turn - 1)]!);

  cache.touch(last, expiresAt);
  if (anchor !== NEVER) {
    const prefix = beforeInput(anchor);
    if (!headless || layout.tokens[prefix]! > read) cache.touch(prefix, expiresAt);
  }
  cache.nextRequest();
  return [read, cached];
}

/**
 * Context that went without a trace in the transcript. The client may have cleared the very results that the
 * policy removed, so the policy gets no credit for that many tokens.
 */
function vanishedTokens(layout: Layout, turn: number, usage: Usage, previous: Usage | undefined): number {
  const shrunk = previous ? contextTokens(previous) - contextTokens(usage) : 0;
  // These models shed their earlier thinking at each prompt.
  const explained = !layout.turns[turn]!.recorded.keepsThinking && layout.conversation.turns[turn]!.prompted;
  return shrunk > 0 && !explained ? shrunk : 0;
}

export function simulate(
  layout: Layout,
  baseline: readonly (Usage | undefined)[],
  scenario: Scenario,
): Simulation {
  const count = baseline.length;
  const edits = new Edits(layout);
  const cache = new PrefixCache(layout.positions);
  const column = (): Float64Array => new Float64Array(count);
  const result: Simulation = {
    edits,
    netUsd: column(),
    thinkingUsd: column(),
    droppedThinkingTokens: column(),
    contextTokens: column(),
    weighed: [],
  };
  if (scenario.inherited) {
    for (const carried of layout.conversation.results) {
      const rule = scenario.inherited.get(carried.output);
      if (rule && carried.output.form === 'text') edits.drop({ result: carried, rule });
    }
  }
  const step = scenario.policy(edits);
  let previous: Usage | undefined;
  let vanished = 0;

  for (let turn = 0; turn < count; turn++) {
    const usage = baseline[turn];
    edits.begin(turn);
    if (!usage) continue;
    const thinkingBefore = edits.thinkingTokens.total;
    step();
    edits.addStubNotes();
    if (edits.weighed)
      result.weighed.push({ turn, trade: edits.weighed, made: edits.firstCutTurn !== NEVER });
    result.droppedThinkingTokens[turn] = edits.thinkingTokens.total - thinkingBefore;

    // Whatever made the recorded request miss has taken the longer entries too.
    const missed = missedTokens(usage, previous) > 0;
    if (missed) cache.keepUpTo(prefixWithin(layout, usage.read, withInput(turn)));
    vanished += vanishedTokens(layout, turn, usage, previous);
    previous = usage;
    const [read, cached] = cacheUse(edits, cache, usage, scenario.headless ?? false);
    const recorded = contextTokens(usage);
    result.contextTokens[turn] = recorded;
    const { model, alpha: classAlpha, beta } = layout.turns[turn]!;
    if (!model.price || (edits.removed.length === 0 && edits.deferred.length + edits.awaiting.length === 0))
      continue;

    const credit = edits.removedTokens > 0 ? Math.max(0, 1 - vanished / edits.removedTokens) : 1;
    const context = Math.max(0, recorded - credit * edits.removedTokens);
    const cachedNow = Math.min(context, Math.max(0, cached - credit * removedWithin(edits, cached)));
    const readNow = Math.min(cachedNow, Math.max(0, read - credit * removedWithin(edits, read)));
    const alpha = alphaOf(usage, classAlpha);
    const { price } = model;
    const usd = (size: number, inCache: number, wasRead: number): number =>
      (size - inCache + alpha * (inCache - wasRead) + beta * wasRead) *
        usdPerToken(price, usage, 'input', size) +
      usage.output * usdPerToken(price, usage, 'output', size);

    result.contextTokens[turn] = context;
    result.netUsd[turn] = usd(recorded, cachedTokens(usage), usage.read) - usd(context, cachedNow, readNow);
    result.thinkingUsd[turn] =
      credit *
      edits.thinkingTokens.total *
      (missed ? alpha : beta) *
      usdPerToken(price, usage, 'input', context);
  }
  return result;
}
