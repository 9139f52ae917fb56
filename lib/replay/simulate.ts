// Steps a policy through a recorded conversation, and bills each request as the policy would have sent it.
// The recorded usage is adjusted, not modelled afresh, so a policy that cuts nothing nets exactly 0.

import { EditedContext } from '../context/edited.ts';
import type { Measured } from '../context/measure.ts';
import { beforeInput, withInput } from '../context/prefixes.ts';
import { knownOf } from '../context/view.ts';
import { TTL_MS } from '../cost/arithmetic.ts';
import { PrefixCache } from '../cost/cache.ts';
import { alphaOf, cachedTokens, contextTokens, ttlOf, usdPerToken, type Usage } from '../cost/usage.ts';
import { NEVER } from '../engine/conversation.ts';
import type { Cut } from '../engine/planner.ts';
import type { Trade } from '../policy/known.ts';
import type { Policy } from '../policy/policy.ts';
import { missedTokens, type Baseline } from './baseline.ts';

export interface Simulation {
  context: EditedContext;
  /** By turn. */
  netUsd: Float64Array;
  /** What the dropped thinking would have cost to carry: a part of `netUsd`. */
  thinkingUsd: Float64Array;
  droppedThinkingTokens: Float64Array;
  contextTokens: Float64Array;
  weighed: { turn: number; trade: Trade; made: boolean }[];
  usedSpareBreakpoint: boolean;
}

export interface Scenario {
  policy: Policy;
  /** Bills the policy's own decisions as if a breakpoint inside a prefix that is read wrote no entry. */
  noEntryInsideRead?: boolean;
  /** Its cuts of results that a compaction kept. */
  inherited?: readonly Cut[];
  /** Called with each request as the policy has edited it. */
  onRequest?: (context: EditedContext) => void;
}

