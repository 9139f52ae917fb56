// What each recorded request really lacked. The ledger cannot know: a session can be resumed without the filter.
//
// A request either went through the filter, and lacked all that the ledger claims, or went out whole. A receipt
// settles which, and so does the off switch. A request that read exactly what the one before it had cached went the
// same way as that one. Elsewhere the context's size tells, since it jumps when results come back. The likeliest
// account of the whole conversation wins, and a request is in doubt if an account nearly as likely differs on it.

import { cachedTokens, contextTokens } from '../cost/usage.ts';
import { pointerText } from '../engine/pointer.ts';
import { isThinkingRemoval, type Claims, type Removal } from './claims.ts';
import { pointerOf } from './entry.ts';
import type { SizedRequest } from './sized-requests.ts';

/** What the ledger claims that a request lacks, in bytes. */
export interface Claimed {
  count: number;
  resultBytes: number;
  pointerBytes: number;
  thinkingBytes: number;
}

export interface Sent {
  claimed: Claimed;
  /** The claims that begin with this request, and those that ended with the one before. */
  begun: Removal[];
  ended: Removal[];
  /** Whether the claims were true of this request. If not, it went out whole. */
  filtered: boolean;
  certain: boolean;
}

/** How unlikely each thing is, as a negative logarithm. */
const SURPRISE = {
  againstReceipt: 1000,
  againstCache: 100,
  againstOffSwitch: 50,
  againstDecision: 4,
  changeOfWay: 2,
  /** The most that a size counts for: past it, something else has changed the context. */
  size: 12,
  /** An account must win by this much to be certain. */
  doubt: 6,
};
/** How far off an estimate of a size may be: always; of the text concerned; of a context that is counted anew. */
const ERROR = { bytes: 100, ofText: 0.15, ofRecount: 0.05 };
/** A request that misses even the system prompt may have another one, as it does when the client is started anew. */
const NEW_SYSTEM_PROMPT_BYTES = 6000;

const WAYS = [0, 1] as const;
/** One number for going out whole, and one for going through the filter. */
type ByWay = readonly [whole: number, filtered: number];

export const netBytes = (claimed: Claimed): number =>
  claimed.resultBytes + claimed.thinkingBytes - claimed.pointerBytes;

export const pointerBytesOf = (removal: Removal): number =>
  isThinkingRemoval(removal) ? 0 : pointerText(pointerOf(removal.entry)).length;

function claimedByTurn({ sized, removals }: Claims): Sent[] {
  let claimed: Claimed = { count: 0, resultBytes: 0, pointerBytes: 0, thinkingBytes: 0 };
  const turns = sized.map((): Sent => ({ claimed, begun: [], ended: [], filtered: true, certain: true }));
  for (const removal of removals) {
    turns[removal.from]!.begun.push(removal);
    turns[removal.until]!.ended.push(removal);
  }
  const add = (removal: Removal, sign: number): void => {
    claimed = { ...claimed };
    claimed.count += sign;
    claimed[isThinkingRemoval(removal) ? 'thinkingBytes' : 'resultBytes'] += sign * removal.bytes;
    claimed.pointerBytes += sign * pointerBytesOf(removal);
  };
  for (const turn of turns) {
    for (const removal of turn.ended) add(removal, -1);
    for (const removal of turn.begun) add(removal, 1);
    turn.claimed = claimed;
  }
  return turns;
}

/** The surprise of each pair of ways, for a request and the one before it. */
function stepSurprise(
  [before, now]: [SizedRequest | undefined, SizedRequest | undefined],
  [{ claimed: earlier }, { claimed, ended }]: [Sent, Sent],
): (was: number, is: number) => number {
  const change = earlier.count > ended.length ? SURPRISE.changeOfWay : 0;
  if (!before || !now) return (was, is) => (was === is ? 0 : change);
  const { usage } = now.request;
  const { usage: last, prunedTokens } = before.request;
  const sameModel = before.model === now.model;
  const followed = sameModel && !prunedTokens && usage.read > 0 && usage.read === cachedTokens(last);
  if (followed && change > 0) return (was, is) => (was === is ? 0 : SURPRISE.againstCache);

  const contextBytes = contextTokens(usage) * now.model.bytesPerToken;
  const added = now.transcriptBytes - before.transcriptBytes;
  const grown = contextBytes - (prunedTokens ?? contextTokens(last)) * before.model.bytesPerToken;
  const error =
    ERROR.bytes +
    ERROR.ofText * Math.abs(added) +
    (sameModel ? 0 : ERROR.ofRecount * contextBytes) +
    (usage.read === 0 && now.resumable ? NEW_SYSTEM_PROMPT_BYTES : 0);
  const atStake = Math.max(netBytes(claimed), netBytes(earlier));
  return (was, is) => {
    const removed = is * netBytes(claimed) - was * netBytes(earlier);
    const misfit = (grown - added + removed) / (error + ERROR.ofText * Math.abs(removed));
    return (was === is ? 0 : change) + (atStake > 0 ? Math.min(SURPRISE.size, misfit ** 2 / 2) : 0);
  };
}

/** One for each turn that was sent, which leaves out the open one. */
export function whatWasSent(claims: Claims): Sent[] {
  const { sized, routes } = claims;
  const turns = claimedByTurn(claims).slice(0, -1);
  const witnessed = turns.map((_, turn): ByWay => {
    const witness = routes.get(turn);
    if (witness === 'off') return [0, SURPRISE.againstOffSwitch];
    return [witness === 'receipt' ? SURPRISE.againstReceipt : witness ? SURPRISE.againstDecision : 0, 0];
  });
  const steps = turns.map((sent, turn) =>
    turn === 0 ? () => 0 : stepSurprise([sized[turn - 1], sized[turn]], [turns[turn - 1]!, sent]),
  );
  const byWay = (surprise: (way: 0 | 1) => number): ByWay => [surprise(0), surprise(1)];
  const least = (surprise: (way: 0 | 1) => number): number => Math.min(...WAYS.map(surprise));

  // The least surprise of any account of the requests up to each one, and then of those after it.
  const upTo: ByWay[] = [];
  for (const [turn, step] of steps.entries()) {
    const before = upTo[turn - 1] ?? [0, 0];
    upTo.push(byWay((is) => witnessed[turn]![is] + least((was) => before[was] + step(was, is))));
  }
  let after: ByWay = [0, 0];
  for (let turn = turns.length - 1; turn >= 0; turn--) {
    const [sent, later] = [turns[turn]!, after];
    const [whole, filtered] = byWay((way) => upTo[turn]![way] + later[way]);
    sent.filtered = filtered <= whole;
    sent.certain = sent.claimed.count === 0 || Math.abs(whole - filtered) >= SURPRISE.doubt;
    after = byWay((was) => least((is) => steps[turn]!(was, is) + witnessed[turn]![is] + later[is]));
  }
  return turns;
}
