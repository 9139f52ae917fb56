import { badUsage } from '../../base/errors.ts';
import {
  ALPHA,
  atHitRate,
  commitCalls,
  commitFraction,
  crossoverHitRate,
  SELF_GC_FRACTION,
  type Card,
  type Commit,
} from '../../cost/arithmetic.ts';
import { renderThreshold, type ThresholdReport, type ThresholdRow } from '../../report/arithmetic.ts';
import { CARD_OPTIONS, cardOf } from '../card.ts';
import { defineCommand, json, valued } from '../options.ts';
import { report } from '../output.ts';
import * as values from '../values.ts';

const CARDS: [name: string, card: Card][] = [
  ['Anthropic 5-minute', { alpha: ALPHA['5m'], beta: 0.1 }],
  ['Anthropic 1-hour', { alpha: ALPHA['1h'], beta: 0.1 }],
  ['OpenAI automatic (GPT-4o)', { alpha: 1, beta: 0.5 }],
  ['No cache', { alpha: 1, beta: 1 }],
];
const TABLE_CALLS = [5, 10, 25];

function rowOf(name: string, card: Card, commit: Commit): ThresholdRow {
  const calls = commitCalls(card, SELF_GC_FRACTION, commit);
  const fractions = TABLE_CALLS.map((count) => ({
    calls: count,
    fraction: commitFraction(card, count, commit),
  }));
  return { card: name, ...card, fractions, callsForSelfGc: calls < 1 ? null : calls };
}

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
    ...CARD_OPTIONS,
    json,
  },
  examples: ['threshold', 'threshold --calls 25 --ttl 5m', 'threshold --fraction 0.3 --depth 0.5'],
  run(options) {
    const { calls, fraction, depth = 0, planner, cold, compression, hitRate = 1 } = options;
    if (calls !== undefined && fraction !== undefined) throw badUsage('give --calls or --fraction, not both');
    if (fraction !== undefined && fraction + depth > 1 + 1e-9) {
      throw badUsage(`--fraction ${fraction} is more than lies after --depth ${depth}`);
    }
    const { listed, card } = cardOf(options);
    const commit = { depth, planner, cold };
    const data: ThresholdReport = {
      fraction: calls === undefined ? (fraction ?? null) : commitFraction(card, calls, commit),
      calls: fraction === undefined ? (calls ?? null) : Math.max(1, commitCalls(card, fraction, commit)),
      ...card,
      depth,
    };
    if (data.calls === null) {
      data.table = CARDS.map(([name, each]) => rowOf(name, atHitRate(each, hitRate), commit));
      if (options.model ?? options.alpha ?? options.beta) data.table.unshift(rowOf('As given', card, commit));
    }
    if (compression !== undefined) {
      data.crossover = {
        compression,
        hitRate: listed.alpha > listed.beta ? crossoverHitRate(listed, compression) : null,
      };
    }
    report(options.json, data, () => renderThreshold(data));
  },
});
