// The ledger to a policy's state, and a policy's step back to the ledger.

import type { Result } from '../engine/conversation.ts';
import type { Cut } from '../engine/planner.ts';
import type { Pointer } from '../engine/pointer.ts';
import type { Decisions } from '../ledger/decisions.ts';
import {
  entryFor,
  pointerOf,
  subjectOf,
  type Entry,
  type Identity,
  type LedgerEvent,
} from '../ledger/entry.ts';
import { isPointerNow } from '../ledger/claims.ts';
import type { Edits } from '../policy/edits.ts';
import { settleDeferred } from '../policy/filter.ts';

export class History {
  /** This very batch went out deferred before: a retry has to look the same. */
  readonly repeated = new Map<Cut, Entry>();
  private readonly edits: Edits;
  private readonly identity: Identity;
  /** A pointer keeps the words that it was first given, in whatever session it turns up. */
  private readonly recorded = new Map<Result, Pointer>();
  /** The last turn's deferred results that no earlier try has settled, and what becomes of each. */
  private readonly settlements: [Cut, 'drop' | 'keep'][];
  private readonly removedBefore: number;
  private readonly thinkingBefore: Set<number>;

  /**
   * Replays the decisions into `edits`, begins the open turn, and settles the last turn's batch.
   * What the planner withholds stays.
   */
  constructor(edits: Edits, decisions: Decisions, identity: Identity) {
    this.edits = edits;
    this.identity = identity;
    const { conversation, planner } = edits.layout;
    const open = conversation.turns.length - 1;
    const previous: Cut[] = [];
    const unsettled: Cut[] = [];
    for (const result of conversation.results) {
      const entry = decisions.on(result, identity);
      if (!entry) continue;
      const cut = { result, rule: entry.rule ?? '' };
      if (result.turn === open) {
        if (entry.event !== 'cut') this.repeated.set(cut, entry);
        continue;
      }
      // A deferral that was not settled on the very next request has gone out whole since, and stays.
      if (result.turn === open - 1) {
        if (entry.event !== 'cut') previous.push(cut);
        if (entry.event === 'defer') unsettled.push(cut);
      }
      if (!isPointerNow(entry, conversation, result.turn)) continue;
      edits.drop(cut);
      this.recorded.set(result, pointerOf(entry));
    }
    for (const [turn, { reply }] of conversation.turns.entries()) {
      if (reply.some((block) => block.kind === 'thinking' && decisions.tookThinking(block.id, identity)))
        edits.dropThinking(turn);
    }

    edits.deferred = unsettled.filter(({ result }) => !planner.withheld.has(result));
    edits.begin(open);
    settleDeferred(edits);
    edits.awaiting = previous;
    edits.settled = true;
    this.settlements = unsettled.map((cut) => [cut, edits.isRemoved(cut.result) ? 'drop' : 'keep']);
    this.removedBefore = edits.removed.length;
    this.thinkingBefore = new Set(edits.thinkingGone);
  }

  /** Holds the policy to what was decided before, and returns what is new. */
  conclude(now: number): Entry[] {
    const { edits } = this;
    const { layout, turn } = edits;
    const { model, binds } = layout.turns[turn]!;
    const base = (event: LedgerEvent): Entry => ({
      ...entryFor(event, this.identity, now),
      model: model.id,
      bound: binds || undefined,
    });
    const about = (event: LedgerEvent, cut: Cut): Entry => ({
      ...base(event),
      ...subjectOf(cut.result),
      rule: cut.rule,
    });

    const thinking = [...edits.thinkingGone]
      .filter((gone) => !this.thinkingBefore.has(gone))
      .flatMap((gone) => layout.conversation.turns[gone]!.reply)
      .flatMap((block) => (block.kind === 'thinking' ? block.id : []));
    const cold = edits.weighed?.cold || undefined;
    const entries = [
      // First, so that a torn write cannot leave a cut without the thinking that it invalidates.
      ...(thinking.length > 0 ? [{ ...base('unthink'), thinking }] : []),
      ...this.settlements.map(([cut, event]) => about(event, cut)),
      ...edits.removed.slice(this.removedBefore).map((cut) => ({ ...about('cut', cut), cold })),
    ];
    if (this.repeated.size > 0) edits.deferred = [...this.repeated.keys()];
    else entries.push(...edits.deferred.map((cut) => about('defer', cut)));
    return entries;
  }

  /** The results that become pointers with this request. */
  get newlyRemoved(): Result[] {
    return this.edits.removed.flatMap(({ result }) => (this.recorded.has(result) ? [] : result));
  }

  pointers(): Map<Result, Pointer> {
    return new Map(this.edits.removed.map((cut) => [cut.result, this.pointerFor(cut)]));
  }

  private pointerFor({ result, rule }: Cut): Pointer {
    return (
      this.recorded.get(result) ??
      pointerOf({ ...entryFor('drop', this.identity, 0), ...subjectOf(result), rule })
    );
  }
}
