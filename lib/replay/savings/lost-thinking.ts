// The thinking that each request lacked because of the filter: what a cut took, and what the client stripped.
//
// A model that binds thinking refuses a block once the text before it differs from what it saw, as when a filtered
// session is resumed without the filter. The client then strips all thinking and tries again, and does not always
// record that. Some accounts are spared the check, so the size of the request has to bear it out.

import { sumOf } from '../../base/lists.ts';
import type { Measured } from '../../context/measure.ts';
import { contextTokens } from '../../cost/usage.ts';
import { hasThinking } from '../../engine/conversation.ts';
import { isThinkingRemoval, type Removal } from '../../ledger/claims.ts';
import type { Sent } from '../../ledger/sent.ts';

/** How much more a request lacks than the one before it, going by their recorded sizes. */
function missingBytes({ conversation, terms, estimates }: Measured, turn: number): number {
  const [before, now] = [turn - 1, turn].map((index) => conversation.turns[index]!.request?.usage);
  if (!before || !now) return 0;
  return (
    (contextTokens(before) + estimates[turn - 1]!.replyTokens) * terms[turn - 1]!.model.bytesPerToken +
    (estimates[turn]!.inputTokens - contextTokens(now)) * terms[turn]!.model.bytesPerToken
  );
}

/** By turn, in bytes. */
export function lostThinkingBytes(measured: Measured, sent: readonly Sent[]): number[] {
  const { conversation, terms, estimates } = measured;
  const standing = new Set<Removal>();
  /** The turns whose thinking the client still sends, with what their requests lacked. */
  let signed: { turn: number; lackedBytes: number }[] = [];
  let stripped = { beforeTurn: 0, bytes: 0 };
  let thoughtBytes = 0;
  /** Of the thinking that the filter takes, what was not stripped in any case. */
  let takenBytes = 0;
  const bytesIf = (removal: Removal): number =>
    isThinkingRemoval(removal) && removal.turn >= stripped.beforeTurn ? removal.bytes : 0;

  const lostAt = (turn: number): number => stripped.bytes + (sent[turn]!.filtered ? takenBytes : 0);
  let lostBefore = 0;

  function isRefused(filtered: boolean): boolean {
    const lacked = filtered ? [...standing].sort((a, b) => b.turn - a.turn) : [];
    const taken = new Set(lacked.filter(isThinkingRemoval).map(({ turn }) => turn));
    let bytes = 0;
    return signed.some(({ turn, lackedBytes }) => {
      while ((lacked.at(-1)?.turn ?? Infinity) <= turn) bytes += lacked.pop()!.bytes;
      return !taken.has(turn) && Math.abs(bytes - lackedBytes) >= 1;
    });
  }

  function isBorneOut(turn: number): boolean {
    if (conversation.turns[turn]!.cleared?.some(({ kind }) => kind === 'thinking')) return true;
    const textBytes = ({ filtered, claimed }: Sent): number =>
      filtered ? claimed.resultBytes - claimed.pointerBytes : 0;
    const lost =
      lostBefore + missingBytes(measured, turn) - textBytes(sent[turn]!) + textBytes(sent[turn - 1]!);
    return lost > (lostAt(turn) + thoughtBytes) / 2;
  }

  return sent.map(({ begun, ended, filtered, claimed }, turn) => {
    for (const removal of ended) standing.delete(removal);
    for (const removal of begun) standing.add(removal);
    takenBytes += sumOf(begun, bytesIf) - sumOf(ended, bytesIf);
    const { model, modelChanged } = terms[turn]!;
    const mayDiffer = modelChanged || ended.length > 0 || filtered !== sent[turn - 1]?.filtered;
    if (model.bindsThinking && mayDiffer && isRefused(filtered) && isBorneOut(turn)) {
      stripped = { beforeTurn: turn, bytes: thoughtBytes };
      [signed, takenBytes] = [[], 0];
    }
    if (hasThinking(conversation.turns[turn]))
      signed.push({ turn, lackedBytes: filtered ? claimed.resultBytes + claimed.thinkingBytes : 0 });
    thoughtBytes += estimates[turn]!.thinkingTokens * model.bytesPerToken;
    return (lostBefore = lostAt(turn));
  });
}
