// What a conversation's last request was. Losing it costs one warm cut at most, so it is not in the ledger.

import type { Ttl } from '../cost/arithmetic.ts';
import type { Conversation } from '../engine/conversation.ts';
import type { Entry } from '../ledger/entry.ts';

export interface LastRequest {
  turn: number;
  model: string;
  ttl: Ttl | undefined;
  sentAt: number;
  spareBreakpoint: number;
  /** The decisions made on this turn, and how many of its tries have a receipt for them. */
  decided: Entry[];
  receipts: number;
  /** `broken` was accepted, but its reply ended in an error. */
  answer: 'none' | 'accepted' | 'broken';
  /** The last turn whose results the model had seen before this request. */
  seenBefore: number;
}

/** The last turn whose results the model has seen. The client makes up a reply to a request that failed. */
export function lastSeenTurn({ turns }: Conversation, recent: LastRequest | undefined): number {
  // A made-up reply holds only text.
  if (!recent) return turns.findLastIndex(({ reply }) => reply.some(({ kind }) => kind !== 'text'));
  return Math.min(recent.answer === 'accepted' ? recent.turn : recent.seenBefore, turns.length - 2);
}
