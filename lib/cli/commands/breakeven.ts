import { breakeven as breakEvenOf } from '../../api/breakeven.ts';
import { badUsage } from '../../base/errors.ts';
import { renderBreakEven } from '../../report/arithmetic.ts';
import { PRICE_OPTIONS } from '../price-options.ts';
import { defineCommand, json, valued } from '../options.ts';
import { report } from '../output.ts';
import * as values from '../values.ts';

export const breakeven = defineCommand({
  usage: 'breakeven',
  summary: 'Count the turns that a cut needs to pay for itself',
  options: {
    S: valued('The cached tokens that the cut invalidates, D included', values.size),
    D: valued('The tokens that it removes', values.size),
    turns: valued('Also give the net after this many turns', values.count),
    ...PRICE_OPTIONS,
    json,
  },
  examples: [
    'breakeven --S 40000 --D 20000',
    'breakeven --S 120k --D 15k --model claude-opus-5-6 --turns 50',
  ],
  run(options) {
    const { S, D } = options;
    if (S === undefined || D === undefined)
      throw badUsage(`${S === undefined ? '--S' : '--D'} is needed, as in: winnow breakeven --S 40k --D 20k`);
    const data = breakEvenOf({ ...options, S, D });
    report(options.json, data, () => renderBreakEven(data));
  },
});
