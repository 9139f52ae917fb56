import { badUsage } from '../base/errors.ts';
import { Models, type Model, type UserPrices } from '../cost/models.ts';
import { readPrices } from '../cost/price-file.ts';

export const userPrices = ({ prices }: { prices: string | undefined }): UserPrices =>
  prices === undefined ? {} : readPrices(prices);

export const modelsFrom = (options: { prices: string | undefined }): Models =>
  new Models(userPrices(options));

export function pricedModel(models: Models, id: string, option: string): Model {
  const model = models.get(id);
  if (!model.price) throw badUsage(`${option}: no price is known for "${id}"; give one with --prices FILE`);
  return model;
}
