// A conversation measured in tokens and cache positions. Every policy and the bill share one.

import { ALPHA, TTL_MS, type Card, type Ttl } from '../cost/arithmetic.ts';
import { betaAt, type Model, type Models } from '../cost/models.ts';
import { contextTokens, ttlOf } from '../cost/usage.ts';
import {
  hasThinking,
  isBilled,
  lastUsage,
  type Block,
  type Conversation,
  type Result,
} from '../engine/conversation.ts';
import { Planner } from '../engine/planner.ts';
import { pointerBytes } from '../engine/pointer.ts';
import { blockTokens } from '../engine/tokens.ts';
import { WordUses } from '../engine/word-uses.ts';

/** Prefixes of a conversation are numbered two to a turn: before its input, and with it. */
export const beforeInput = (turn: number): number => 2 * turn;
export const withInput = (turn: number): number => 2 * turn + 1;

/** Prices and cache settings to use in place of the recorded ones. */
export interface Lens {
  models: Models;
  asModel?: Model;
  ttl?: Ttl;
}

/** A run of calls is one position, and so is a run of results. */
function positionsOf(blocks: readonly Block[]): number {
  let positions = 0;
  let previous = '';
  for (const { kind } of blocks) {
    if (kind !== previous || (kind !== 'call' && kind !== 'output')) positions++;
    previous = kind;
  }
  return positions;
}

export interface TurnFacts extends Card {
  /** The model whose prices and thinking rule apply. */
  model: Model;
  /** The model whose tokens are counted. */
  recorded: Model;
  ttl: Ttl;
  /** Whether an edit here costs the thinking after it. */
  binds: boolean;
  inputTokens: number;
  thinkingTokens: number;
  /** The thinking in all earlier replies. */
  thinkingBefore: number;
  /** The first turn whose thinking the client still sends. */
  thinkingFrom: number;
  /** The lifetime that this request is expected to ask for: on the wire its own, else the last one's. */
  knownTtl: Ttl;
  /** The size of this request as far as the past tells it. Policies use this, never the recorded size. */
  expectedTokens: number;
  /** Scales this turn's results down where the context grew by less than they would need. */
  scale: number;
}

/** The starting prefix, where this conversation's own usage will not show it: on the wire, or just after a compaction. */
function knownPrefix(conversation: Conversation, lens: Lens): number | undefined {
  const { systemBytes, turns } = conversation;
  if (systemBytes !== undefined) return systemBytes / lens.models.get(turns[0]!.model).bytesPerToken;
  let billed: Conversation | undefined = conversation;
  while (billed && !isBilled(billed)) billed = billed.previous;
  return billed && billed !== conversation ? new Layout(billed, lens).prefixTokens : undefined;
}

export class Layout {
  readonly conversation: Conversation;
  readonly planner: Planner;
  readonly turns: TurnFacts[] = [];
  /** Tokens in each prefix: recorded where there is usage, else estimated. */
  readonly tokens: Float64Array;
  readonly positions: Int32Array;
  /** What came before the first message that we can see: tools, system prompt, memory files. */
  readonly prefixTokens: number;
  /** The part of it that stays cached whatever is edited. */
  readonly systemTokens: number;
  private uses: WordUses | undefined;

