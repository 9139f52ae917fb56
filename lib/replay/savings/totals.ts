// A tally's savings beside its bill: in all, and by route, session and day.

import { sumOf } from '../../base/lists.ts';
import { addAmounts, noAmounts } from '../rows.ts';
import type { Tally } from '../tally.ts';
import {
  filterNetUsd,
  netUsdOf,
  noFilterParts,
  noRouteSaving,
  noSaved,
  ROUTES,
  shareOfBill,
  type FilterParts,
  type Route,
  type RouteSaving,
  type Saved,
} from './saved.ts';

export interface Outcome {
  /** What was really paid. */
  billUsd: number;
  /** After every cost. A loss is negative. */
  savedUsd: number;
  /** Of what the bill would have been without winnow or, for a loss, of what was paid. */
  savedShare: number;
}

type Counts = Record<Route, number>;

/** `FilterParts`, `results`, `netUsd` and the keys after them are the filter's alone. */
export interface Savings extends Outcome, FilterParts {
  modelled: true;
  requests: number;
  sessions: number;
  /** Every route, even one that was never used. The shares add up to the whole. */
  byRoute: (RouteSaving & { route: Route; savedUsd: number; savedShare: number })[];
  /** The sessions in which winnow acted, the largest saving first. */
  bySession: (Outcome & { id: string; title: string; project: string; counts: Counts })[];
  /** Every local date with a request, oldest first. Requests without a time come last, under null. */
  byDay: (Outcome & { day: string | null; counts: Counts })[];
  /** Models without a price. Their requests are in neither the bill nor the saving. */
  modelsWithoutPrice: string[];
  results: number;
  /** Before refetches. */
  netUsd: number;
  unjoined: number;
  unpriced: number;
  unjoinedLines: number[];
  unpricedLines: number[];
  unpricedModels: string[];
  damagedLines: number[];
}

function outcomeOf(billUsd: number, { routes }: Saved): Outcome {
  const savedUsd = sumOf(Object.values(routes), netUsdOf);
  return { billUsd, savedUsd, savedShare: shareOfBill(savedUsd, { billUsd, savedUsd }) };
}

const countsOf = ({ routes }: Saved): Counts =>
  Object.fromEntries(ROUTES.map((route) => [route, routes[route]?.count ?? 0])) as Counts;

/** The ledger's lines: the first about each action, and those that could not be read. */
interface LedgerLines {
  all: readonly { line: number }[];
  damagedLines: number[];
}

export function totalSavings(tally: Tally, actions: LedgerLines): Savings {
  const { sessions, bill } = tally;
  const total = noAmounts();
  for (const { amounts } of sessions) addAmounts(total, amounts);
  const saved = total.saved ?? noSaved();
  const outcome = outcomeOf(total.usd, saved);
  const filter = { ...noFilterParts(), ...saved.filter };
  const unjoinedLines = actions.all.map(({ line }) => line).filter((line) => !tally.joinedLines.has(line));
  const unpriced = Object.keys(saved.unpricedLines ?? {});
  const unpricedLines = [...new Set(unpriced.map((key) => parseInt(key)))];
  return {
    modelled: true,
    ...outcome,
    requests: total.requests,
    sessions: sessions.length,
    byRoute: ROUTES.map((route) => {
      const saving = { ...noRouteSaving(), ...saved.routes[route] };
      const savedUsd = netUsdOf(saving);
      return { route, ...saving, savedUsd, savedShare: shareOfBill(savedUsd, outcome) };
    }),
    bySession: sessions
      .flatMap(({ id, title, project, amounts: { usd, saved } }) =>
        saved ? { id, title, project, ...outcomeOf(usd, saved), counts: countsOf(saved) } : [],
      )
      .sort((a, b) => b.savedUsd - a.savedUsd),
    byDay: bill.breakdown().spendByDay.map(({ day, usd }) => {
      const onDay = tally.savedByDay.get(day) ?? noSaved();
      return { day, ...outcomeOf(usd, onDay), counts: countsOf(onDay) };
    }),
    modelsWithoutPrice: Object.keys(total.unpriced ?? {}),
    results: countsOf(saved).filter,
    ...filter,
    netUsd: filterNetUsd(filter),
    unjoined: unjoinedLines.length,
    unpriced: unpricedLines.length,
    unjoinedLines,
    unpricedLines,
    unpricedModels: [...new Set(unpriced.map((key) => key.slice(key.indexOf(' ') + 1)))],
    damagedLines: actions.damagedLines,
  };
}
