// The reports of `breakeven` and `threshold`.

import type { BreakEven, CachePrices } from '../cost/arithmetic.ts';
import { counted, decimal, percent, whole } from './format.ts';
import { table } from './table.ts';
import { bar, colour, heading, lines, note, sections, WIDTH, wrap } from './text.ts';

export interface BreakEvenReport extends BreakEven, CachePrices {
  S: number;
  D: number;
  cold: boolean;
  afterTurns?: { turns: number; net: number };
}

export interface ThresholdReport extends CachePrices {
  fraction: number | null;
  calls: number | null;
  depth: number;
  crossover?: { compression: number; hitRate: number | null };
  table?: ThresholdRow[];
}

export interface ThresholdRow extends CachePrices {
  card: string;
  fractions: { calls: number; fraction: number }[];
  callsForSelfGc: number | null;
}

const cardText = ({ alpha, beta }: CachePrices): string =>
  `A cache write costs α = ${decimal(alpha, 4)} times the price of input, and a cache read β = ${decimal(beta, 4)} times.`;

/** Rounds up, but not for floating-point dust. */
const roundUp = (value: number): number => Math.ceil(value - 1e-9);

export function renderBreakEven(report: BreakEvenReport): string {
  const { S, D, cold, turns, paidOnce, earnedPerTurn, afterTurns } = report;
  const horizon = afterTurns?.turns ?? Math.max(10, roundUp(turns));
  const rows: [string, number][] = [
    [paidOnce < 0 ? 'Saved at once' : 'Paid once', -paidOnce],
    ['Earned each later turn', earnedPerTurn],
    [`Earned in ${counted(horizon, 'turn')}`, earnedPerTurn * horizon],
  ];
  const longest = Math.max(...rows.map(([, value]) => Math.abs(value)));
  const cells = Math.min(36, WIDTH - rows[2]![0].length - whole(longest).length - 4);
  const verdict =
    roundUp(turns) <= 0
      ? 'The cut pays at once'
      : `The cut pays after ${counted(roundUp(turns), 'more turn')}`;
  return sections(
    lines(
      heading(wrap(`T* = ${decimal(turns)}. ${verdict}${cold ? ': the cache has expired' : ''}.`)),
      wrap(
        `Of the S = ${whole(S)} cached tokens from the first edit on, it removes D = ${whole(D)}, and the rest are written to the cache again.`,
      ),
    ),
    table<[string, number]>(
      [
        { head: '', cell: ([name]) => name, kind: 'text' },
        { head: '', cell: ([, value]) => whole(Math.abs(value)) },
        {
          head: '',
          cell: ([, value]) => colour[value < 0 ? 'red' : 'green'](bar(Math.abs(value) / longest, cells)),
          kind: 'text',
        },
      ],
      rows,
    ),
    afterTurns &&
      wrap(
        `After ${counted(afterTurns.turns, 'turn')} it has ${afterTurns.net < 0 ? 'lost' : 'saved'} ${whole(Math.abs(afterTurns.net))}.`,
      ),
    note(
      `T* is the number of turns, or requests, that a cut needs to break even. Amounts are in tokens at the price of uncached input. ${cardText(report)}`,
    ),
  );
}

function thresholdTable(rows: ThresholdRow[], depth: number): string {
  return sections(
    heading(wrap('f*: the fraction of the context that a cut must remove, with N calls to come')),
    table<ThresholdRow>(
      [
        { head: 'Price card', cell: ({ card }) => card, kind: 'text' },
        { head: 'α', cell: ({ alpha }) => decimal(alpha, 3) },
        { head: 'β', cell: ({ beta }) => decimal(beta, 3) },
        ...rows[0]!.fractions.map(({ calls }, index) => ({
          head: `N=${calls}`,
          cell: (row: ThresholdRow) => row.fractions[index]!.fraction.toFixed(2),
        })),
        {
          head: 'N for 0.3',
          cell: ({ callsForSelfGc: calls }) => (calls === null ? 'none' : decimal(calls, calls < 5 ? 1 : 0)),
        },
      ],
      rows,
    ),
    lines(
      rows.some(({ callsForSelfGc }) => callsForSelfGc === null) &&
        note('none: a cut of 0.3 pays on the first call.'),
      note(
        'A call is one request to the API. α is the price of a cache write and β that of a cache read, as multiples of the price of input. "N for 0.3" is the number of calls after which a cut of 0.3 has paid.',
      ),
      depth > 0 &&
        note(`Only ${decimal(1 - depth, 3)} lies after the first edit, so no cut can remove more.`),
    ),
  );
}

function thresholdSentence(report: ThresholdReport, fraction: number, calls: number): string {
  const room = 1 - report.depth;
  if (fraction > room + 1e-9)
    return `No cut pays: it would have to remove ${percent(fraction)} of the context, and only ${percent(room)} lies after the first edit.`;
  const cut = fraction === 0 ? 'Any cut' : `A cut of ${percent(fraction)} of the context`;
  return `${cut} pays with ${counted(roundUp(calls), 'call')} to come. ${cardText(report)}`;
}

function crossoverSentence({ compression, hitRate }: NonNullable<ThresholdReport['crossover']>): string {
  if (hitRate === null) return 'These prices have no cache discount, so the hit rate does not matter.';
  const compressing = `${decimal(compression)}-fold compression`;
  if (hitRate > 1 || hitRate < 0)
    return `At any hit rate, ${compressing} costs ${hitRate > 1 ? 'less' : 'more'} than caching.`;
  return `Caching and ${compressing} cost the same at a hit rate of ${hitRate.toFixed(3)}.`;
}

export function renderThreshold(report: ThresholdReport): string {
  const { fraction, calls, depth, crossover } = report;
  const answer =
    fraction !== null &&
    calls !== null &&
    lines(
      heading(`f* = ${decimal(fraction, 3)} at N = ${decimal(calls)}`),
      wrap(thresholdSentence(report, fraction, calls)),
    );
  return sections(
    report.table && thresholdTable(report.table, depth),
    answer,
    crossover && wrap(crossoverSentence(crossover)),
  );
}
