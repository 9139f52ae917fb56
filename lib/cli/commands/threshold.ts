import { threshold as thresholdOf } from '../../api/threshold.ts';
import { renderThreshold } from '../../report/arithmetic.ts';
import { PRICE_OPTIONS } from '../price-options.ts';
import { defineCommand, json, valued } from '../options.ts';
import { report } from '../output.ts';
import * as values from '../values.ts';

export const threshold = defineCommand({
  usage: 'threshold',
  summary: 'Find how much of the context a cut must remove to pay',
  options: {
    calls: valued('The calls to come: gives the fraction', values.atLeastOne),
    fraction: valued('The fraction removed: gives the calls', values.positiveProportion),
    depth: valued('Where the first edit lies, as a fraction of the context (0)', values.proportion),
    planner: valued('What planning costs for each context token (0)', values.nonNegative),
    compression: valued(
      'Also give the hit rate at which r-fold compression costs the same',
      values.atLeastOne,
    ),
    ...PRICE_OPTIONS,
    json,
  },
  examples: ['threshold', 'threshold --calls 25 --ttl 5m', 'threshold --fraction 0.3 --depth 0.5'],
  run(options) {
    const data = thresholdOf(options);
    report(options.json, data, () => renderThreshold(data));
  },
});
