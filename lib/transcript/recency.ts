// Orders sessions by their last message. A file's time says little: a fork, a copy or a new title renews it.

import { readSync } from 'node:fs';
import { objectOf, stringOf, type Json } from '../base/json.ts';
import { withFile, type OpenFile } from '../base/lines.ts';
import { recordsOf } from './records.ts';

const FIRST_READ_BYTES = 4000;
const LARGEST_READ_BYTES = 64 * 2 ** 20;
const NEWLINE = 0x0a;

interface Dated {
  path: string;
  modifiedAt: number;
  /** When anything about the file last changed. Unlike `modifiedAt`, no archive or copy can set it back. */
  changedAt: number;
}

/** The last record first. It reads no more of the file than is asked for. */
function* recordsFromEnd(file: OpenFile): Generator<Json> {
  for (
    let end = file.bytes, size = FIRST_READ_BYTES;
    end > 0;
    size = Math.min(4 * size, LARGEST_READ_BYTES)
  ) {
    const start = Math.max(0, end - size);
    const chunk = Buffer.allocUnsafe(end - start);
    readSync(file.descriptor, chunk, 0, chunk.length, start);
    if (size === LARGEST_READ_BYTES && start > 0 && !chunk.includes(NEWLINE))
      throw new RangeError('line too long');
    while (end > start) {
      const newline = chunk.lastIndexOf(NEWLINE, end - start - 1);
      if (newline < 0 && start > 0) break;
      const line = { bytes: chunk.subarray(newline + 1, end - start), number: 0, ended: true };
      for (const { record } of recordsOf(file.path, line)?.reverse() ?? []) yield record;
      end = start + newline;
    }
  }
}

/** Opening a session only to leave it again writes such messages, and so does a compaction. They are no new work. */
function isBookkeeping({ isMeta, isCompactSummary, message }: Json): boolean {
  const { model, content } = objectOf(message) ?? {};
  const isLocalCommand = /^<(?:command-name|local-command-)/.test(stringOf(content) ?? '');
  return isMeta === true || isCompactSummary === true || model === '<synthetic>' || isLocalCommand;
}

/** Undefined for a file with no messages, such as one that holds only a title. */
function lastMessageAt({ path, modifiedAt }: Dated): number | undefined {
  try {
    return withFile(path, (file) => {
      let at: number | undefined;
      for (const record of recordsFromEnd(file)) {
        if ((record.type !== 'user' && record.type !== 'assistant') || record.isSidechain === true) continue;
        if (!isBookkeeping(record)) return Date.parse(stringOf(record.timestamp) ?? '') || modifiedAt;
        at = 0;
      }
      return at;
    });
  } catch {
    // It keeps a place, so that whoever reads it in full says what is wrong with it.
    return modifiedAt;
  }
}

/**
 * The files that hold messages, the latest first. Of a session and its unused fork, the newer file comes first.
 * No message is later than its file's last change, so older files are opened only if the caller goes on asking.
 */
export function* byLastMessage<File extends Dated>(files: readonly File[]): Generator<File> {
  const unopened = files.toSorted((a, b) => a.changedAt - b.changedAt);
  const opened: { file: File; at: number }[] = [];
  let latest = -Infinity;
  for (;;) {
    while (unopened.length > 0 && unopened.at(-1)!.changedAt >= latest) {
      const file = unopened.pop()!;
      const at = lastMessageAt(file);
      if (at === undefined) continue;
      opened.push({ file, at });
      latest = Math.max(latest, at);
    }
    opened.sort((a, b) => a.at - b.at || a.file.modifiedAt - b.file.modifiedAt);
    const next = opened.pop();
    if (!next) return;
    yield next.file;
    latest = opened.at(-1)?.at ?? -Infinity;
  }
}
