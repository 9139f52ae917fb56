// The client announces its environment, its listings and its modes once, in attachments that hang on some row. After
// a plugin's compaction it announces what is missing again, but only from the second request on.

import { objectOf, listOf, stringOf, stringsOf, type Json } from '../../base/json.ts';
import { ensure } from '../../base/lists.ts';
import { bytesOf, type Attachment, type Block } from '../../engine/conversation.ts';
import { isSentAgainAtOnce, isSentAgainLate } from '../../engine/notices.ts';
import { sharesInForce } from './in-force.ts';
import type { Records } from './records.ts';

const MODE = /^(\w+_mode|\w+_effort)(?:_enter|_reentry|(_exit))?$/;

const isAttachment = (block: Block): block is Attachment => block.kind === 'attachment';

export interface Repeat {
  block: Block;
  text: string;
}

/** For each mode, such as plan mode, its reminders since it was last left. */
function modeReminders(blocks: readonly Attachment[]): Attachment[][] {
  const byMode = new Map<string, Attachment[]>();
  for (const block of blocks) {
    const [, mode, exit] = MODE.exec(block.type) ?? [];
    if (exit) byMode.delete(mode!);
    else if (mode) ensure(byMode, mode, () => []).push(block);
  }
  return [...byMode.values()];
}

/** Older clients did not record the text that they sent. */
function textOf({ rendered, attachment }: Json): string {
  const sent = listOf(rendered).flatMap((part) => stringOf(objectOf(part)?.content) ?? []);
  if (sent.length > 0) return sent.join('\n');
  const { type, content, addedLines, addedBlocks } = objectOf(attachment) ?? {};
  const lines = stringsOf([content, addedLines, addedBlocks].flat());
  return lines.length > 0 ? [`${String(type)}:`, ...lines].join('\n') : '';
}

export class Announcements {
  private readonly records: Records;
  private readonly reminders: Attachment[][];
  private readonly inForce: ReadonlyMap<Block, number>;
  /** Of the other notices, one of each kind that the client would send again. */
  private readonly sentAnyway: ReadonlySet<Block>;

  /** `blocks` are the whole context's. */
  constructor(blocks: readonly Block[], records: Records) {
    const attachments = blocks.filter(isAttachment);
    this.records = records;
    this.reminders = modeReminders(attachments);
    this.inForce = sharesInForce(
      attachments.filter(({ type }) => isSentAgainLate(type)),
      (block) => objectOf(records.of(block).attachment) ?? {},
    );
    const atOnce = attachments
      .filter(({ type }) => isSentAgainAtOnce(type))
      .sort((a, b) => a.bytes - b.bytes);
    const largest = new Map(atOnce.map((block) => [block.type, block]));
    this.sentAnyway = new Set([...largest.values(), ...this.reminders.map(([first]) => first!)]);
  }

  /** Whether it tells of a mode that has since been left. */
  isOutdated(block: Block): boolean {
    return isAttachment(block) && MODE.test(block.type) && !this.reminders.some((all) => all.includes(block));
  }

  /** How much of an announcement still holds. 0 for any other block. */
  bytesInForce(block: Block): number {
    return bytesOf(block) * (this.inForce.get(block) ?? 0);
  }

  /** How much of a block the context would have after a fold, even if its row went. */
  freeBytes(block: Block): number {
    return this.sentAnyway.has(block) ? bytesOf(block) : this.bytesInForce(block);
  }

  /** The text of each that still holds, and would be lost with these blocks. */
  lostWith(leaving: ReadonlySet<Block>): Repeat[] {
    const lost = [
      ...[...this.inForce.keys()].filter((block) => leaving.has(block)),
      ...this.reminders.filter((all) => all.every((block) => leaving.has(block))).map(([first]) => first!),
    ];
    return lost
      .map((block) => ({ block, text: textOf(this.records.of(block)) }))
      .filter(({ text }) => text !== '');
  }
}
