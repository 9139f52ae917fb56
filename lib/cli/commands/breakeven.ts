import { badUsage } from '../../base/errors.ts';
import { breakEven } from '../../cost/arithmetic.ts';
import { renderBreakEven, type BreakEvenReport } from '../../report/arithmetic.ts';
import { CARD_OPTIONS, cardOf } from '../card.ts';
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
    ...CARD_OPTIONS,
    json,
  },
  examples: [
    'breakeven --S 40000 --D 20000',
    'breakeven --S 120k --D 15k --model claude-opus-5-6 --turns 50',
  ],
  run(options) {
    const { S, D, turns, cold } = options;
    if (S === undefined || D === undefined)
      throw badUsage(`${S === undefined ? '--S' : '--D'} is needed, as in: winnow breakeven --S 40k --D 20k`);
    if (D > S) throw badUsage(`--D (${D}) cannot be above --S (${S}), which includes it`);
    const { card } = cardOf(options);
    const result = breakEven(card, S, D, cold);
    const afterTurns =
      turns === undefined ? undefined : { turns, net: turns * result.earnedPerTurn - result.paidOnce };
    const data: BreakEvenReport = { ...result, S, D, ...card, cold, afterTurns };
    report(options.json, data, () => renderBreakEven(data));
  },
});
