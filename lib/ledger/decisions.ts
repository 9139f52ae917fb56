// What the ledger's lines add up to: which decisions stand for a conversation.

import { ensure } from '../base/lists.ts';
import type { Result } from '../engine/conversation.ts';
import { conversationKey, isAbout, isAboutResult, isReceipt, type Entry, type Identity } from './entry.ts';

/** A line from a slower proxy must not undo a later decision. */
const FINALITY: Partial<Record<Entry['event'], number>> = { defer: 1, keep: 2, drop: 2, cut: 3 };

/** A conversation. The numbers count the ledger's entries. */
interface ConversationState {
  startedAt: number;
  resetAt: number;
  switchedAt: number;
  paused: boolean;
  bypassed: boolean;
}

interface Decision {
  entry: Entry;
  number: number;
  owner: ConversationState;
}

const isSameResult = (a: Entry, b: Entry): boolean => a.sha256 === b.sha256 && a.reuse === b.reuse;

const isVoid = (
  { entry, number }: Decision,
  { resetAt, switchedAt }: ConversationState,
  asOf = Infinity,
): boolean =>
  (number < resetAt && resetAt < asOf) || (!entry.bound && number < switchedAt && switchedAt < asOf);

/** A copy of a session inherits what stood when it was first seen, and from then on goes its own way. */
function standsFor(decision: Decision, viewer: ConversationState | undefined): boolean {
  if (!viewer || viewer === decision.owner) return !isVoid(decision, decision.owner);
  return (
    decision.number < viewer.startedAt &&
    !isVoid(decision, decision.owner, viewer.startedAt) &&
    !isVoid(decision, viewer)
  );
}

export class Decisions {
  private readonly results = new Map<string, Decision[]>();
  private readonly thinking = new Map<string, Decision[]>();
  private readonly conversations = new Map<string, ConversationState>();
  /** The lines, among the decisions, whose request the API accepted. */
  private readonly accepted = new WeakSet<Entry>();
  private count = 0;

  get isEmpty(): boolean {
    return this.results.size === 0;
  }

  stateOf(identity: Identity | undefined): Readonly<ConversationState> | undefined {
    return identity && this.conversations.get(conversationKey(identity));
  }

  /** The decision that stands on a result. */
  on(result: Result, identity: Identity | undefined): Entry | undefined {
    const viewer = this.stateOf(identity);
    let found: Entry | undefined;
    for (const decision of this.results.get(result.call.id) ?? []) {
      const { entry } = decision;
      if (!isAbout(entry, result) || !standsFor(decision, viewer)) continue;
      if (!found || FINALITY[entry.event]! > FINALITY[found.event]!) found = entry;
    }
    return found;
  }

  /** Whether the API accepted a request that carried this decision. */
  wasAccepted(entry: Entry): boolean {
    return this.accepted.has(entry);
  }

  /** Every decision on a result with this call id, whether or not it still stands. */
  about(toolUseId: string): Entry[] {
    return this.results.get(toolUseId)?.map(({ entry }) => entry) ?? [];
  }

  droppedThinking(id: string, identity: Identity | undefined): boolean {
    return this.thinking.get(id)?.some((decision) => standsFor(decision, this.stateOf(identity))) ?? false;
  }

  absorb(entry: Entry): void {
    if (isReceipt(entry)) return this.absorbReceipt(entry);
    const number = ++this.count;
    const owner = ensure(this.conversations, conversationKey(entry), () => ({
      startedAt: number,
      resetAt: 0,
      switchedAt: 0,
      paused: false,
      bypassed: false,
    }));
    const { event, tool_use_id: id, thinking = [] } = entry;
    const hold = (
      map: Map<string, Decision[]>,
      key: string,
      kept: (decision: Decision) => boolean = () => true,
    ): void => void map.set(key, [...(map.get(key) ?? []).filter(kept), { entry, number, owner }]);

    // A deferral is of no more use once it is settled.
    if (isAboutResult(entry) && id !== undefined)
      hold(
        this.results,
        id,
        (decision) =>
          decision.owner !== owner ||
          decision.entry.event !== 'defer' ||
          !isSameResult(decision.entry, entry),
      );
    for (const block of thinking) hold(this.thinking, block);
    if (event === 'pause' || event === 'resume') owner.paused = event === 'pause';
    if (event === 'reset' || event === 'bypass') owner.resetAt = number;
    if (event === 'bypass') owner.bypassed = true;
    if (event === 'switch') owner.switchedAt = number;
  }

  /** A receipt only repeats a decision. */
  private absorbReceipt(receipt: Entry): void {
    const owner = this.stateOf(receipt);
    const repeated = this.results
      .get(receipt.tool_use_id ?? '')
      ?.findLast(
        ({ entry, ...decision }) =>
          decision.owner === owner && entry.event === receipt.event && isSameResult(entry, receipt),
      );
    if (repeated) this.accepted.add(repeated.entry);
  }
}
