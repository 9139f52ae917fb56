// Model ids, in all their spellings, to prices and traits.

import { ensure } from '../base/lists.ts';
import {
  BEFORE_REGIONAL_PREMIUM,
  BINDING,
  EARLY,
  PRICE_LIST,
  type Price,
  type Traits,
} from './price-list.ts';

export interface Model extends Traits {
  id: string;
  /** Missing for a model that we do not know: it is then reported, never priced at zero. */
  price: Price | undefined;
  /** Today's. For a past request, use `betaAt`. */
  beta: number;
}

export type UserPrices = Record<string, Price & { bindsThinking?: boolean }>;

/** Decisions about an unknown model take it to be like today's default. */
const UNKNOWN_BETA = 0.05;

/** What clouds and gateways add after a name, and that leaves the price alone: dates, revisions, modes. */
const SUFFIXES =
  /(?:\[1m\]|@[^@[]*|-(?:\d{8}|\d{4}-\d\d-\d\d|v\d+(?::\d+)?|1m|latest)|:\d+k|[-:](?:thinking|beta|nitro|floor|online|exacto|extended))+$/;
const REGIONAL_ID = /(?:^|\/)(?!global\.)[a-z-]+\.anthropic\./i;

/** A model's name in the price list: `anthropic/claude-4.5-sonnet-20250929` is `sonnet-4-5`. */
export const nameOf = (id: string): string =>
  id
    .toLowerCase()
    .replace(/[._ ]/g, '-')
    .replace(/^(?:.*[-/:])?claude-|^anthropic\//, '')
    .replace(SUFFIXES, '')
    .replace(/^(\d(?:-\d)?)-(opus|sonnet|haiku|fable|mythos)$/, '$2-$1')
    .replace(/-0$/, '');

/** A cache read as a multiple of input, at a time in epoch milliseconds. An unknown time counts as today. */
export const betaAt = (price: Price | undefined, at: number): number =>
  price?.earlier && at < price.earlier.until ? price.earlier.beta : (price?.beta ?? UNKNOWN_BETA);

/** Prices are read millions of times, which is quicker when all have one shape. */
function withEveryField({ input, output, beta, earlier, long, fast, regional }: Price): Price {
  return { input, output, beta, earlier, long, fast, regional };
}

const LISTED = PRICE_LIST.map(
  ([names, price, traits]) => [names, price && withEveryField(price), traits] as const,
);

export class Models {
  private readonly byId = new Map<string, Model>();
  private readonly userPrices: [id: string, price: UserPrices[string]][];

  constructor(userPrices: UserPrices = {}) {
    this.userPrices = Object.entries(userPrices);
  }

  get(id: string): Model {
    return ensure(this.byId, id, () => this.lookUp(id));
  }

  private lookUp(id: string): Model {
    const name = nameOf(id);
    const [, listed, known] = LISTED.find(([names]) => names.split(' ').includes(name)) ?? [];
    const traits = known ?? (/^(?:opus|sonnet|haiku)-3\b/.test(name) ? EARLY : BINDING);
    const [suppliedFor = '', supplied] =
      this.userPrices.find(([key]) => key === id) ??
      this.userPrices.findLast(([key]) => nameOf(key) === name) ??
      [];
    let price = supplied ? { ...listed, ...supplied, earlier: undefined } : listed;
    // A price that the user gave for a regional id already holds the premium.
    if (
      price &&
      REGIONAL_ID.test(id) &&
      !REGIONAL_ID.test(suppliedFor) &&
      !BEFORE_REGIONAL_PREMIUM.test(name)
    )
      price = { ...price, regional: true };
    const bindsThinking = supplied?.bindsThinking ?? traits.bindsThinking;
    const { bytesPerToken, keepsThinking, defaultWindowTokens } = traits;
    const beta = price?.beta ?? UNKNOWN_BETA;

    return { id, price, beta, bytesPerToken, keepsThinking, bindsThinking, defaultWindowTokens };
  }
}
