// What one context window holds, by kind, from request to request. Only its total is recorded. What each request
// added is estimated, and may be stretched a little to fit the recorded growth; the rest stays unexplained.

import { share } from '../base/lists.ts';
import type { Measured } from '../context/measure.ts';
import type { Model } from '../cost/models.ts';
import type { Block, Listed, Output, Turn } from '../engine/conversation.ts';
import { blockTokens, thinkingTokens } from '../engine/tokens.ts';
import { CONTEXT_KINDS, kindOf, placeOf } from './kinds.ts';
import { loadsTools } from './misses.ts';
import { ToolShares } from './tool-shares.ts';

/** The markup and ids around a call and a result: medians over 7,800 public requests. */
const CALL_TOKENS = 55;
const RESULT_TOKENS = 15;
/** Nine in ten large inputs take no more than this many times their estimate. */
const MAX_STRETCH = 1.25;
/** If the context grew by less than this part of the estimate, something older has left it. */
const MIN_STRETCH = 0.5;
/** More than this before the first message is a history that the file does not hold. */
const MAX_PREFIX_TOKENS = 100_000;

const [PREFIX, RESULTS, THINKING] = [placeOf('starting prefix'), placeOf('results'), placeOf('thinking')];
const [REMINDERS, UNEXPLAINED] = [placeOf('reminders'), placeOf('unexplained')];

/** By kind. These are used again for each request, and walked by plain loops, since a replay has millions. */
type Tokens = Float64Array;

const noTokens = (): Tokens => new Float64Array(CONTEXT_KINDS.length);
const [reply, replies, inputs] = [noTokens(), noTokens(), noTokens()];

function total(tokens: Tokens): number {
  let sum = 0;
  for (let kind = 0; kind < tokens.length; kind++) sum += tokens[kind]!;
  return sum;
}

function addAll(tokens: Tokens, more: Tokens): void {
  for (let kind = 0; kind < tokens.length; kind++) tokens[kind]! += more[kind]!;
}

const outputTokens = ({ bytes, imageBytes }: Output, model: Model): number =>
  (bytes + imageBytes) / model.bytesPerToken + RESULT_TOKENS;

function addBlock(tokens: Tokens, block: Block, model: Model, times = 1): void {
  if (block.kind === 'thinking') tokens[THINKING]! += times * thinkingTokens(block, model);
  else if (block.kind === 'output') {
    tokens[REMINDERS]! += (times * block.reminderBytes) / model.bytesPerToken;
    tokens[RESULTS]! += times * outputTokens(block, model);
  } else {
    const framing = block.kind === 'call' ? CALL_TOKENS : 0;
    tokens[placeOf(kindOf(block))]! += times * (blockTokens(block, model) + framing);
  }
}

function scale(tokens: Tokens, times: number, from = 0): void {
  for (let kind = from; kind < tokens.length; kind++) tokens[kind]! *= times;
}

/** A reply's size is its output tokens, unless an old client recorded a placeholder. */
function replyTokens(turn: Turn, model: Model): Tokens {
  reply.fill(0);
  for (const block of turn.reply) addBlock(reply, block, model);
  const output = turn.request?.usage.output ?? 0;
  const visible = total(reply) - reply[THINKING]!;
  if (output <= MIN_STRETCH * visible) return reply;
  const thinks = reply[THINKING]! > 0;
  scale(reply, Math.min(share(output, visible), thinks ? 1 : MAX_STRETCH));
  if (thinks) reply[THINKING] = Math.max(0, output - visible);
  return reply;
}

export class Contents {
  /** By kind: the tokens that the last request took over from the one before it, and those that it added. */
  readonly old = noTokens();
  readonly added = noTokens();
  readonly tools = new ToolShares();
  /** Whether earlier thinking left the context just before the last request. */
  shedThinking = false;
  /** The entries of the listings that the last request added. */
  listed: (Listed & { tokens: number })[] = [];

  private readonly measured: Measured;
  private readonly earlierPrefix: number | undefined;
  private nextTurn = 0;
  private toolOf: Map<Block, string> | undefined;

  /** `earlierPrefix` is the starting prefix of the thread's window before this one. */
  constructor(measured: Measured, earlierPrefix: number | undefined) {
    this.measured = measured;
    this.earlierPrefix = earlierPrefix;
  }

  get prefixTokens(): number {
    return this.old[PREFIX]!;
  }

  get addedTokens(): number {
    return total(this.added);
  }

  /** The cost of each kind, given the price of a token that was taken over and of one that was added. */
  priced(oldUsd: number, addedUsd: number): number[] {
    return CONTEXT_KINDS.map((_, kind) => this.old[kind]! * oldUsd + this.added[kind]! * addedUsd);
  }

