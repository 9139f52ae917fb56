// What winnow saved on each request of one thread: the same thread without it, less the recording.

import { sumOf } from '../../base/lists.ts';
import { FoldSizes } from '../../context/folding.ts';
import { measure } from '../../context/measure.ts';
import type { Models } from '../../cost/models.ts';
import { usdOf } from '../../cost/usage.ts';
import type { Conversation, Output, Result } from '../../engine/conversation.ts';
import { wholeTimeline } from '../../engine/timeline.ts';
import { Burden, fetchedAt, repeatedResults } from './refetches.ts';
import { onRoute, type Route, type SavedOn } from './saved.ts';
import { Unaided, wasAided, type Removal } from './unaided.ts';

/** Follows what winnow has taken out, and the thread without it would still hold. */
class Absences {
  /** The folds and prunes since the two last agreed. */
  removals: Removal[] = [];
  /** The thread without winnow has lost the results before this turn as well. */
  heldFrom = 0;
  lastFold: { turn: number; route: Route; kept: ReadonlySet<unknown> } | undefined;
  lastPruneTurn = -1;
  private readonly filteredFrom: ReadonlyMap<Output, number>;

  constructor(filteredFrom: ReadonlyMap<Output, number>) {
    this.filteredFrom = filteredFrom;
  }

  /** The route by which a result had left the context, at that time. */
  routeOf({ turn, output }: Result, at: number): Route | undefined {
    const { lastFold } = this;
    if (turn < this.heldFrom) return undefined;
    if (lastFold && turn < lastFold.turn && !lastFold.kept.has(output)) return lastFold.route;
    if (output.form === 'pointer' && turn < this.lastPruneTurn) return 'prune';
    return at >= (this.filteredFrom.get(output) ?? Infinity) ? 'filter' : undefined;
  }

  /** Each route's part in a joint saving follows the tokens that it took out. */
  shares(): [Route, number][] {
    const weightOf = ({ tokens }: Removal): number => Math.max(1, tokens);
    const total = sumOf(this.removals, weightOf);
    return this.removals.map((removal) => [removal.route, weightOf(removal) / total]);
  }

  add({ route, tokens }: Removal): void {
    const same = this.removals.find((removal) => removal.route === route);
    if (same) same.tokens += tokens;
    else this.removals.push({ route, tokens });
  }
}

/** `last` is the thread's last window. `filteredFrom` has the time from which the filter left out each result. */
export function priceThread(
  last: Conversation,
  models: Models,
  filteredFrom: ReadonlyMap<Output, number>,
  savedOn: SavedOn,
): void {
  const timeline = wholeTimeline(last);
  const { turns } = timeline;
  if (filteredFrom.size === 0 && !turns.some(wasAided)) return;
  const measured = measure(timeline, { models });
  const baseline = turns.map(({ request }) => request?.usage);
  const unaided = new Unaided({ measured, sizes: new FoldSizes(measured), baseline, session: '' }).run();
  const restarts = new Map(unaided.restarts.map((restart) => [restart.turn, restart]));
  const repeats = repeatedResults(timeline.results);
  const absences = new Absences(filteredFrom);
  const burdens = { recorded: new Burden(measured), unaided: new Burden(measured) };
  /** The route that acted last, which a look back is put down to; and the one that caused the last refetch. */
  let actedLast: Route | undefined;
  let blamed: Route | undefined;

  for (const [turn, { request, results, compaction }] of turns.entries()) {
    if (!request) continue;
    const askedAt = turns[turn - 1]?.request?.usage.at ?? NaN;
    const refetches = results.filter((result) => {
      const earlier = repeats.get(result);
      const route = result.call.looksBack
        ? (actedLast ?? (filteredFrom.size > 0 ? 'filter' : undefined))
        : earlier && absences.routeOf(earlier, askedAt);
      if (route) onRoute(savedOn(request), (blamed = route)).refetches++;
      return route;
    });
    const fetched = refetches.length > 0 ? fetchedAt(measured, turn, refetches) : undefined;

    const [removal, restart] = [unaided.removals.get(turn), restarts.get(turn)];
    if (removal) {
      absences.add(removal);
      onRoute(savedOn(request), removal.route).count++;
    }
    if (removal && removal.route !== 'unfold') {
      const route = (actedLast = removal.route);
      if (route === 'prune') absences.lastPruneTurn = turn;
      else absences.lastFold = { turn, route, kept: compaction!.kept };
    }
    if (restart) absences.heldFrom = turn;

    const { price } = measured.terms[turn]!.model;
    const usage = unaided.usage[turn]!;
    const refetchUsd = burdens.recorded.usdAt(turn, request.usage, fetched, compaction !== undefined);
    const unaidedRefetchUsd = burdens.unaided.usdAt(turn, usage, fetched, restart !== undefined);
    // Both sides as if nothing had been fetched again, so that the cost of that stands on its own.
    const requestsUsd = price
      ? usdOf(price, usage) - unaidedRefetchUsd - (usdOf(price, request.usage) - refetchUsd)
      : 0;
    for (const [route, share] of absences.shares()) {
      const saving = onRoute(savedOn(request), route);
      saving.requestsUsd += share * requestsUsd;
      saving.summariesUsd += share * unaided.summaryUsd[turn]!;
    }
    if (blamed && refetchUsd !== 0) onRoute(savedOn(request), blamed).refetchUsd += refetchUsd;
    // Without the filter this request would not have been made, so the filter spared it nothing.
    const onFilter = fetched?.isExtraRequest && savedOn(request).routes.filter;
    if (onFilter) onFilter.refetchUsd += Math.max(0, onFilter.requestsUsd);
    if (restart?.recorded) absences.removals = [];
  }
}
