// What the package exports. docs/library.md describes it. A script's options are checked here, as the command
// line checks its own.

import * as v from 'valibot';
import { RULE_NAMES, TIERS } from '../../rules/index.ts';
import { badUsage, codeOf, Failure, messageOf } from '../base/errors.ts';
import { ENTRY_KINDS } from '../transcript/entries.ts';
import { breakeven as breakevenUnchecked, type BreakEvenOptions } from './breakeven.ts';
import { fold as foldUnchecked, type FoldOptions } from './fold.ts';
import { forks as forksUnchecked, type ForksOptions, type ForksResult } from './forks.ts';
import { prune as pruneUnchecked, type PruneOptions } from './prune.ts';
import { recover as recoverUnchecked, type Recovered, type RecoverOptions } from './recover.ts';
import { replay as replayUnchecked, type ReplayOptions, type ReplayReport } from './replay.ts';
import { savings as savingsUnchecked, type SavingsOptions, type SavingsReport } from './savings.ts';
import { search as searchUnchecked, type SearchOptions } from './search.ts';
import { unfold as unfoldUnchecked } from './unfold.ts';
import type { BranchOptions, ForkOptions } from './forking.ts';
import type { UnfoldReport } from '../report/unfold.ts';
import type { BreakEvenReport } from '../report/arithmetic.ts';
import type { SearchResult } from '../report/recall.ts';
import type { FoldReport } from '../report/fold.ts';
import type { PruneReport } from '../report/prune.ts';

export { Failure };
export type { FoldOptions, FoldReport };
export type { BranchOptions, ForkOptions, UnfoldReport };
export type { ForksOptions, ForksResult, Recovered, RecoverOptions, SearchOptions, SearchResult };
export type { BreakEvenOptions, BreakEvenReport, PruneOptions, PruneReport, ReplayOptions, ReplayReport };
export type { SavingsOptions, SavingsReport };

const number = v.pipe(v.number(), v.finite(), v.minValue(0));
const positive = v.pipe(number, v.gtValue(0));
const count = v.pipe(number, v.integer());
const proportion = v.pipe(number, v.maxValue(1));
const text = v.pipe(v.string(), v.nonEmpty());
const ttl = v.picklist(['5m', '1h']);
const rules = v.array(v.picklist(RULE_NAMES));

const LOOK_BACK = { ledger: text, onWarning: v.function() };
const COMMON = { ...LOOK_BACK, prices: text };
const HISTORY = {
  ...COMMON,
  since: number,
  until: number,
  project: text,
  workers: v.pipe(count, v.minValue(1)),
  cache: v.boolean(),
  onProgress: v.function(),
};
const FORK = { ...COMMON, dryRun: v.boolean(), allowRunning: v.boolean(), out: text };
const BRANCH = { ...FORK, leaf: v.array(text) };

/** A misspelt option is an error: `dryrun` must not write a fork. */
function check(options: unknown, optional: v.ObjectEntries, required: v.ObjectEntries = {}): void {
  const schema = v.strictObject({ ...v.partial(v.object(optional)).entries, ...required });
  const [issue] = v.safeParse(schema, options).issues ?? [];
  if (!issue) return;
  const name = v.getDotPath(issue);
  if (name === null) throw badUsage('the options must be an object');
  if (issue.expected === 'never') throw badUsage(`there is no option "${name}"`);
  if (issue.input === undefined) throw badUsage(`the option "${name}" is needed`);
  throw badUsage(`the option "${name}" is wrong: ${issue.message}`);
}

function checkTexts(texts: Record<string, unknown>): void {
  for (const [name, value] of Object.entries(texts))
    if (!v.is(text, value)) throw badUsage(`the ${name} must be a string that is not empty`);
}

/** What the system refuses, such as a file that cannot be read, is a `Failure` too. */
function fail(error: unknown): never {
  throw codeOf(error) === undefined ? error : new Failure(messageOf(error));
}

function attempt<Result>(work: () => Result): Result {
  try {
    return work();
  } catch (error) {
    fail(error);
  }
}

export function prune(session: string, options: PruneOptions = {}): PruneReport {
  checkTexts({ session });
  check(options, {
    ...FORK,
    tier: v.picklist(TIERS),
    policy: v.literal('auto'),
    free: v.union([v.strictObject({ share: proportion }), v.strictObject({ tokens: positive })]),
    rule: rules,
    noRule: rules,
    age: count,
    keepLast: count,
    minBytes: count,
    maxBreakEven: number,
    force: v.boolean(),
    explain: v.boolean(),
  });
  return attempt(() => pruneUnchecked(session, options));
}

export function fold(session: string, options: FoldOptions = {}): FoldReport {
  checkTexts({ session });
  check(options, { ...BRANCH, ifPays: v.boolean(), force: v.boolean() });
  return attempt(() => foldUnchecked(session, options));
}

export function unfold(session: string, options: BranchOptions = {}): UnfoldReport {
  checkTexts({ session });
  check(options, BRANCH);
  return attempt(() => unfoldUnchecked(session, options));
}

export function search(session: string, words: string, options: SearchOptions = {}): SearchResult {
  checkTexts({ session, text: words });
  const kinds = v.array(v.picklist(ENTRY_KINDS));
  check(options, { ...LOOK_BACK, kinds, limit: count, skip: count, all: v.boolean() });
  return attempt(() => searchUnchecked(session, words, options));
}

export function recover(session: string, pointer: string, options: RecoverOptions = {}): Recovered {
  checkTexts({ session, pointer });
  check(options, LOOK_BACK);
  return attempt(() => recoverUnchecked(session, pointer, options));
}

export function forks(options: ForksOptions = {}): ForksResult {
  check(options, { project: text, clean: v.boolean(), dryRun: v.boolean(), onWarning: v.function() });
  return attempt(() => forksUnchecked(options));
}

export async function replay(
  paths: string | readonly string[] = [],
  options: ReplayOptions = {},
): Promise<ReplayReport> {
  for (const path of [paths].flat()) checkTexts({ path });
  check(options, {
    ...HISTORY,
    asModel: text,
    ttl,
    explain: v.boolean(),
    baselines: v.boolean(),
  });
  return replayUnchecked([paths].flat(), options).catch(fail);
}

export async function savings(
  paths: string | readonly string[] = [],
  options: SavingsOptions = {},
): Promise<SavingsReport> {
  for (const path of [paths].flat()) checkTexts({ path });
  check(options, HISTORY);
  return savingsUnchecked([paths].flat(), options).catch(fail);
}

export function breakeven(options: BreakEvenOptions): BreakEvenReport {
  check(
    options,
    {
      prices: text,
      ttl,
      model: text,
      alpha: positive,
      beta: positive,
      hitRate: proportion,
      cold: v.boolean(),
      turns: count,
    },
    { S: positive, D: positive },
  );
  return breakevenUnchecked(options);
}
