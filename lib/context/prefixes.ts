// The prefixes of a conversation, at which the cache can hold an entry.

import type { Block, Conversation } from '../engine/conversation.ts';

/** Prefixes are numbered two to a turn: before its input, and with it. */
export const beforeInput = (turn: number): number => 2 * turn;
export const withInput = (turn: number): number => 2 * turn + 1;

/** A run of tool calls is one position, and so is a run of results. */
function positionsIn(blocks: readonly Block[]): number {
  let positions = 0;
  let previous = '';
  for (const { kind } of blocks) {
    if (kind !== previous || (kind !== 'call' && kind !== 'output')) positions++;
    previous = kind;
  }
  return positions;
}

/** The length of each prefix, in the positions by which a breakpoint looks back. */
export function positionsOf({ turns }: Conversation): Int32Array {
  const positions = new Int32Array(2 * turns.length);
  let position = 0;
  for (let turn = 0; turn < turns.length; turn++) {
    const { input, reply } = turns[turn]!;
    positions[beforeInput(turn)] = position;
    // The open turn will at least hold a prompt.
    positions[withInput(turn)] = position += Math.max(1, positionsIn(input));
    position += positionsIn(reply);
  }
  return positions;
}
