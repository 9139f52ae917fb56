// What the ledger claims of a recorded conversation: the text that each request lacked, if it went through the filter.

import { ensure } from '../base/lists.ts';
import type { Models } from '../cost/models.ts';
import { hasThinking, type Conversation, type Result } from '../engine/conversation.ts';
import type { ConversationEvent, FilterAction, FilterActions } from './actions.ts';
import { conversationKey, isAbout, type Entry } from './entry.ts';
import { sizedRequests, sizeInBytes, type SizedRequest } from './sized-requests.ts';

/** A result, or one reply's thinking, that the filter leaves out of the requests from `from` up to `until`. */
export interface Removal {
  action: FilterAction;
  entry: Entry;
  /** The turn that holds the text. */
  turn: number;
  /** Missing for thinking, and where the transcript no longer has the text: in a fork. */
  result?: Result;
  bytes: number;
  from: number;
  until: number;
}

/** What the ledger knows of one request's way. `likely` is a decision that has no receipt in this transcript. */
export type Route = 'receipt' | 'likely' | 'off';

export interface Claims {
  sized: (SizedRequest | undefined)[];
  removals: Removal[];
  routes: Map<number, Route>;
}

/** Whether a decision makes this turn's result a pointer. Thinking that saw the original overrules a drop. */
export const isPointerNow = (entry: Entry, { turns }: Conversation, turn: number): boolean =>
  entry.event === 'cut' || (entry.event === 'drop' && !(entry.bound && hasThinking(turns[turn])));

export const isThinkingRemoval = ({ entry }: Removal): boolean => entry.event === 'unthink';

/** The actions that name a block of this conversation, and the turns and results that they name. */
function namedBy({ turns }: Conversation, { byBlockId }: FilterActions): Map<FilterAction, Named[]> {
  const named = new Map<FilterAction, Named[]>();
  const note = (id: string, block: Named): void => {
    for (const action of byBlockId.get(id) ?? []) ensure(named, action, () => []).push(block);
  };
  for (const [turn, { results, reply }] of turns.entries()) {
    for (const result of results) note(result.call.id, { turn, result });
    const thinking = reply.find((block) => block.kind === 'thinking');
    if (thinking) note(thinking.id, { turn });
  }
  return named;
}

type Named = Pick<Removal, 'turn' | 'result'>;

/** Of the results with an action's call id, those that it is about. `firstSentAt` is the turn of its receipt. */
function subjectsOf(action: FilterAction, named: Named[], firstSentAt: number | undefined): Named[] {
  const { entry } = action.removal!;
  if (entry.event === 'unthink') return named;
  const same = named.filter(({ result }) => result && isAbout(entry, result));
  if (same.length > 0 || firstSentAt === undefined) return same;
  // The receipt shows that the action was taken in this conversation, whatever has become of the text since.
  const { turn, result } = named.findLast(({ turn }) => turn < firstSentAt) ?? { turn: firstSentAt - 1 };
  if (result?.output.form === 'offloaded' || turn < 0) return [];
  return [{ turn, result: result?.output.form === 'text' ? result : undefined }];
}

/** The ledger's lines and times, placed among one conversation's turns. */
class Placement {
  readonly routes = new Map<number, Route>();
  /** The first turn whose request went out with an action's removal. */
  readonly firstSentAt = new Map<FilterAction, number>();
  private readonly sized: Claims['sized'];
  private readonly events: FilterActions['eventsByConversation'];
  /** This conversation's key in the ledger, if the filter has seen it, and its first line there. */
  private readonly own: string | undefined;
  private readonly start: ConversationEvent | undefined;

  constructor(sized: Claims['sized'], actions: FilterActions, key: string | undefined) {
    this.sized = sized;
    this.events = actions.eventsByConversation;
    let lastOwner: string | undefined;
    for (const [turn, sample] of sized.entries()) {
      for (const { action, entry } of actions.byRequest.get(sample?.request.requestId ?? '') ?? []) {
        this.routes.set(turn, 'receipt');
        lastOwner = action.owner;
        const from = entry.event === 'defer' ? turn + 1 : turn;
        if (!this.firstSentAt.has(action)) this.firstSentAt.set(action, from);
      }
    }
    this.own = key !== undefined && this.events.has(key) ? key : lastOwner;
    this.start = this.events.get(this.own ?? '')?.[0];
  }

  /** The turn whose request was on its way at that time, or the next one. */
  turnAt(time: number): number {
    const turn = this.sized.findIndex((sample) => sample && sample.request.usage.at >= time);
    return turn < 0 ? this.sized.length : turn;
  }

