// The content of the reader's blocks, read again from their lines.

import { linesOf, type OpenFile } from '../base/lines.ts';
import { ensure } from '../base/lists.ts';
import type { Block } from '../engine/conversation.ts';
import { entriesOf, type Entry } from './entries.ts';
import { recordsOf } from './records.ts';

export function entriesAt(file: OpenFile, blocks: readonly Block[]): Map<Block, Entry | undefined> {
  const byLine = new Map<number, Block[]>();
  for (const block of blocks) ensure(byLine, block.origin, () => []).push(block);
  const entries = new Map<Block, Entry | undefined>();
  for (const line of linesOf(file)) {
    const wanted = byLine.get(line.number);
    if (!wanted) continue;
    const records = recordsOf(file.path, line) ?? [];
    for (const block of wanted) {
      const holder = records.findLast(({ record }) => record.uuid === (block.copy ?? block.record));
      entries.set(block, holder && entriesOf(holder.record)[block.part ?? 0]);
    }
    if (entries.size === blocks.length) break;
  }
  return entries;
}
