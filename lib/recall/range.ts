// Lists the entries that a range of two pointers stands for.

import type { OpenFile } from '../base/lines.ts';
import type { Block, Conversation } from '../engine/conversation.ts';
import { blockPointer, rangePointer } from '../engine/record-pointer.ts';
import { wholeTimeline } from '../engine/timeline.ts';
import { entriesAt } from '../transcript/contents.ts';
import type { EntryKind } from '../transcript/entries.ts';
import { readOpenTranscript } from '../transcript/read.ts';
import { callInBrief, startOf } from './describe.ts';

/** So that a page of them stays under what the client shows of a command's output. */
const PAGE_ENTRIES = 100;
const LENGTH = 160;
const ASIDE_LENGTH = 60;

export interface Listed {
  pointer: string;
  kind: EntryKind;
  /** How it starts. */
  text: string;
  /** Of the entry, with its result if it is a call. */
  bytes: number;
  failed: boolean;
}

export interface Page {
  entries: Listed[];
  /** The entries that did not fit. */
  rest?: { pointer: string; entries: number };
}

function pageOf(file: OpenFile, { results }: Conversation, blocks: readonly Block[], folder: string): Page {
  const inRange = new Set(blocks);
  const outputs = new Map(
    results.flatMap(({ call, output }) => (inRange.has(call) ? [[call as Block, output]] : [])),
  );
  const underCalls = new Set<Block>(outputs.values());
  const listed = blocks.filter((block) => block.bytes > 0 && !underCalls.has(block));
  // A page never ends among parallel calls, so that the next does not start with their results.
  let length = PAGE_ENTRIES;
  while (length > PAGE_ENTRIES / 2 && listed[length]?.kind === 'call' && listed[length - 1]!.kind === 'call')
    length--;
  const shown = listed.slice(0, length);
  const texts = entriesAt(file, [...shown, ...shown.flatMap((block) => outputs.get(block) ?? [])]);
  const entries = shown.flatMap((block): Listed | [] => {
    const entry = texts.get(block);
    if (!entry) return [];
    const { kind, call, text } = entry;
    const result = texts.get(outputs.get(block)!);
    return {
      pointer: blockPointer(block),
      kind,
      text: call
        ? callInBrief(call, folder, LENGTH)
        : startOf(text, ['thinking', 'note', 'log'].includes(kind) ? ASIDE_LENGTH : LENGTH),
      bytes: Buffer.byteLength(text) + Buffer.byteLength(result?.text ?? ''),
      failed: (result ?? entry).isError === true,
    };
  });
  const next = listed[length];
  return {
    entries,
    rest: next && { pointer: rangePointer(next, blocks.at(-1)!), entries: listed.length - length },
  };
}

/** Undefined unless both ends lie in the history of one thread of the file. */
export function listRange(file: OpenFile, first: string, last: string): Page | undefined {
  const { conversations, cwd = '' } = readOpenTranscript(file);
  const continued = new Set(conversations.map(({ previous }) => previous));
  for (const thread of conversations.filter((window) => !continued.has(window))) {
    const timeline = wholeTimeline(thread);
    const blocks = timeline.turns.flatMap(({ input, reply }) => [...input, ...reply]);
    const pointers = blocks.map(blockPointer);
    const [from, to] = [pointers.indexOf(first), pointers.lastIndexOf(last)].sort((a, b) => a - b);
    if (from! >= 0) return pageOf(file, timeline, blocks.slice(from, to! + 1), cwd);
  }
  return undefined;
}
