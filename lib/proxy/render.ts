// A policy's edits, applied to a request body.

import { isObject, listOf, type Json } from '../base/json.ts';
import type { EditedContext } from '../context/edited.ts';
import { LOOK_BACK } from '../cost/cache.ts';
import { replaceOutput, splitContent } from '../engine/content.ts';
import { NEVER, type Result } from '../engine/conversation.ts';
import { isThinking } from '../engine/digest.ts';
import { assertPairing, pairingOf } from '../engine/pairing.ts';
import { pointerText, stubNote } from '../engine/pointer.ts';
import { blocksIn, writeBody, type Body } from './body.ts';
import type { Breakpoints } from './breakpoints.ts';
import { pointersIn, type History } from './history.ts';

/** Later thinking may be signed over it, so its wording is part of the ledger's format. */
const EMPTIED_REPLY = '[winnow: thinking cut]';

const pairing = (messages: Json[]): string => pairingOf(messages.flatMap(blocksIn));

function rewriteResult(
  { messages, received }: Body,
  { output }: Result,
  rewrite: (text: string) => string,
): void {
  // By place, because a message may hold two results with one call id.
  const place = received[output.origin]!.blocks.filter(({ kind }) => kind === 'output').indexOf(output);
  const block = blocksIn(messages[output.origin]!).filter(({ type }) => type === 'tool_result')[place]!;
  const inner = listOf(block.content)
    .filter(isObject)
    .findLast(({ cache_control: control }) => control);
  block.content = replaceOutput(block.content, rewrite(splitContent(block.content).text));
  if (inner) block.cache_control ??= inner.cache_control;
}

/** Returns the messages that this leaves empty, which have to be left out. */
function dropThinking({ messages, conversation }: Body, turns: Iterable<number>): Set<Json> {
  const emptied = new Set<Json>();
  for (const turn of turns) {
    const origins = [...new Set(conversation.turns[turn]!.reply.map(({ origin }) => origin))];
    const reply = origins.map((origin) => messages[origin]!);
    for (const message of reply) {
      if (!Array.isArray(message.content)) continue;
      message.content = message.content.filter((block) => !isThinking(block));
      if (listOf(message.content).length === 0) emptied.add(message);
    }
    // The API wants a reply after a system message, so there the turn stays.
    if (messages[origins[0]! - 1]?.role === 'system' && reply.every((message) => emptied.has(message))) {
      reply[0]!.content = [{ type: 'text', text: EMPTIED_REPLY }];
      emptied.delete(reply[0]!);
    }
  }
  return emptied;
}

/** Returns the turn that the spare breakpoint stands ahead of: NEVER if it was needed elsewhere. */
function placeBreakpoints(
  { inputStarts, conversation }: Body,
  breakpoints: Breakpoints,
  { turn, request }: EditedContext,
  lastDeferred: boolean,
): number {
  if (request.deferred.length > 0) breakpoints.endBefore(turn);
  // The last request's entry ends before its batch if that was deferred, and before its reply if not.
  const lastReply = conversation.turns[turn - 1]?.reply[0]?.origin ?? 0;
  const lastEntry = lastDeferred ? inputStarts[turn - 1]! : lastReply;
  if (request.firstCutTurn === NEVER && breakpoints.distanceFrom(lastEntry) >= LOOK_BACK) {
    breakpoints.addBefore(lastEntry);
    return NEVER;
  }
  if (request.spareBreakpoint !== NEVER) breakpoints.addBefore(inputStarts[request.spareBreakpoint]!);
  return request.spareBreakpoint;
}

export function renderBody(
  body: Body,
  breakpoints: Breakpoints,
  context: EditedContext,
  history: History,
): { bytes: Buffer; spareBreakpoint: number } {
  const { messages } = body;
  const before = pairing(messages);
  const pointers = pointersIn(history, context);

  const emptied = dropThinking(body, context.thinkingDropped);
  const spareBreakpoint = placeBreakpoints(body, breakpoints, context, history.lastDeferred);
  for (const [result, pointer] of pointers) rewriteResult(body, result, () => pointerText(pointer));
  for (const stub of context.measured.planner().referents.keys()) {
    const notes = context.cutReferents(stub).map((result) => stubNote(pointers.get(result)!));
    if (notes.length > 0) rewriteResult(body, stub, (text) => text + notes.join(''));
  }

  const kept = messages.filter((message) => !emptied.has(message));
  assertPairing(before, pairing(kept));
  return { bytes: writeBody(body, emptied), spareBreakpoint };
}
