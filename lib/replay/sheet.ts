// What replaying one file yields: plain numbers that cross to the main thread cheaply. A request can stand in
// several files, so everything is kept by request, and the tally takes each request's row once.

import { RULES } from '../../rules/index.ts';
import type { Request } from '../engine/conversation.ts';
import { POLICIES } from '../policy/index.ts';

const numbered = <const Name extends string>(...names: Name[]): Record<Name, number> =>
  Object.fromEntries(names.map((name, index) => [name, index])) as Record<Name, number>;

export const COLUMN = numbered(
  'requests',
  'input',
  'cacheWrite',
  'cacheRead',
  'output',
  'usd',
  'outputUsd',
  'prefixUsd',
  'resultsUsd',
  'missUsd',
  'contentBytes',
  'boundRequests',
  'subagentRequests',
  'main5m',
  'main1h',
  'subagent5m',
  'subagent1h',
  'headlessUsd',
);
const FIXED_COLUMNS = Object.keys(COLUMN).length;

export const netColumn = (policy: number): number => FIXED_COLUMNS + 2 * policy;
export const thinkingColumn = (policy: number): number => netColumn(policy) + 1;
export const WIDTH = netColumn(POLICIES.length);

/** Rarer things are counted in cells, by policy and rule. `worth` apportions a policy's net among its rules. */
const MEASURE = numbered(
  'removed',
  'removedBytes',
  'worth',
  'needed',
  'refetchUsd',
  'touched',
  'thinkingTokens',
);
export type Measure = keyof typeof MEASURE;
const MEASURES = Object.keys(MEASURE).length;

/** In place of a rule: the policy as a whole. */
export const WHOLE = RULES.length;
export const cellOf = (policy: number, rule: number, measure: Measure): number =>
  (policy * (WHOLE + 1) + rule) * MEASURES + MEASURE[measure];
export const CELLS = cellOf(POLICIES.length, 0, 'removed');

/** A tier-CB cut at a resume boundary, made or refused, and the turns that really followed. */
export interface Boundary {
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
  /** The transcript's lines that hold the result, and the reply that used it. */
  resultLine: number;
  replyLine: number;
  turnsLater: number;
  used: string;
}

export interface Sheet {
  path: string;
  /** The same for a session and its subagents. */
  session: string;
  title: string;
  project: string;
  subagent: boolean;
  /** A fork, or Cowork's audit file. */
  isCopy: boolean;
  keys: Pick<Request, 'key' | 'witnesses'>[];
  /** The first so many requests lie on a conversation. The rest are billed but not simulated. */
  simulated: number;
  /** WIDTH numbers a request. */
  rows: Float64Array;
  /** Triples: request, cell, amount. */
  counts: Float64Array;
  unpriced: [request: number, model: string][];
  boundaries: [request: number, boundary: Boundary][];
  evidence: [request: number, evidence: Evidence][];
  warnings: string[];
}
