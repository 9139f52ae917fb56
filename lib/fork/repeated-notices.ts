// After a compaction the client announces its environment, its instructions and its listings again. With the fold
// undone, the first announcement is back in the context.

import type { OpenFile } from '../base/lines.ts';
import type { Attachment, Block, Conversation } from '../engine/conversation.ts';
import { isSentAgainAtOnce, isSentAgainLate } from '../engine/notices.ts';
import { entriesAt } from '../transcript/contents.ts';

const isNotice = (type: string): boolean =>
  isSentAgainLate(type) || isSentAgainAtOnce(type) || type === 'nested_memory';

const noticesIn = ({ turns }: Conversation): Attachment[] =>
  turns.flatMap(({ input }) =>
    input.filter((block): block is Attachment => block.kind === 'attachment' && isNotice(block.type)),
  );

/** The notices since a fold that say, word for word, what the last of their kind said. */
export function repeatedNotices(
  file: OpenFile,
  before: Conversation,
  since: Conversation,
  isNew: (block: Block) => boolean,
): Attachment[] {
  const later = noticesIn(since).filter(isNew);
  if (later.length === 0) return [];
  const latest = new Map(noticesIn(before).map((block) => [block.type, block]));
  const entries = entriesAt(file, [...latest.values(), ...later]);
  return later.filter((block) => {
    const last = latest.get(block.type);
    latest.set(block.type, block);
    return last && entries.get(last)?.text === (entries.get(block)?.text ?? null);
  });
}
