// What winnow saved on one request. Numbers only, so that those of many requests add up to the same shape.

import { share } from '../../base/lists.ts';
import type { Request } from '../../engine/conversation.ts';

/** The ways in which winnow acts: a fold in place, a fold to a fork, a prune to a fork, the proxy, and an unfold. */
export const ROUTES = ['plugin', 'fold', 'prune', 'filter', 'unfold'] as const;
export type Route = (typeof ROUTES)[number];

export interface RouteSaving {
  /** Folds, prunes, unfolds, or the results that the filter cut. */
  count: number;
  /** Paid less for requests, after the cost of writing the cache again. */
  requestsUsd: number;
  /** The summaries that the client would have bought, less those that it did buy. */
  summariesUsd: number;
  /** The calls with which the model fetched something again, and what they cost. */
  refetches: number;
  refetchUsd: number;
}

export const noRouteSaving = (): RouteSaving => ({
  count: 0,
  requestsUsd: 0,
  summariesUsd: 0,
  refetches: 0,
  refetchUsd: 0,
});

/** A saving as a share of the bill without it, and a loss as a share of what was paid, so that neither passes 100%. */
export const shareOfBill = (
  usd: number,
  { billUsd, savedUsd }: { billUsd: number; savedUsd: number },
): number => share(usd, billUsd + Math.max(0, savedUsd));

export const netUsdOf = ({ requestsUsd, summariesUsd, refetchUsd }: RouteSaving): number =>
  requestsUsd + summariesUsd - refetchUsd;

/** The filter's `requestsUsd`, in parts. */
export interface FilterParts {
  avoidedWriteUsd: number;
  avoidedReadUsd: number;
  /** The part of what was avoided that was thinking, dropped with a cut. */
  thinkingUsd: number;
  pointerUsd: number;
  /** Sending the rest of a batch uncached, and deferring results that then had to stay. */
  wastedUsd: number;
  /** Writing the cache again after a warm cut. */
  rewriteUsd: number;
  /** Writing the cache again when a session left the filter or a model, or came back to it. */
  switchUsd: number;
}

export const noFilterParts = (): FilterParts => ({
  avoidedWriteUsd: 0,
  avoidedReadUsd: 0,
  thinkingUsd: 0,
  pointerUsd: 0,
  wastedUsd: 0,
  rewriteUsd: 0,
  switchUsd: 0,
});

export const filterNetUsd = (parts: FilterParts): number =>
  parts.avoidedWriteUsd +
  parts.avoidedReadUsd -
  (parts.pointerUsd + parts.wastedUsd + parts.rewriteUsd + parts.switchUsd);

export interface Saved {
  routes: Partial<Record<Route, RouteSaving>>;
  filter?: FilterParts;
  /** The ledger's lines whose requests went to a model without a price. */
  unpricedLines?: Record<`${number} ${string}`, number>;
}

export const noSaved = (): Saved => ({ routes: {} });

export const onRoute = ({ routes }: Saved, route: Route): RouteSaving => (routes[route] ??= noRouteSaving());

/** Gives the figures of a request, to add to. */
export type SavedOn = (request: Request) => Saved;
