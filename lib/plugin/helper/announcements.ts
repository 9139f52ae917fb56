// The client announces its environment and its listings once, in attachments that hang on some row. After a
// plugin's compaction it announces what is missing again, but only from the second request on. So a fold keeps
// those rows where that is cheap, and otherwise repeats their announcements in a note.

import { objectOf, listOf, stringOf, stringsOf, type Json } from '../../base/json.ts';
import { ensure, sumOf } from '../../base/lists.ts';
import { bytesOf, type Attachment, type Block } from '../../engine/conversation.ts';
import { NOTE_MARK } from '../protocol.ts';
import { rowIdOf, type Records } from './records.ts';

const ANNOUNCEMENT =
  /^(?:environment|model|output_style|skill_listing|(?:agent_listing|deferred_tools|mcp_instructions)_delta)$/;
/** The client puts these back by itself, in time, if no row holds them. */
const SUPPLIED_ANYWAY = /^(?:instructions|session_context|date|remote_session_change)$/;
const MODE = /^(\w+_mode|\w+_effort)(?:_enter|_reentry|(_exit))?$/;

const HEAD_NOTE = `${NOTE_MARK} Anything else that comes before the log is old, and has been acted on. It stays only for the notices that came with it.`;
const REPEAT_NOTE = `${NOTE_MARK} These notices from earlier in the conversation still hold.`;

export interface Announced {
  head: string[];
  note: string | undefined;
  /** What the head holds that the context would not have had anyway. */
  extraBytes: number;
}

const isAttachment = (block: Block): block is Attachment => block.kind === 'attachment';
const isAnnouncement = (block: Block): boolean => isAttachment(block) && ANNOUNCEMENT.test(block.type);

/** For each mode, such as plan mode, its reminders since it was last left. */
function modeReminders(blocks: readonly Block[]): Map<string, Attachment[]> {
  const byMode = new Map<string, Attachment[]>();
  for (const block of blocks.filter(isAttachment)) {
    const [, mode, exit] = MODE.exec(block.type) ?? [];
    if (exit) byMode.delete(mode!);
    else if (mode) ensure(byMode, mode, () => []).push(block);
  }
  return byMode;
}

/** Older clients did not record the text that they sent. */
function textOf({ rendered, attachment }: Json): string {
  const sent = listOf(rendered).flatMap((part) => stringOf(objectOf(part)?.content) ?? []);
  if (sent.length > 0) return sent.join('\n');
  const { type, content, addedLines, addedBlocks } = objectOf(attachment) ?? {};
  const lines = stringsOf([content, addedLines, addedBlocks].flat());
  return lines.length > 0 ? [`${String(type)}:`, ...lines].join('\n') : '';
}

/** `blocks` are the whole context's, and `old` those that leave it. `rows` are the rows that could be kept. */
export function announcedAfter(
  { blocks, old }: { blocks: readonly Block[]; old: readonly Block[] },
  rows: ReadonlySet<string>,
  records: Records,
  requestFollows: boolean,
): Announced {
  const reminders = [...modeReminders(blocks).values()];
  const inForce = new Set<Block>(reminders.flat());
  const byRow = new Map<string | undefined, Block[]>();
  for (const block of old) ensure(byRow, records.rowOf(block), () => []).push(block);

  const kept = new Set<Block>();
  let extraBytes = 0;
  for (const [row, own] of byRow) {
    if (!rows.has(row!) || !own.some(isAnnouncement)) continue;
    // A result needs its call.
    const calls = own.flatMap((block) =>
      block.kind === 'output' ? old.filter((call) => call.kind === 'call' && call.id === block.callId) : [],
    );
    const all = [...calls.flatMap((call) => byRow.get(rowIdOf(call)) ?? []), ...own];
    const isUnfit = (block: Block): boolean =>
      !rows.has(records.rowOf(block)!) ||
      block.kind === 'thinking' ||
      (block.kind === 'summary' && records.holdsLog(block)) ||
      (block.kind === 'call' && (calls.length !== 1 || block !== calls[0])) ||
      (isAttachment(block) && MODE.test(block.type) && !inForce.has(block));
    const isFree = (block: Block): boolean =>
      isAnnouncement(block) ||
      inForce.has(block) ||
      (isAttachment(block) && SUPPLIED_ANYWAY.test(block.type));
    const cost = sumOf(all, (block) => (isFree(block) ? 0 : bytesOf(block)));
    if (all.some(isUnfit) || cost >= sumOf(own.filter(isAnnouncement), bytesOf)) continue;
    for (const block of all) kept.add(block);
    extraBytes += cost;
  }

  const leaving = new Set(old.filter((block) => !kept.has(block)));
  const missing = [
    ...[...leaving].filter(isAnnouncement),
    ...reminders.filter((all) => all.every((block) => leaving.has(block))).map(([first]) => first!),
  ];
  const repeated = requestFollows ? missing.map((block) => textOf(records.of(block))).filter(Boolean) : [];
  const parts = [
    ...(kept.size > 0 ? [HEAD_NOTE] : []),
    ...(repeated.length > 0 ? [REPEAT_NOTE, ...repeated] : []),
  ];
  return {
    head: [...new Set([...kept].map((block) => records.rowOf(block)!))],
    note: parts.length > 0 ? parts.join('\n') : undefined,
    extraBytes,
  };
}
