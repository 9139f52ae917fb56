// "Needed later": the model wrote something that by then stood only in removed results.

import type { Block, Conversation } from '../engine/conversation.ts';
import type { Words } from './words.ts';

const ELSEWHERE = -1;

export interface Need {
  turn: number;
  /** The newest result that held the word: the one that would be fetched again. */
  result: number;
  word: number;
}

/**
 * The first time that the model wrote each word which only tool results had shown it. After that the word
 * stands in its own reply, so no policy can take it away. Found once, then checked against each policy.
 */
export class FirstUses {
  /** Triples: turn, word, and the newest link of its holders. */
  private readonly uses: number[] = [];
  /** Linked lists of results, newest first: a result's index, then the next link. Link 0 ends a list. */
  private readonly links: Int32Array;

  constructor({ turns }: Conversation, { hashes }: Words) {
    const countOf = (block: Block): number => (block.words < 0 ? 0 : hashes[block.words]!);
    let total = 0;
    for (const { input, reply } of turns) {
      for (const block of input) total += countOf(block);
      for (const block of reply) total += countOf(block);
    }
    // An open-addressed table, in pairs: a word, then its newest link or ELSEWHERE.
    const bits = 32 - Math.clz32(Math.ceil(total * 1.25) + 1);
    const table = new Int32Array(2 << bits);
    const links = (this.links = new Int32Array(2 * total + 2));
    let nextLink = 2;

    const visit = (block: Block, holder: number, writtenAt: number): void => {
      for (let at = block.words + 1, end = at + countOf(block); at < end; at++) {
        const word = hashes[at]!;
        let slot = (Math.imul(word, 0x9e3779b1) >>> (32 - bits)) << 1;
        while (table[slot] !== word && table[slot] !== 0) slot = (slot + 2) & (table.length - 1);
        table[slot] = word;
        const newest = table[slot + 1]!;
        if (newest === ELSEWHERE) continue;
        if (holder === ELSEWHERE) {
          if (newest > 0 && writtenAt >= 0) this.uses.push(writtenAt, word, newest);
          table[slot + 1] = ELSEWHERE;
        } else if (newest === 0 || links[newest] !== holder) {
          links[nextLink] = holder;
          links[nextLink + 1] = newest;
          table[slot + 1] = nextLink;
          nextLink += 2;
        }
      }
    };

    for (const [index, { input, results, reply }] of turns.entries()) {
      let next = 0;
      for (const block of input)
        visit(block, results[next]?.output === block ? results[next++]!.index : ELSEWHERE, -1);
      for (const block of reply) visit(block, ELSEWHERE, index);
    }
  }

  /** The uses whose every holder had been removed, in order. */
  needs(removedAt: Float64Array): Need[] {
    const { uses, links } = this;
    const needs: Need[] = [];
    for (let at = 0; at < uses.length; at += 3) {
      const turn = uses[at]!;
      const newest = uses[at + 2]!;
      let link = newest;
      while (link > 0 && removedAt[links[link]!]! <= turn) link = links[link + 1]!;
      if (link === 0) needs.push({ turn, result: links[newest]!, word: uses[at + 1]! });
    }
    return needs;
  }
}
