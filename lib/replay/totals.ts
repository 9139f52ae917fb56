// The sum of some of one file's rows. The tally adds up these, so a file that counts whole needs no row again.

import { ensure } from '../base/lists.ts';
import { Bill, dayOf, type BillSums } from './bill.ts';
import { Trace, type TraceLists } from './curve.ts';
import { placeOf } from './kinds.ts';
import {
  addAmounts,
  noAmounts,
  type Amounts,
  type Evidence,
  type RequestRow,
  type Stretch,
  type WeighedCut,
} from './rows.ts';
import { noSaved, type Saved } from './savings/saved.ts';
import { listingCosts } from './unused.ts';

export interface Totals {
  amounts: Amounts;
  bill: BillSums;
  savedByDay: Map<string | null, Saved>;
  /** By `listedKey`. */
  listingsUsd: Map<string, number>;
  evidence: Evidence[];
  weighedCut?: WeighedCut;
}

/** How much of a row counts: all, none, or only its output past the tokens that another file had already. */
export type Counted = 'all' | 'none' | number;

const [RESULTS, LISTINGS] = [placeOf('results'), placeOf('listings')];

const isBetter = (a: WeighedCut, b: WeighedCut): boolean =>
  a.made !== b.made ? a.made : a.made ? a.D > b.D : a.breakEvenTurns < b.breakEvenTurns;

/** The largest that was made; or, if none was, the nearest to paying. */
export const betterCut = (
  held: WeighedCut | undefined,
  next: WeighedCut | undefined,
): WeighedCut | undefined => (next && (!held || isBetter(next, held)) ? next : held);

/** Without `counted`, every row counts. */
export function totalsOf(
  rows: readonly RequestRow[],
  stretches: readonly Stretch[],
  counted?: readonly Counted[],
): { totals: Totals; trace: TraceLists } {
  const [sum, bill, trace] = [noAmounts(), new Bill(), new Trace()];
  const savedByDay = new Map<string | null, Saved>();
  const evidence: Evidence[] = [];
  let weighedCut: WeighedCut | undefined;
  const [resultsUsd, listingsUsd] = [stretches.map(() => 0), stretches.map(() => 0)];
  for (const [index, row] of rows.entries()) {
    const { amounts, spend } = row;
    const part = counted?.[index] ?? 'all';
    if (part === 'all') {
      addAmounts(sum, amounts);
      bill.add(row);
      if (amounts.saved) addAmounts(ensure(savedByDay, dayOf(row.at), noSaved), amounts.saved);
      trace.add(row, amounts.subagentRequests === 0);
      if (spend) {
        resultsUsd[spend.stretch]! += spend.contextUsd[RESULTS]!;
        listingsUsd[spend.stretch]! += spend.contextUsd[LISTINGS]! + (spend.miss?.listingsUsd ?? 0);
      }
      for (const each of row.evidence ?? []) evidence.push(each);
      weighedCut = betterCut(weighedCut, row.weighedCut);
    } else if (part !== 'none') {
      // The other file was copied in mid-response.
      const { output } = amounts.tokens;
      const usd = amounts.outputUsd * (1 - part / output);
      sum.tokens.output += output - part;
      sum.outputUsd += usd;
      sum.usd += usd;
      sum.subagentUsd += usd * amounts.subagentRequests;
      bill.addOutput(row, usd);
      trace.addAside(row.at, usd);
    }
  }
  for (const [index, usd] of resultsUsd.entries())
    if (usd > 0) bill.addResults(usd, stretches[index]!.results);
  const costs = listingCosts(stretches, listingsUsd);
  return { totals: { amounts: sum, bill, savedByDay, listingsUsd: costs, evidence, weighedCut }, trace };
}
