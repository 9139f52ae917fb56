// Model ids, in all their spellings, to prices and traits.

import { ensure } from '../base/lists.ts';
import { BINDING, EARLY, PRICE_LIST, type Price, type Traits } from './price-list.ts';

export interface Model extends Traits {
  id: string;
  /** Missing for a model that we do not know: it is then reported, never priced at zero. */
  price: Price | undefined;
  beta: number;
}

export type UserPrices = Record<string, Price & { bindsThinking?: boolean }>;

/** Decisions about an unknown model take it to be like today's default. */
const UNKNOWN_BETA = 0.05;

const nameOf = (id: string): string =>
  id
    .toLowerCase()
    .replace(/^(?:.*[./])?claude-/, '')
    .replace(/\[1m\]$/, '')
    .replace(/(?:-v\d+(?::\d+)?)?(?:@.*)?$/, '')
    .replace(/-(?:\d{8}|latest|0)$/, '')
    .replaceAll('.', '-');

export class Models {
  private readonly byId = new Map<string, Model>();
  private readonly userPrices: Map<string, UserPrices[string]>;

  constructor(userPrices: UserPrices = {}) {
    this.userPrices = new Map(Object.entries(userPrices).map(([id, price]) => [nameOf(id), price]));
  }

  get(id: string): Model {
    return ensure(this.byId, id, () => {
      const name = nameOf(id);
      const [, listed, known] = PRICE_LIST.find(([names]) => names.split(' ').includes(name)) ?? [];
      const traits = known ?? (name.startsWith('3-') ? EARLY : BINDING);
      const supplied = this.userPrices.get(name);
      const price = supplied ? { ...listed, ...supplied } : listed;
      const bindsThinking = supplied?.bindsThinking ?? traits.bindsThinking;
      return { ...traits, bindsThinking, id, price, beta: price?.beta ?? UNKNOWN_BETA };
    });
  }
}
