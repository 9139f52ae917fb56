// Where the input of each request of one thread went. A token costs a write on the request that adds it and a
// read on each later one; a miss is charged apart.

import { share } from '../base/lists.ts';
import type { Measured } from '../context/measure.ts';
import { TTL_MS } from '../cost/arithmetic.ts';
import { betaAt } from '../cost/models.ts';
import type { Price } from '../cost/price-list.ts';
import { alphaOf, contextTokens, usdPerToken, writtenTokens, type Usage } from '../cost/usage.ts';
import { lastUsage, type Conversation } from '../engine/conversation.ts';
import { listedKey } from '../transcript/listings.ts';
import { missedTokens, type Baseline } from './baseline.ts';
import { Contents } from './contents.ts';
import { placeOf } from './kinds.ts';
import { causeOf, shrinkBefore } from './misses.ts';
import type { Spend, Stretch } from './rows.ts';

const LISTINGS = placeOf('listings');
/** Requests on a model without a price are left out of every dollar figure, and named. */
const UNPRICED: Price = { input: 0, output: 0, beta: 0 };

/** The price of a token that the request took over, of one that it added, and what a miss adds to either. */
function tokenPrices(
  price: Price,
  usage: Usage,
  missed: number,
  added: number,
): Record<'oldUsd' | 'addedUsd' | 'missUsd', number> {
  const context = contextTokens(usage);
  const usd = usdPerToken(price, usage, 'input', context);
  const alpha = alphaOf(usage, 1);
  const beta = betaAt(price, usage.at);
  // What was not read is the end of the request: first what it added, then what came before.
  const unread = context - usage.read - missed;
  const premium = share(alpha * (writtenTokens(usage) - missed) + usage.input, unread) - beta;
  return {
    oldUsd: usd * (beta + premium * share(Math.max(0, unread - added), context - added)),
    addedUsd: usd * (beta + premium * share(Math.min(unread, added), added)),
    missUsd: usd * (alpha - beta),
  };
}

/** Splits the windows of one file, oldest first. */
export class Splitter {
  readonly stretches: Stretch[] = [];
  private readonly prefixTokens = new Map<Conversation | undefined, number>();

  /** By turn, for each request that was billed in this window. */
  split(measured: Measured, baseline: Baseline): (Spend | undefined)[] {
    const { conversation, terms } = measured;
    let earlier = conversation.previous;
    while (earlier && !this.prefixTokens.has(earlier)) earlier = earlier.previous;
    const contents = new Contents(measured, this.prefixTokens.get(earlier));
    let previous = conversation.previous && lastUsage(conversation.previous);
    let recorded = previous;
    let stretch: Stretch | undefined;
    const spends = baseline.map((usage, turn): Spend | undefined => {
      if (!usage) return undefined;
      const { request, sentAt, previousAt } = conversation.turns[turn]!;
      const shrink = shrinkBefore(measured, turn, !stretch);
      contents.advance(turn, contextTokens(usage));
      const { old, added, tools, listed, shedThinking, prefixTokens, addedTokens } = contents;
      const listingTokens = old[LISTINGS]! + added[LISTINGS]!;
      if (!stretch || listed.length > 0 || sentAt - previousAt > TTL_MS['1h']) {
        if (stretch) stretch.results = tools.takeUsdShares();
        const entries = listed.map(({ kind, name, tokens }): [string, number] => [
          listedKey(kind, name),
          tokens,
        ]);
        stretch = { opensWindow: !stretch, results: [], listed: entries, listingTokens };
        this.stretches.push(stretch);
      }

      const missed = missedTokens(usage, previous);
      const { oldUsd, addedUsd, missUsd } = tokenPrices(
        terms[turn]!.model.price ?? UNPRICED,
        usage,
        missed,
        addedTokens,
      );
      tools.charge(oldUsd, addedUsd);
      const spend: Spend = {
        contextUsd: contents.priced(oldUsd, addedUsd),
        stretch: this.stretches.length - 1,
      };
      if (shrink) spend.after = shrink;
      if (recorded && missed > 0) {
        const isWhole = usage.read <= prefixTokens + listingTokens;
        spend.miss = {
          cause: causeOf(measured, turn, { previous: recorded, shrink, shedThinking, isWhole }),
          tokens: missed,
          usd: missed * missUsd,
          listingsUsd: usage.read <= prefixTokens ? Math.min(missed, listingTokens) * missUsd : 0,
          sentAt,
        };
      }
      previous = usage;
      recorded = request!.usage;
      return spend;
    });
    if (stretch) stretch.results = contents.tools.takeUsdShares();
    this.prefixTokens.set(conversation, contents.prefixTokens);
    return spends;
  }
}
