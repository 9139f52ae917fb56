// Follows each distinctive word through a conversation: which result brought it in, and when the model used it.

import type { Block, Conversation } from './conversation.ts';
import { WordTable } from './word-table.ts';
import { isLine } from './words.ts';

const ELSEWHERE = -1;

/** The model wrote something that by then stood only in results that were cut. */
export interface Need {
  turn: number;
  /** The newest result that held the word: the one that would be fetched again. */
  holder: number;
  word: number;
}

export class WordUses {
  /** For each result, how many names and lines it was the first to show. Known as soon as it arrives. */
  readonly newNames: Int32Array;
  readonly newLines: Int32Array;
  /**
   * The first time that the model wrote each word which only results had shown it, in triples: turn, word,
   * newest link. After that the word stands in its own reply, so no policy can take it away.
   */
  private readonly uses: number[] = [];
  /** Linked lists of the results that hold a word, newest first: an index, then the next link or 0. */
  private readonly links: Int32Array;
  private nextLink = 2;

  constructor({ turns, results, words }: Conversation) {
    if (!words) throw new Error('the conversation was read without its words');
    let total = 0;
    for (const { output } of results) total += words.countOf(output.words);
    this.newNames = new Int32Array(results.length);
    this.newLines = new Int32Array(results.length);
    this.links = new Int32Array(2 * total + 2);
    const table = new WordTable(total);
    const visit = (block: Block, holder: number, writtenAt: number): void =>
      this.visit(table, words.hashes, block.words + 1, words.countOf(block.words), holder, writtenAt);

    for (const [index, { input, results, reply }] of turns.entries()) {
      let next = 0;
      for (const block of input)
        visit(block, results[next]?.output === block ? results[next++]!.index : ELSEWHERE, -1);
      for (const block of reply) visit(block, ELSEWHERE, index);
    }
  }

  /** The uses whose every holder had been cut, in order. */
  needs(cutAt: Float64Array): Need[] {
    const { uses, links } = this;
    const needs: Need[] = [];
    for (let at = 0; at < uses.length; at += 3) {
      const turn = uses[at]!;
      const newest = uses[at + 2]!;
      let link = newest;
      while (link > 0 && cutAt[links[link]!]! <= turn) link = links[link + 1]!;
      if (link === 0) needs.push({ turn, holder: links[newest]!, word: uses[at + 1]! });
    }
    return needs;
  }

  private visit(
    table: WordTable,
    hashes: Int32Array,
    start: number,
    count: number,
    holder: number,
    writtenAt: number,
  ): void {
    const { links } = this;
    for (let at = start; at < start + count; at++) {
      const place = table.place(hashes[at]!);
      const newest = table.cells[place]!;
      if (newest === ELSEWHERE) continue;
      if (holder === ELSEWHERE) {
        if (newest > 0 && writtenAt >= 0) this.uses.push(writtenAt, hashes[at]!, newest);
        table.cells[place] = ELSEWHERE;
      } else if (newest === 0 || links[newest] !== holder) {
        if (newest === 0) (isLine(hashes[at]!) ? this.newLines : this.newNames)[holder]!++;
        table.cells[place] = this.nextLink;
        links[this.nextLink++] = holder;
        links[this.nextLink++] = newest;
      }
    }
  }
}
