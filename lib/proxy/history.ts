// The ledger to the edits that stand, and a request's new edits back to the ledger.

import { EditedContext } from '../context/edited.ts';
import type { Measured } from '../context/measure.ts';
import type { Conversation, Result } from '../engine/conversation.ts';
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
import type { Edits } from '../policy/policy.ts';

/** What the ledger says of a conversation whose open turn is about to be sent. */
export interface History {
  identity: Identity;
  /** A pointer keeps the words that it was first given, in whatever session it turns up. */
  pointers: ReadonlyMap<Result, Pointer>;
  thinkingDropped: readonly number[];
  /** Whether the last request deferred results, and those of them that no earlier try has settled. */
  lastDeferred: boolean;
  unsettled: readonly Cut[];
  /** This very batch went out deferred before: a retry has to look the same. */
  retried: ReadonlyMap<Cut, Entry>;
}

export function historyOf(conversation: Conversation, decisions: Decisions, identity: Identity): History {
  const open = conversation.turns.length - 1;
  const pointers = new Map<Result, Pointer>();
  const retried = new Map<Cut, Entry>();
  const unsettled: Cut[] = [];
  let lastDeferred = false;
  for (const result of conversation.results) {
    const entry = decisions.on(result, identity);
    if (!entry) continue;
    const cut = { result, rule: entry.rule ?? '' };
    if (result.turn === open) {
      if (entry.event !== 'cut') retried.set(cut, entry);
      continue;
    }
    // A deferral that was not settled on the very next request has gone out whole since, and stays.
    if (result.turn === open - 1) {
      lastDeferred ||= entry.event !== 'cut';
      if (entry.event === 'defer') unsettled.push(cut);
    }
    if (isPointerNow(entry, conversation, result.turn)) pointers.set(result, pointerOf(entry));
  }
  const thinkingDropped = conversation.turns.flatMap(({ reply }, turn) =>
    reply.some((block) => block.kind === 'thinking' && decisions.droppedThinking(block.id, identity))
      ? turn
      : [],
  );
  return { identity, pointers, thinkingDropped, lastDeferred, unsettled, retried };
}

/** The context of the open turn, with the standing edits in place and the last request's batch settled. */
export function contextAfter(history: History, measured: Measured, spareBreakpoint: number): EditedContext {
  const { withheld } = measured.planner();
  return new EditedContext(measured, {
    cuts: [...history.pointers].map(([result, { rule }]) => ({ result, rule })),
    thinkingDropped: history.thinkingDropped,
    deferred: history.unsettled.filter(({ result }) => !withheld.has(result)),
    spareBreakpoint,
  }).begin(measured.terms.length - 1);
}

/** The lines that the ledger must hold before the request in hand goes out. */
export function newEntries(history: History, context: EditedContext, edits: Edits, now: number): Entry[] {
  const { conversation, terms } = context.measured;
  const { model, bindsThinking } = terms[context.turn]!;
  const base = (event: LedgerEvent): Entry => ({
    ...entryFor(event, history.identity, now),
    model: model.id,
    bound: bindsThinking || undefined,
  });
  const about = (event: LedgerEvent, { result, rule }: Cut): Entry => ({
    ...base(event),
    ...subjectOf(result),
    rule,
  });

  const droppedBefore = new Set(history.thinkingDropped);
  const thinking = [...context.thinkingDropped]
    .flatMap((turn) => (droppedBefore.has(turn) ? [] : conversation.turns[turn]!.reply))
    .flatMap((block) => (block.kind === 'thinking' ? block.id : []));
  const { cut = [], defer = [], trade } = edits;
  const isSettledAsPointer = ({ result }: Cut): boolean =>
    context.isCut(result) && !cut.some((other) => other.result === result);
  return [
    // First, so that a torn write cannot leave a cut without the thinking that it invalidates.
    ...(thinking.length > 0 ? [{ ...base('unthink'), thinking }] : []),
    ...history.unsettled.map((each) => about(isSettledAsPointer(each) ? 'drop' : 'keep', each)),
    ...cut.map((each) => ({ ...about('cut', each), cold: trade?.cold || undefined })),
    ...(history.retried.size > 0 ? [] : defer.map((each) => about('defer', each))),
  ];
}

export const pointersIn = ({ pointers, identity }: History, { cuts }: EditedContext): Map<Result, Pointer> =>
  new Map(
    cuts.map(({ result, rule }) => [
      result,
      pointers.get(result) ?? pointerOf({ ...entryFor('drop', identity, 0), ...subjectOf(result), rule }),
    ]),
  );
