// Prices every policy on recorded sessions, beside its harm.

import { badUsage, Failure } from '../base/errors.ts';
import type { Ttl } from '../cost/arithmetic.ts';
import { Models } from '../cost/models.ts';
import { PRICES_AS_OF } from '../cost/price-list.ts';
import { compare, type Comparison } from '../replay/comparison.ts';
import type { Evidence } from '../replay/rows.ts';
import { replayFiles, type Runner } from '../replay/run.ts';
import type { Scope } from '../replay/tally.ts';
import { verdictOf, type Sentence } from '../report/verdict.ts';
import { ledgerPath, transcriptsIn, warnAll, type CommonOptions } from './inputs.ts';
import { pricedModel, userPrices } from './prices.ts';

export interface ReplayOptions extends CommonOptions, Scope, Runner {
  /** Uses this model's prices and thinking rule throughout. */
  asModel?: string;
  /** Puts every session on this cache first. */
  ttl?: Ttl;
  /** Adds the evidence for "needed later". */
  explain?: boolean;
}

export interface ReplayReport extends Comparison {
  pricesAsOf: string;
  verdict: Sentence[];
  unreadable: string[];
  warnings: string[];
  evidence?: (Evidence & { path: string })[];
}

/** `paths` are transcripts or folders. The default is the client's projects folder. */
export async function replay(
  paths: readonly string[] = [],
  options: ReplayOptions = {},
): Promise<ReplayReport> {
  const { asModel, ttl, since, until, project, explain = false } = options;
  const prices = userPrices(options);
  if (asModel !== undefined) pricedModel(new Models(prices), asModel, '--as-model');
  if (since !== undefined && until !== undefined && since >= until)
    throw badUsage('--since must be before --until');
  const settings = { prices, ledger: ledgerPath(options), asModel, ttl, explain };
  const found = transcriptsIn(paths);
  const { tally, problems } = await replayFiles(found.files, settings, { since, until, project }, options);

  if (problems.length === found.files.length) {
    throw new Failure(
      problems[0]! + (problems.length > 1 ? ` (nor could ${problems.length - 1} more be read)` : ''),
    );
  }
  const unreadable = [...found.problems, ...problems];
  warnAll(options, [...unreadable, ...tally.warnings]);
  const comparison = compare(tally);
  return {
    ...comparison,
    pricesAsOf: PRICES_AS_OF,
    verdict: verdictOf(comparison, asModel !== undefined),
    unreadable,
    warnings: tally.warnings,
    evidence: explain ? tally.evidence : undefined,
  };
}
