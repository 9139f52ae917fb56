// Prices every policy on recorded sessions, beside its harm.

import type { Ttl } from '../cost/arithmetic.ts';
import { Models } from '../cost/models.ts';
import { DEFAULT_MODEL, PRICES_AS_OF } from '../cost/price-list.ts';
import { USABLE_POLICIES } from '../policy/index.ts';
import { choicesIn, passedOver } from '../replay/advice.ts';
import { compare } from '../replay/comparison.ts';
import type { Runner } from '../replay/runner.ts';
import type { Scope } from '../replay/tally.ts';
import { quoted } from '../report/format.ts';
import type { ReplayReport } from '../report/replay.ts';
import { verdictOf } from '../report/verdict.ts';
import { ledgerPath, transcriptsIn, type CommonOptions } from './inputs.ts';
import { pricedModel, userPrices } from './prices.ts';
import { tallied } from './tallied.ts';

export interface ReplayOptions extends CommonOptions, Scope, Runner {
  /** Uses this model's prices and thinking rule throughout. */
  asModel?: string;
  /** Puts every session on this cache first. */
  ttl?: Ttl;
  /** Adds the evidence for "needed later". */
  explain?: boolean;
  /** False leaves out the published baselines, which are never advised, and so saves their time. */
  baselines?: boolean;
}

export type { ReplayReport };

/** The command that replays the same requests. */
function commandFor(paths: readonly string[], { since, until, project }: Scope): string | undefined {
  if (since !== undefined || until !== undefined) return undefined;
  return ['winnow', 'replay', ...paths, ...(project === undefined ? [] : ['--project', project])]
    .map(quoted)
    .join(' ');
}

/** `paths` are transcripts or folders. The default is the client's projects folder. */
export async function replay(
  paths: readonly string[] = [],
  options: ReplayOptions = {},
): Promise<ReplayReport> {
  const { asModel, ttl, explain = false } = options;
  const prices = userPrices(options);
  const models = new Models(prices);
  if (asModel !== undefined) pricedModel(models, asModel, '--as-model');
  const policies = options.baselines === false ? USABLE_POLICIES : undefined;
  const settings = { policies, prices, ledger: ledgerPath(options), asModel, ttl, explain };
  const { tally, unreadable } = await tallied(() => transcriptsIn(paths), settings, options);
  const comparison = compare(tally, policies);
  const { habits } = tally;
  const choices = choicesIn(comparison, { habits, models, isWhatIf: asModel !== undefined });
  const isDated = asModel === undefined && comparison.boundRequests < comparison.requests / 2;
  return {
    ...comparison,
    pricesAsOf: PRICES_AS_OF,
    verdict: verdictOf(choices, comparison.billUsd, commandFor(paths, options)),
    notAdvised: passedOver(choices),
    currentModel: habits.latest('main')[0]?.model ?? null,
    tryAsModel: isDated ? DEFAULT_MODEL : null,
    unreadable,
    warnings: tally.warnings,
    evidence: explain ? tally.evidence : undefined,
  };
}
