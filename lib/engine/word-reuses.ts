// Follows each distinctive word through a whole timeline, for policies that take out every kind of block.
// They take out the oldest first, so a word is gone once the newest block that held it is.

import type { Block, Conversation } from './conversation.ts';
import { WordTable } from './word-table.ts';

const STAYS = -1;

export interface Holder {
  block: Block;
  turn: number;
  inReply: boolean;
}

export interface WordReuses {
  holders: Holder[];
  /**
   * Each time that the model wrote a word which its context held, and which the last reply and the new input did
   * not, in triples: the turn, the word, and the newest holder.
   */
  uses: number[];
}

/** The words of blocks that `stay` are never lost. */
export function wordReuses(
  { turns, words }: Conversation,
  stays: (block: Block, turn: number) => boolean,
): WordReuses {
  if (!words) throw new Error('the conversation was read without its words');
  const { hashes } = words;
  const table = new WordTable(turns.length * 100);
  // Holders count from 1, since the table gives 0 for a new word.
  const holders: Holder[] = [{ block: turns[0]!.input[0]!, turn: 0, inReply: false }];
  const uses: number[] = [];
  // Where the recording compacted, the model saw only what came after, what was kept, and the summary.
  let firstSeen = 1;
  let alsoSeen = new Set<number>();

  function visit(block: Block, turn: number, inReply: boolean): void {
    const count = words!.countOf(block.words);
    if (count === 0) return;
    const holder = stays(block, turn) ? STAYS : holders.push({ block, turn, inReply }) - 1;
    for (let at = block.words + 1; at <= block.words + count; at++) {
      const word = hashes[at]!;
      const place = table.place(word);
      const newest = table.cells[place]!;
      if (newest === STAYS) continue;
      if (block.kind === 'summary' && newest > 0) {
        alsoSeen.add(word);
        continue;
      }
      if (
        inReply &&
        newest > 0 &&
        holders[newest]!.turn < turn &&
        (newest >= firstSeen || alsoSeen.has(word))
      )
        uses.push(turn, word, newest);
      table.cells[place] = holder;
    }
  }

  for (const [turn, { input, reply, compaction }] of turns.entries()) {
    if (compaction) {
      firstSeen = holders.length;
      alsoSeen = new Set([...compaction.kept].flatMap((block) => [...words.of(block.words)]));
    }
    for (const block of input) visit(block, turn, false);
    for (const block of reply) visit(block, turn, true);
  }
  return { holders, uses };
}