  /** The turns for which a removal stands. A copy of a session inherits what stood when the filter first saw it. */
  spanOf(action: FilterAction): [from: number, until: number] {
    const { entry, line } = action.removal!;
    const inherited = this.own !== undefined && action.owner !== this.own;
    const firstSentAt = this.firstSentAt.get(action);
    if (inherited && firstSentAt === undefined && line > (this.start?.line ?? 0)) return [0, 0];
    const decidedAt = Math.max(Date.parse(entry.at), inherited ? (this.start?.at ?? 0) : 0);
    const end = this.eventsFor(action.owner).find(
      ({ event, line: later }) =>
        later > line && (event === 'reset' || event === 'bypass' || (event === 'switch' && !entry.bound)),
    );
    return [
      firstSentAt ?? (entry.event === 'drop' ? 0 : this.turnAt(decidedAt)),
      end ? this.turnAt(end.at) : this.sized.length,
    ];
  }

  /** Notes the requests that the off switch let pass, and those with which the filter came back. */
  noteOffSwitch(owner: string): void {
    const events = this.eventsFor(owner).filter(({ event }) => event === 'pause' || event === 'resume');
    for (const [index, { event, at }] of events.entries()) {
      const from = this.turnAt(at);
      const until = event === 'resume' ? from + 1 : this.turnAt(events[index + 1]?.at ?? Infinity);
      for (let turn = from; turn < until; turn++) this.note(turn, event === 'pause' ? 'off' : 'likely');
    }
  }

  note(turn: number, witness: Route): void {
    if (!this.routes.has(turn)) this.routes.set(turn, witness);
  }

  private eventsFor(owner: string): ConversationEvent[] {
    const owners = this.events.get(owner) ?? [];
    if (this.own === undefined || owner === this.own) return owners;
    const before = owners.filter(({ line }) => line < (this.start?.line ?? Infinity));
    // The copy starts with the filter on, unless it has a pause of its own.
    const paused = before.findLast(({ event }) => event === 'pause' || event === 'resume')?.event === 'pause';
    const fresh = paused && this.start ? [{ ...this.start, event: 'resume' as const }] : [];
    return [...before, ...fresh, ...this.events.get(this.own)!];
  }
}

/** The stretches of turns on models that do not bind thinking: only there do decisions made on such a model apply. */
function unboundStretches({ turns }: Conversation, models: Models): [number, number][] {
  const stretches: [number, number][] = [];
  for (const [turn, { model }] of turns.entries()) {
    if (models.get(model).bindsThinking) continue;
    const last = stretches.at(-1);
    if (last?.[1] === turn) last[1]++;
    else stretches.push([turn, turn + 1]);
  }
  return stretches;
}

/** `session` tells a main conversation from its copies, which share its call ids. */
export function claimsOn(
  conversation: Conversation,
  actions: FilterActions,
  { models, session }: { models: Models; session: string },
): Claims {
  const { turns, subagent } = conversation;
  const sized = sizedRequests(conversation, models);
  const place = new Placement(sized, actions, subagent ? undefined : conversationKey({ session }));
  const named = namedBy(conversation, actions);
  const candidates = [...new Set([...named.keys(), ...place.firstSentAt.keys()])].filter(
    ({ removal }) => removal,
  );
  const unbound = unboundStretches(conversation, models);
  const open = turns.length - 1;
  const removals: Removal[] = [];
  /** Two proxies can each decide on the same result, but it leaves a request only once. */
  const removedUntil = new Map<Result, number>();

  for (const action of candidates.sort((a, b) => a.removal!.line - b.removal!.line)) {
    const { entry } = action.removal!;
    const firstSentAt = place.firstSentAt.get(action);
    const subjects = subjectsOf(action, named.get(action) ?? [], firstSentAt);
    const [start, end] = subjects.length > 0 ? place.spanOf(action) : [0, 0];
    for (const { turn, result } of subjects) {
      if (entry.event !== 'unthink' && !isPointerNow(entry, conversation, turn)) continue;
      const { reply, model } = turns[turn]!;
      const thinking = entry.thinking && reply.filter(({ kind }) => kind === 'thinking');
      const bytes = thinking ? sizeInBytes(thinking, models.get(model)) : (entry.bytes ?? 0);
      const first = Math.max(start, turn + 1, (result && removedUntil.get(result)) ?? 0);
      // In a fork the pointer is the text, so from there on it is not the filter's doing.
      const forkedAt =
        result || thinking ? -1 : sized.findIndex((at, index) => index >= turn && at?.request.prunedTokens);
      const last = Math.min(end, open, forkedAt < 0 ? open : forkedAt + 1);
      for (const stretch of entry.bound ? [[0, open] as const] : unbound) {
        const [from, until] = [Math.max(first, stretch[0]), Math.min(last, stretch[1])];
        if (from >= until) continue;
        removals.push({ action, entry, turn, result, bytes, from, until });
        if (result) removedUntil.set(result, until);
        if (from === first && !action.hasReceipt) place.note(from, 'likely');
      }
    }
  }
  for (const owner of new Set(removals.map(({ action }) => action.owner))) place.noteOffSwitch(owner);
  return { sized, removals, routes: place.routes };
}
