// Short ids for the blocks of a transcript, as a fold's log and `search` show them and `recover` takes them.
// Logs are stored in sessions, so these spellings must keep their meaning.

import { hash } from 'node:crypto';
import type { Block } from './conversation.ts';

const DIGITS = 9;
const UUID_END = new RegExp(`[\\da-f]{${DIGITS}}$`);
const ID = `[rh][\\da-f]{${DIGITS}}(?:\\.[1-9]\\d*)?`;
const POINTER = new RegExp(`^(${ID})(?:\\.\\.(${ID}))?$`);

export type Place = Pick<Block, 'record' | 'part'>;

/**
 * The end of the record's uuid, which forks keep and which can be found in a file without parsing it. A uuid of
 * some other form is hashed.
 */
export function recordId(uuid: string): string {
  const end = UUID_END.exec(uuid)?.[0];
  return end ? `r${end}` : `h${hash('sha256', uuid).slice(0, DIGITS)}`;
}

/** Such as `r3f9c01a7e`, or `r3f9c01a7e.2` for a later block of the same record. */
export const blockPointer = ({ record, part }: Place): string => recordId(record) + (part ? `.${part}` : '');

/** Stands for both blocks and all that came between them in the thread's whole history. */
export function rangePointer(first: Place, last: Place): string {
  const [from, to] = [blockPointer(first), blockPointer(last)];
  return from === to ? from : `${from}..${to}`;
}

/** The ends of a range, or one block's pointer alone. Undefined for any other text. */
export function readRecordPointer(text: string): { first: string; last: string | undefined } | undefined {
  const [, first, last] = POINTER.exec(text) ?? [];
  return first ? { first, last } : undefined;
}

/** What the line of a pointer's record is sure to contain. */
export const needleFor = (pointer: string): string =>
  pointer.startsWith('r') ? `${pointer.slice(1, DIGITS + 1)}"` : '"';

/** A record's blocks in the order of their parts. Thinking goes last, since a fork may take it out. */
export const inPartOrder = <Item>(blocks: readonly Item[], isThinking: (block: Item) => boolean): Item[] => [
  ...blocks.filter((block) => !isThinking(block)),
  ...blocks.filter(isThinking),
];

/** Tells a record's blocks where they are. */
export function placeBlocks(blocks: readonly Block[], uuid: string): void {
  for (const block of blocks) block.record = uuid;
  if (blocks.length < 2) return;
  for (const [part, block] of inPartOrder(blocks, ({ kind }) => kind === 'thinking').entries())
    block.part = part;
}
