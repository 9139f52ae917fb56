// Short ids for the blocks of a transcript, as a fold's log and `search` show them and `recover` takes them.
// Logs are stored in sessions, so these spellings must keep their meaning.

import { hash } from 'node:crypto';
import type { Block } from './conversation.ts';

const DIGITS = 9;
const ID = `r[\\da-f]{${DIGITS}}(?:\\.[1-9]\\d*)?`;
const SAVED_OUTPUT = new RegExp(`^s[\\da-f]{${DIGITS}}$`);
const POINTER = new RegExp(`^(${ID})(?:\\.\\.(${ID}))?$`);

export type Place = Pick<Block, 'record' | 'part'>;

const digitsOf = (text: string): string => hash('sha256', text).slice(0, DIGITS);

/** From the record's uuid, which forks and copies of a session keep. Hashed, since not every uuid is random. */
export const recordId = (uuid: string): string => `r${digitsOf(uuid)}`;

/** For an output that the client saved in a file of its own. */
export const savedOutputPointer = (fileName: string): string => `s${digitsOf(fileName)}`;

export const isSavedOutputPointer = (text: string): boolean => SAVED_OUTPUT.test(text);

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
