// What replaying one file yields: a row for each request. A request can stand in several files, so the tally takes
// each row once. Rows do not depend on the dates or the project that were asked for.

import type { Ttl } from '../cost/arithmetic.ts';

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
  outputUsd: number;
  contentBytes: number;
  tokens: { input: number; cacheWrite: number; cacheRead: number; output: number };
  spendUsd: { prefix: number; results: number; misses: number };
  /** What the other cache lifetime would have saved. */
  ttlSavingUsd: Partial<Record<`${'main' | 'subagent'} ${Ttl}`, number>>;
  /** Passes without a price, by model. */
  unpriced?: Record<string, number>;
  /** By policy id. A policy that changed nothing is left out. */
  policies: Record<string, PolicyEffect>;
}

export const noAmounts = (): Amounts => ({
  requests: 0,
  subagentRequests: 0,
  boundRequests: 0,
  usd: 0,
  outputUsd: 0,
  contentBytes: 0,
  tokens: { input: 0, cacheWrite: 0, cacheRead: 0, output: 0 },
  spendUsd: { prefix: 0, results: 0, misses: 0 },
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

export interface RequestRow {
  /** As in `Request`. */
  key: string;
  witnesses: string[] | undefined;
  /** When it was billed, in epoch milliseconds; NaN if unknown. */
  at: number;
  /** False on an abandoned branch, or for a subagent known only from its progress: billed, but not simulated. */
  simulated: boolean;
  amounts: Amounts;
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
  rows: RequestRow[];
  warnings: string[];
}

export const effectIn = ({ amounts }: RequestRow, policy: string): PolicyEffect =>
  (amounts.policies[policy] ??= { netUsd: 0, thinkingUsd: 0 });

export function countForRule(row: RequestRow, policy: string, rule: string, more: RuleEffect): void {
  addAmounts(((effectIn(row, policy).rules ??= {})[rule] ??= {}), more);
}