  /** Moves on to the request of this turn, which held `contextTokens`. */
  advance(turn: number, contextTokens: number): void {
    const { old, added, nextTurn: from } = this;
    const { turns } = this.measured.conversation;
    addAll(old, added);
    replies.fill(0);
    inputs.fill(0);
    this.shedThinking = false;
    this.listed = [];
    for (let index = from; index <= turn; index++) this.addTurn(index);
    this.nextTurn = turn + 1;

    const growth = contextTokens - total(old);
    const replied = total(replies);
    const estimate = total(inputs);
    const estimatedResults = inputs[RESULTS]!;
    const isShrunk = growth < MIN_STRETCH * (replied + estimate);
    const stretch = Math.min(from === 0 ? 1 : MAX_STRETCH, share(growth - replied, estimate));
    if (!isShrunk) scale(inputs, Math.max(MIN_STRETCH, stretch));
    added.set(replies);
    addAll(added, inputs);
    const gap = growth - total(added);
    // The definitions of the tools that a search loads are not in the transcript.
    const loaded = gap > 0 && from > 0 && loadsTools(turns[turn]!) ? gap : 0;
    if (gap < 0) this.shrink(-gap, isShrunk);
    else if (from === 0) this.start(gap, turns[turn]!.request?.usage.read ?? 0);
    else added[UNEXPLAINED]! += gap - loaded;

    this.addResults(from, turn, share(added[RESULTS]!, estimatedResults));
    if (loaded > 0) this.tools.add('ToolSearch', loaded);
    added[RESULTS]! += loaded;
  }

  private addResults(from: number, to: number, stretch: number): void {
    const { conversation, terms } = this.measured;
    for (let turn = from; turn <= to; turn++) {
      for (const { call, output } of conversation.turns[turn]!.results)
        this.tools.add(call.tool, stretch * outputTokens(output, terms[turn]!.recordedModel));
    }
  }

  private addTurn(index: number): void {
    const { terms, conversation } = this.measured;
    const { input, cleared, prompted } = conversation.turns[index]!;
    const model = terms[index]!.recordedModel;
    if (index > 0)
      addAll(replies, replyTokens(conversation.turns[index - 1]!, terms[index - 1]!.recordedModel));
    for (const block of input) {
      addBlock(inputs, block, model);
      if (block.kind !== 'attachment') continue;
      for (const entry of block.listed ?? [])
        this.listed.push({ ...entry, tokens: entry.bytes / model.bytesPerToken });
    }
    // Older models keep thinking only until the user speaks again.
    if ((prompted && !model.keepsThinking) || cleared?.some(({ kind }) => kind === 'thinking')) {
      this.shedThinking ||= this.old[THINKING]! > 0;
      this.old[THINKING] = replies[THINKING] = 0;
    }
    for (const block of cleared ?? []) if (block.kind === 'output') this.clear(block, model);
  }

  private clear(output: Block, model: Model): void {
    const { old } = this;
    const before = old[RESULTS]!;
    addBlock(old, output, model, -1);
    for (let kind = 0; kind < old.length; kind++) old[kind] = Math.max(0, old[kind]!);
    this.toolOf ??= new Map(this.measured.conversation.results.map((each) => [each.output, each.call.tool]));
    this.tools.remove(this.toolOf.get(output) ?? '', before - old[RESULTS]!);
  }

  /** Takes the tokens of a window's first request that its messages do not account for. */
  private start(tokens: number, read: number): void {
    const shared = read < MAX_PREFIX_TOKENS ? read : 0;
    const believable = this.earlierPrefix ?? (tokens < MAX_PREFIX_TOKENS ? tokens : shared);
    this.old[PREFIX] = Math.min(tokens, believable);
    this.added[UNEXPLAINED] = tokens - this.prefixTokens;
  }

  /** Takes out tokens that the request did not hold. The records do not say which, so the least certain go first. */
  private shrink(tokens: number, fromOld: boolean): void {
    const { old, added } = this;
    let left = tokens;
    const take = (held: number): number => {
      const taken = Math.min(left, held);
      left -= taken;
      return 1 - share(taken, held);
    };
    if (fromOld) {
      old[UNEXPLAINED]! *= take(old[UNEXPLAINED]!);
      const kept = take(total(old) - this.prefixTokens);
      scale(old, kept, PREFIX + 1);
      this.tools.scale(kept);
    }
    scale(added, take(total(added)));
    old[PREFIX]! *= take(this.prefixTokens);
  }
}