  constructor(conversation: Conversation, lens: Lens) {
    const { turns } = conversation;
    this.conversation = conversation;
    this.planner = new Planner(conversation, Number.isNaN(turns.at(-1)!.sentAt) ? 0 : turns.length);
    this.tokens = new Float64Array(2 * turns.length);
    this.positions = new Int32Array(2 * turns.length);

    const before = conversation.previous && lastUsage(conversation.previous);
    let ttl = (before && ttlOf(before)) ?? '5m';
    let prefixTokens = knownPrefix(conversation, lens);
    let size = prefixTokens ?? 0;
    let systemTokens = size;
    let position = 0;
    let thinkingBefore = 0;
    let thinkingFrom = 0;
    let signed = false;

    for (const [index, turn] of turns.entries()) {
      const usage = turn.request?.usage;
      const recorded = lens.models.get(turn.model);
      const model = lens.asModel ?? recorded;
      const knownTtl: Ttl = lens.ttl ?? turn.ttl ?? ttl;
      ttl = lens.ttl ?? turn.ttl ?? (usage && ttlOf(usage)) ?? ttl;
      let inputTokens = 0;
      for (const block of turn.input) inputTokens += blockTokens(block, recorded);
      for (const block of turn.cleared ?? []) {
        size = Math.max(0, size - blockTokens(block, recorded));
        if (block.kind === 'thinking') thinkingFrom = index;
      }
      const expectedTokens = size + inputTokens;
      const context = turn.request?.prunedTokens ?? (usage && contextTokens(usage)) ?? 0;
      const growth = context - (this.tokens[beforeInput(index) - 1] ?? 0);
      const scale = growth > 0 && growth < inputTokens ? growth / inputTokens : 1;
      if (usage && prefixTokens === undefined) {
        prefixTokens = Math.max(0, context - expectedTokens);
        // What a first request read, other sessions had written: that much is sure to be system prompt.
        systemTokens = usage.read > 0 ? Math.min(usage.read, prefixTokens) : prefixTokens;
        for (let prefix = 0; prefix < beforeInput(index); prefix++) this.tokens[prefix]! += prefixTokens;
      }

      size = context > 0 ? context : expectedTokens;
      this.tokens[beforeInput(index)] = size - inputTokens * scale;
      this.tokens[withInput(index)] = size;
      this.positions[beforeInput(index)] = position;
      // The open turn will at least hold a prompt.
      this.positions[withInput(index)] = position += Math.max(1, positionsOf(turn.input));
      position += positionsOf(turn.reply);

      let thinkingTokens = 0;
      for (const block of turn.reply) {
        const tokens = blockTokens(block, recorded);
        size += tokens;
        if (block.kind === 'thinking') thinkingTokens += tokens;
      }
      // Signed thinking outlasts a switch to an older model, and is checked again on the way back.
      const binds = model.bindsThinking || signed;
      signed ||= model.bindsThinking && hasThinking(turn);
      const beta = betaAt(model.price, lens.asModel ? Infinity : turn.sentAt);
      this.turns.push({
        model,
        recorded,
        ttl,
        alpha: ALPHA[ttl],
        beta,
        binds,
        inputTokens,
        thinkingTokens,
        thinkingBefore,
        thinkingFrom,
        knownTtl,
        expectedTokens,
        scale,
      });
      thinkingBefore += thinkingTokens;
    }
    this.prefixTokens = prefixTokens ?? 0;
    this.systemTokens = systemTokens;
  }

  get wordUses(): WordUses {
    return (this.uses ??= new WordUses(this.conversation));
  }

  /** `asOf` is the turn being decided: its own bill has not come yet. */
  tokensOf({ output, turn }: Result, asOf = Infinity): number {
    const { recorded, scale } = this.turns[turn]!;
    return (output.bytes / recorded.bytesPerToken) * (turn < asOf ? scale : 1);
  }

  /** What replacing a result with its pointer removes. */
  netTokensOf(result: Result, asOf = Infinity): number {
    return Math.max(
      0,
      this.tokensOf(result, asOf) - pointerBytes(result) / this.turns[result.turn]!.recorded.bytesPerToken,
    );
  }

  /** The prices that a policy reckons with. */
  cardAt(turn: number): Card {
    const { knownTtl, beta } = this.turns[turn]!;
    return { alpha: ALPHA[knownTtl], beta };
  }

  /** When the entry that this turn would read expires. NaN if the time of the last request is unknown. */
  expiresAt(turn: number): number {
    return this.conversation.turns[turn]!.previousAt + TTL_MS[this.turns[Math.max(0, turn - 1)]!.ttl];
  }

  hasExpired(turn: number): boolean {
    return this.conversation.turns[turn]!.sentAt > this.expiresAt(turn);
  }

  /** Each model has its own cache. */
  changedModel(turn: number): boolean {
    return turn > 0 && this.turns[turn]!.model !== this.turns[turn - 1]!.model;
  }
}
