// The thinking that each request lacked because of the filter: what a cut took, and what the client stripped.
//
// A model that binds thinking refuses a block once the text before it differs from what it saw, as when a filtered
// session is resumed without the filter. The client then strips all thinking and tries again, and does not always
// record that. So a request that was answered in spite of such a block went without any.

import { sumOf } from '../../base/lists.ts';
import type { Measured } from '../../context/measure.ts';
import { hasThinking } from '../../engine/conversation.ts';
import { isThinkingRemoval, type Removal } from '../../ledger/claims.ts';
import type { Sent } from '../../ledger/sent.ts';

/** By turn, in bytes. */
export function lostThinkingBytes(
  { conversation, terms, estimates }: Measured,
  sent: readonly Sent[],
): number[] {
  const standing = new Set<Removal>();
  /** The turns whose thinking the client still sends, with what their requests lacked. */
  let signed: { turn: number; lackedBytes: number }[] = [];
  let stripped = { beforeTurn: 0, bytes: 0 };
  let thoughtBytes = 0;
  /** Of the thinking that the filter takes, what was not stripped in any case. */
  let takenBytes = 0;
  const bytesIf = (removal: Removal): number =>
    isThinkingRemoval(removal) && removal.turn >= stripped.beforeTurn ? removal.bytes : 0;

  function isRefused(filtered: boolean): boolean {
    const lacked = filtered ? [...standing].sort((a, b) => b.turn - a.turn) : [];
    const taken = new Set(lacked.filter(isThinkingRemoval).map(({ turn }) => turn));
    let bytes = 0;
    return signed.some(({ turn, lackedBytes }) => {
      while ((lacked.at(-1)?.turn ?? Infinity) <= turn) bytes += lacked.pop()!.bytes;
      return !taken.has(turn) && Math.abs(bytes - lackedBytes) >= 1;
    });
  }

  return sent.map(({ begun, ended, filtered, claimed }, turn) => {
    for (const removal of ended) standing.delete(removal);
    for (const removal of begun) standing.add(removal);
    takenBytes += sumOf(begun, bytesIf) - sumOf(ended, bytesIf);
    const { model, modelChanged } = terms[turn]!;
    const mayDiffer = modelChanged || ended.length > 0 || filtered !== sent[turn - 1]?.filtered;
    if (model.bindsThinking && mayDiffer && isRefused(filtered)) {
      stripped = { beforeTurn: turn, bytes: thoughtBytes };
      [signed, takenBytes] = [[], 0];
    }
    if (hasThinking(conversation.turns[turn]))
      signed.push({ turn, lackedBytes: filtered ? claimed.resultBytes + claimed.thinkingBytes : 0 });
    thoughtBytes += estimates[turn]!.thinkingTokens * model.bytesPerToken;
    return stripped.bytes + (filtered ? takenBytes : 0);
  });
}
