// What replaying one file yields: a row for each request. A request can stand in several files, so the tally takes
// each row once. Rows do not depend on the dates or the project that were asked for.

import type { Ttl } from '../cost/arithmetic.ts';
import type { MissCause, Shrink } from './misses.ts';
import type { Saved } from './savings/saved.ts';

/** What one rule's cuts did. `worth` apportions a policy's net among its rules. */
export type RuleEffect = Partial<
  Record<'removed' | 'removedBytes' | 'worth' | 'needed' | 'refetchUsd' | 'touched', number>
>;

export interface PolicyEffect {
  netUsd: number;
  /** The part of the net that comes from not carrying dropped thinking. */
  thinkingUsd: number;
  thinkingTokens?: number;
  /** Requests whose reply used something that the policy had removed. */
  touched?: number;
  /** How much lower the net is if a breakpoint inside a prefix that is read writes no entry. */
  unprovenUsd?: number;
  rules?: Record<string, RuleEffect>;
}

/** Numbers only, so that those of many requests add up to the same shape. */
export interface Amounts {
  requests: number;
  subagentRequests: number;
  boundRequests: number;
  usd: number;
  subagentUsd: number;
  outputUsd: number;
  contentBytes: number;
  tokens: { input: number; cacheWrite: number; cacheRead: number; output: number };
  /** What the other cache lifetime would have saved. */
  ttlSavingUsd: Partial<Record<`${'main' | 'subagent'} ${Ttl}`, number>>;
  /** Passes without a price, by model. */
  unpriced?: Record<string, number>;
  /** By policy id. A policy that changed nothing is left out. */
  policies: Record<string, PolicyEffect>;
  /** In the rows of `savings`: what winnow really saved. */
  saved?: Saved;
}

export const noAmounts = (): Amounts => ({
  requests: 0,
  subagentRequests: 0,
  boundRequests: 0,
  usd: 0,
  subagentUsd: 0,
  outputUsd: 0,
  contentBytes: 0,
  tokens: { input: 0, cacheWrite: 0, cacheRead: 0, output: 0 },
  ttlSavingUsd: {},
  policies: {},
});

interface Numbers {
  [name: string]: number | Numbers | undefined;
}

/** Adds every number in `more` to the one of the same name in `total`. */
export function addAmounts<Shape extends object>(total: Shape, more: Shape): void {
  const [into, from] = [total as Numbers, more as Numbers];
  for (const name in from) {
    const value = from[name];
    // A name can be a user's text, such as a model called "constructor".
    const held = Object.hasOwn(into, name) ? into[name] : undefined;
    if (typeof value === 'number') into[name] = ((held as number | undefined) ?? 0) + value;
    else if (value) addAmounts((held as Numbers | undefined) ?? (into[name] = {}), value);
  }
}

/** A cut that the default prune weighed at a prompt, made or refused, and the turns that really followed. */
export interface WeighedCut {
  S: number;
  D: number;
  breakEvenTurns: number;
  turnsFollowed: number;
  cold: boolean;
  made: boolean;
}

export interface Evidence {
  policy: string;
  rule: string;
  tool: string;
  toolUseId: string;
  /** The transcript's lines that hold what was removed, and the reply that used it. */
  resultLine: number;
  replyLine: number;
  turnsLater: number;
  used: string;
}

/** Where the input of a request went. */
export interface Spend {
  /** In the order of `CONTEXT_KINDS`, with what a miss wrote again priced as a read. */
  contextUsd: number[];
  /** Its place in `FileRows.stretches`. */
  stretch: number;
  after?: Shrink;
  /** `usd` is what the tokens written again cost over reading them, and `listingsUsd` the listings' part of it. */
  miss?: { cause: MissCause; tokens: number; usd: number; listingsUsd: number; sentAt: number };
}

/** A run of requests with no long break and no new listing. It holds the figures that are too many for each row. */
export interface Stretch {
  opensWindow: boolean;
  /** Each tool's share of what results cost. */
  results: [tool: string, share: number][];
  /** The entries that its first request added to the listings, by `listedKey`, and the size of all listings. */
  listed: [key: string, tokens: number][];
  listingTokens: number;
}

export interface RequestRow {
  /** As in `Request`. */
  key: string;
  witnesses: string[] | undefined;
  /** When it was billed, in epoch milliseconds; NaN if unknown. */
  at: number;
  /** False on an abandoned branch, or for a subagent known only from its progress: billed, but not simulated. */
  simulated: boolean;
  amounts: Amounts;
  model: string;
  contextTokens: number;
  /** Missing where it is not simulated. */
  spend?: Spend;
  /** The parts of its cost that went to searches and extra passes, output aside, and to other models. */
  serverUsd?: number;
  otherModels?: [model: string, usd: number][];
  weighedCut?: WeighedCut;
  evidence?: Evidence[];
}

export interface FileRows {
  path: string;
  /** The path of the session, less its extension: the same for a session and its subagents. */
  session: string;
  title: string;
  cwd: string | undefined;
  subagent: boolean;
  /** A fork, or Cowork's audit file. */
  isCopy: boolean;
  /** As in `Transcript`. */
  forkDepth: number;
  rows: RequestRow[];
  stretches: Stretch[];
  /** As in `Transcript`. */
  used: string[];
  /** In the rows of `savings`: the ledger's lines about actions that this file's requests carried. */
  joinedLines?: number[];
  warnings: string[];
}

export const effectIn = ({ amounts }: RequestRow, policy: string): PolicyEffect =>
  (amounts.policies[policy] ??= { netUsd: 0, thinkingUsd: 0 });

export function countForRule(row: RequestRow, policy: string, rule: string, more: RuleEffect): void {
  addAmounts(((effectIn(row, policy).rules ??= {})[rule] ??= {}), more);
}