/** The longest prefix, up to `last`, of at most so many recorded tokens; -1 if there is none. */
function prefixWithin(tokens: Float64Array, size: number, last: number): number {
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

/** The tokens freed from the first `size` recorded tokens of the request in hand. */
function freedWithin(context: EditedContext, size: number): number {
  const { tokens } = context.measured.sizes;
  const last = withInput(context.turn);
  const prefix = prefixWithin(tokens, size, last);
  if (prefix === last) return context.freedTokens;
  if (prefix < 0) return 0;
  const freed = context.freedFrom(prefix);
  const start = tokens[prefix]!;
  return freed + ((context.freedFrom(prefix + 1) - freed) * (size - start)) / (tokens[prefix + 1]! - start);
}

/** The recorded tokens that the edited request reads and caches. Keeps the cache's entries up to date. */
function cacheUse(
  { measured, turn, request, lastRequest }: EditedContext,
  cache: PrefixCache,
  usage: Usage,
  noEntryInsideRead: boolean,
): [read: number, cached: number] {
  const { tokens, prefixTokens, systemTokens } = measured.sizes;
  const { sentAt } = measured.conversation.turns[turn]!;
  const expiresAt = sentAt + TTL_MS[ttlOf(usage) ?? measured.terms[turn]!.ttl];
  const deferring = request.deferred.length > 0;
  const last = deferring ? beforeInput(turn) : withInput(turn);
  const spare = request.spareBreakpoint === NEVER ? -1 : beforeInput(request.spareBreakpoint);
  const cached = deferring ? Math.min(cachedTokens(usage), tokens[last]!) : cachedTokens(usage);

  let read = Math.min(usage.read, cached);
  if (request.firstCutTurn !== NEVER) {
    cache.keepUpTo(beforeInput(request.firstCutTurn));
    const entry = Math.max(cache.find(last, sentAt), spare < 0 ? -1 : cache.find(spare, sentAt));
    // A recorded read that ends before the first message is of an entry that no edit reaches.
    if (read > prefixTokens) read = Math.min(read, entry < 0 ? systemTokens : tokens[entry]!);
    if (entry >= 0) cache.touch(entry, expiresAt);
  } else if (lastRequest.deferred.length > 0) read = Math.min(read, tokens[beforeInput(turn - 1)]!);

  cache.touch(last, expiresAt);
  if (spare >= 0 && (!noEntryInsideRead || tokens[spare]! > read)) cache.touch(spare, expiresAt);
  cache.nextRequest();
  return [read, cached];
}

/**
 * Context that went without a trace in the transcript. The client may have cleared the very results that the
 * policy cut, so the policy gets no credit for that many tokens.
 */
export function vanishedTokens(
  measured: Measured,
  turn: number,
  usage: Usage,
  previous: Usage | undefined,
): number {
  const shrunk = previous ? contextTokens(previous) - contextTokens(usage) : 0;
  // These models shed their earlier thinking at each prompt.
  const explained =
    !measured.terms[turn]!.recordedModel.keepsThinking && measured.conversation.turns[turn]!.prompted;
  return shrunk > 0 && !explained ? shrunk : 0;
}

export function simulate(measured: Measured, baseline: Baseline, scenario: Scenario): Simulation {
  const { policy, inherited, noEntryInsideRead = false, onRequest } = scenario;
  const context = new EditedContext(measured, { cuts: inherited });
  const known = knownOf(context);
  const cache = new PrefixCache(measured.positions());
  const byTurn = (): Float64Array => new Float64Array(baseline.length);
  const result: Simulation = {
    context,
    netUsd: byTurn(),
    thinkingUsd: byTurn(),
    droppedThinkingTokens: byTurn(),
    contextTokens: byTurn(),
    weighed: [],
    usedSpareBreakpoint: false,
  };
  let previous: Usage | undefined;
  let vanished = 0;
  let thinkingTokens = 0;

  for (let turn = 0; turn < baseline.length; turn++) {
    const usage = baseline[turn];
    if (!usage) continue;
    context.begin(turn);
    const edits = policy(known);
    const { request, lastRequest } = context.apply(edits);
    onRequest?.(context);
    if (edits.trade) result.weighed.push({ turn, trade: edits.trade, made: edits.cut !== undefined });
    result.usedSpareBreakpoint ||= edits.spareBreakpoint !== undefined;
    if (edits.cut) {
      result.droppedThinkingTokens[turn] = context.droppedThinkingTokens() - thinkingTokens;
      thinkingTokens = context.droppedThinkingTokens();
    }

    // Whatever made the recorded request miss has taken the longer entries too.
    const missed = missedTokens(usage, previous) > 0;
    if (missed) cache.keepUpTo(prefixWithin(measured.sizes.tokens, usage.read, withInput(turn)));
    vanished += Math.max(vanishedTokens(measured, turn, usage, previous), context.freedTokensCleared());
    previous = usage;
    const [read, cached] = cacheUse(context, cache, usage, noEntryInsideRead);
    const recorded = contextTokens(usage);
    result.contextTokens[turn] = recorded;
    const { model, alpha: expectedAlpha, beta } = measured.terms[turn]!;
    const { price } = model;
    if (!price || context.cuts.length + request.deferred.length + lastRequest.deferred.length === 0) continue;

    const { freedTokens } = context;
    const credit = freedTokens > 0 ? Math.max(0, 1 - vanished / freedTokens) : 1;
    const size = Math.max(0, recorded - credit * freedTokens);
    const cachedNow = Math.min(size, Math.max(0, cached - credit * freedWithin(context, cached)));
    const readNow = Math.min(cachedNow, Math.max(0, read - credit * freedWithin(context, read)));
    const alpha = alphaOf(usage, expectedAlpha);
    const usd = (all: number, inCache: number, wasRead: number): number =>
      (all - inCache + alpha * (inCache - wasRead) + beta * wasRead) *
        usdPerToken(price, usage, 'input', all) +
      usage.output * usdPerToken(price, usage, 'output', all);

    result.contextTokens[turn] = size;
    result.netUsd[turn] = usd(recorded, cachedTokens(usage), usage.read) - usd(size, cachedNow, readNow);
    result.thinkingUsd[turn] =
      credit * thinkingTokens * (missed ? alpha : beta) * usdPerToken(price, usage, 'input', size);
  }
  return result;
}
