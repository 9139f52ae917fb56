// The ledger to a policy's state, and a policy's step back to the ledger.

import type { Result } from '../engine/conversation.ts';
import type { Cut } from '../engine/planner.ts';
import { pointerTo, type Pointer } from '../engine/pointer.ts';
import { LEDGER_VERSION, pointerOf, type Entry, type LedgerEvent } from '../ledger/entry.ts';
import { isPointerNow } from '../ledger/filtered.ts';
import type { Ledger } from '../ledger/ledger.ts';
import type { Edits } from '../policy/edits.ts';

export type Identity = Pick<Entry, 'session' | 'agent'>;

export const entryFor = (event: LedgerEvent, identity: Identity, now: number): Entry => ({
  v: LEDGER_VERSION,
  event,
  at: new Date(now).toISOString(),
  ...identity,
});

export class History {
  /** What the ledger held about this request's results before the policy ran. */
  readonly decisions = new Map<Result, Entry>();
  private readonly edits: Edits;
  private readonly identity: Identity;
  private readonly removedBefore: number;
  private readonly thinkingBefore: Set<number>;
  /** This very batch went out deferred before: a retry has to look the same. */
  private readonly repeated: Cut[] = [];

  /** Replays the ledger into `edits`, and leaves them at the start of the open turn. */
  constructor(edits: Edits, ledger: Ledger, identity: Identity) {
    this.edits = edits;
    this.identity = identity;
    const { conversation } = edits.layout;
    const open = conversation.turns.length - 1;
    const previous: Cut[] = [];
    let previousUnsettled = false;
    for (const result of conversation.results) {
      const entry = ledger.decisionOn(result, identity.session);
      if (!entry) continue;
      this.decisions.set(result, entry);
      const cut = { result, rule: entry.rule ?? '' };
      if (result.turn === open) {
        if (entry.event !== 'cut') this.repeated.push(cut);
        continue;
      }
      if (result.turn === open - 1 && entry.event !== 'cut') previous.push(cut);
      // A deferral that was not settled on the very next request has gone out whole since, and stays.
      if (entry.event === 'defer') previousUnsettled ||= result.turn === open - 1;
      else if (isPointerNow(entry, conversation, result.turn)) edits.drop(cut);
    }
    for (const [turn, { reply }] of conversation.turns.entries()) {
      if (reply.some((block) => block.kind === 'thinking' && ledger.tookThinking(block.id)))
        edits.dropThinking(turn);
    }
    this.removedBefore = edits.removed.length;
    this.thinkingBefore = new Set(edits.thinkingGone);
    edits.deferred = previous;
    edits.begin(open);
    edits.settled = !previousUnsettled;
  }

  /** Holds the policy to what was decided before, and returns what is new. */
  conclude(now: number): Entry[] {
    const { edits } = this;
    const { layout, turn } = edits;
    if (this.repeated.length > 0) edits.deferred = this.repeated;
    const { model, binds } = layout.turns[turn]!;
    const base = (event: LedgerEvent): Entry => ({
      ...entryFor(event, this.identity, now),
      model: model.id,
      bound: binds || undefined,
    });
    const about = (event: LedgerEvent, cut: Cut): Entry => {
      const { session, toolUseId, tool, rule, bytes, sha256 } = this.pointerFor(cut);
      return { ...base(event), session, tool_use_id: toolUseId, tool, rule, bytes, sha256 };
    };

    const entries = edits.removed.slice(this.removedBefore).map((cut) => {
      if (edits.awaiting.some(({ result }) => result === cut.result)) return about('drop', cut);
      return { ...about('cut', cut), cold: edits.weighed?.cold || undefined };
    });
    for (const cut of edits.awaiting) {
      if (this.decisions.get(cut.result)!.event === 'defer' && !edits.isRemoved(cut.result))
        entries.push(about('keep', cut));
    }
    if (this.repeated.length === 0) entries.push(...edits.deferred.map((cut) => about('defer', cut)));

    const thinking = [...edits.thinkingGone]
      .filter((gone) => !this.thinkingBefore.has(gone))
      .flatMap((gone) =>
        layout.conversation.turns[gone]!.reply.flatMap((block) =>
          block.kind === 'thinking' ? block.id : [],
        ),
      );
    // First, so that a torn write cannot leave a cut without the thinking that it invalidates.
    return thinking.length > 0 ? [{ ...base('unthink'), thinking }, ...entries] : entries;
  }

  /** The decisions that an earlier try of this very request may have made. */
  earlierTry(): Entry[] {
    const { turn } = this.edits;
    return [...this.decisions]
      .filter(([result, { event }]) => event !== 'defer' || result.turn === turn)
      .map(([, entry]) => entry);
  }

  pointers(): Map<Result, Pointer> {
    return new Map(this.edits.removed.map((cut) => [cut.result, this.pointerFor(cut)]));
  }

  /** A pointer keeps the words that it was first given, in whatever session it turns up. */
  private pointerFor({ result, rule }: Cut): Pointer {
    const entry = this.decisions.get(result);
    return entry ? pointerOf(entry) : pointerTo(result, rule, this.identity.session);
  }
}
