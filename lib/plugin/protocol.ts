// What the mod, which has no Node, asks of the helper, which reads transcripts, and what it gets back.

import type { Ttl } from '../cost/arithmetic.ts';

/** Starts each message that the plugin adds beside the log. */
export const NOTE_MARK = '[winnow]';

export interface FoldQuestion {
  ask: 'fold';
  sessionPath: string;
  agentId: string | undefined;
  /** The ids of the rows that the client holds, oldest first. A row's id is its message's uuid. */
  rows: string[];
  /** Whether a request follows at once, before the client can announce its environment and listings again. */
  requestFollows: boolean;
}

/** The answer is null if the log would be as large as what it replaces. */
export interface Fold {
  /** Old rows that stay for the sake of the announcements or the loaded tools that they hold. */
  head: string[];
  note?: string;
  log: string;
  /** The index in `rows` of the tail's first. */
  tailFrom: number;
  tokensBefore: number;
  tokensAfter: number;
}

export interface FiguresQuestion {
  ask: 'figures';
  sessionPath: string;
}

/** What the `fold` policy needs to know of a session's requests so far. */
export interface SessionFigures {
  startTokens: number;
  /** Missing between a compaction and the request after it. */
  restartTokens?: number;
  /** The last request: its size, its reply's, how long that took to come, its model and its cache's lifetime. */
  sentTokens: number;
  replyTokens: number;
  replyMs: number;
  model: string;
  ttl: Ttl;
}

/** The answer is whether this session stands in for the named one, which the client has deleted. */
export interface HeirQuestion {
  ask: 'heir';
  sessionPath: string;
  named: string;
}

export type Question = FoldQuestion | FiguresQuestion | HeirQuestion;
