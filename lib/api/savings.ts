// What winnow has saved so far.

import { Failure } from '../base/errors.ts';
import { projectsFolder } from '../base/paths.ts';
import { PRICES_AS_OF } from '../cost/price-list.ts';
import { actionsIn } from '../ledger/actions.ts';
import type { Runner } from '../replay/runner.ts';
import { totalSavings } from '../replay/savings/totals.ts';
import type { Scope } from '../replay/tally.ts';
import type { SavingsReport } from '../report/savings.ts';
import { findTranscripts } from '../transcript/locate.ts';
import { ledgerPath, transcriptsIn, type CommonOptions } from './inputs.ts';
import { userPrices } from './prices.ts';
import { tallied } from './tallied.ts';

export interface SavingsOptions extends CommonOptions, Scope, Runner {}

export type { SavingsReport };

/** `paths` are transcripts or folders. The default is the client's projects folder, which may be empty. */
export async function savings(paths: readonly string[], options: SavingsOptions): Promise<SavingsReport> {
  const ledger = ledgerPath(options);
  const actions = actionsIn(ledger);
  if (
    options.ledger !== undefined &&
    actions.eventsByConversation.size === 0 &&
    actions.damagedLines.length > 0
  )
    throw new Failure(`${ledger} has no line that a winnow ledger would have`);
  const { tally, unreadable } = await tallied(
    () => (paths.length > 0 ? transcriptsIn(paths) : findTranscripts([projectsFolder()])),
    { savings: true, prices: userPrices(options), ledger, explain: false },
    options,
  );
  return { ...totalSavings(tally, actions), pricesAsOf: PRICES_AS_OF, unreadable };
}
