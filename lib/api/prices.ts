import { badUsage } from '../base/errors.ts';
import { Models, type Model, type UserPrices } from '../cost/models.ts';
import { readPrices } from '../cost/price-file.ts';

export interface PriceOptions {
  /** A JSON file of prices for other models. */
  prices?: string;
}

export const userPrices = ({ prices }: PriceOptions): UserPrices =>
  prices === undefined ? {} : readPrices(prices);

export const modelsFrom = (options: PriceOptions): Models => new Models(userPrices(options));

export function pricedModel(models: Models, id: string, option: string): Model {
  const model = models.get(id);
  if (!model.price) throw badUsage(`${option}: no price is known for "${id}"; give one with --prices FILE`);
  return model;
}
