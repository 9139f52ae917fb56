// The client announces its environment, its listings and its modes once, in attachments that hang on some row. After
// a plugin's compaction it announces what is missing again, but only from the second request on.

import { objectOf, listOf, stringOf, stringsOf, type Json } from '../../base/json.ts';
import { ensure } from '../../base/lists.ts';
import type { Attachment, Block } from '../../engine/conversation.ts';
import { isSentAgainAtOnce, isSentAgainLate } from '../../engine/notices.ts';
import type { Records } from './records.ts';

const MODE = /^(\w+_mode|\w+_effort)(?:_enter|_reentry|(_exit))?$/;

const isAttachment = (block: Block): block is Attachment => block.kind === 'attachment';
export const isAnnouncement = (block: Block): boolean => isAttachment(block) && isSentAgainLate(block.type);

/** For each mode, such as plan mode, its reminders since it was last left. */
function modeReminders(blocks: readonly Block[]): Attachment[][] {
  const byMode = new Map<string, Attachment[]>();
  for (const block of blocks.filter(isAttachment)) {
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
  private readonly reminders: Attachment[][];
  private readonly inForce: ReadonlySet<Block>;

  /** `blocks` are the whole context's. */
  constructor(blocks: readonly Block[]) {
    this.reminders = modeReminders(blocks);
    this.inForce = new Set(this.reminders.flat());
  }

  /** Whether it tells of a mode that has since been left. */
  isOutdated(block: Block): boolean {
    return isAttachment(block) && MODE.test(block.type) && !this.inForce.has(block);
  }

  /** Whether the context would have it after a fold, even if its row went. */
  isFree(block: Block): boolean {
    return (
      isAnnouncement(block) ||
      this.inForce.has(block) ||
      (isAttachment(block) && isSentAgainAtOnce(block.type))
    );
  }

  /** The text of each that still holds, and would be lost with these blocks. */
  lostWith(leaving: ReadonlySet<Block>, records: Records): string[] {
    const lost = [
      ...[...leaving].filter(isAnnouncement),
      ...this.reminders.filter((all) => all.every((block) => leaving.has(block))).map(([first]) => first!),
    ];
    return lost.map((block) => textOf(records.of(block))).filter(Boolean);
  }
}
