// The reports of `breakeven` and `threshold`.

import type { BreakEven, Card } from '../cost/arithmetic.ts';
import { counted, decimal, percent, whole } from './format.ts';
import { table } from './table.ts';
import { bar, colour, heading, lines, note, sections, wrap } from './text.ts';

export interface BreakEvenReport extends BreakEven, Card {
  S: number;
  D: number;
  cold: boolean;
  afterTurns?: { turns: number; net: number };
}

export interface ThresholdReport extends Card {
  fraction: number | null;
  calls: number | null;
  depth: number;
  crossover?: { compression: number; hitRate: number | null };
  table?: ThresholdRow[];
}

export interface ThresholdRow extends Card {
  card: string;
  fractions: { calls: number; fraction: number }[];
  callsForSelfGc: number | null;
}

const cardText = ({ alpha, beta }: Card): string => `α = ${decimal(alpha, 4)}, β = ${decimal(beta, 4)}`;

export function renderBreakEven(report: BreakEvenReport): string {
  const { S, D, cold, turns, paidOnce, earnedPerTurn, afterTurns } = report;
  const horizon = afterTurns?.turns ?? Math.max(10, Math.ceil(turns));
  const rows: [string, number][] = [
    [paidOnce < 0 ? 'Saved at once' : 'Paid once', -paidOnce],
    ['Earned each later turn', earnedPerTurn],
    [`Earned in ${counted(horizon, 'turn')}`, earnedPerTurn * horizon],
  ];
  const longest = Math.max(...rows.map(([, value]) => Math.abs(value)));
  const verdict =
    turns <= 0
      ? 'The cut pays at once'
      : `The cut pays after ${counted(Math.ceil(turns - 1e-9), 'more turn')}`;
  return sections(
    lines(
      heading(`T* = ${decimal(turns)}. ${verdict}${cold ? ': the cache has expired' : ''}.`),
      wrap(`It removes D = ${whole(D)} of S = ${whole(S)} cached tokens, at ${cardText(report)}.`),
    ),
    table<[string, number]>(
      [
        { head: '', cell: ([name]) => name, kind: 'text' },
        { head: '', cell: ([, value]) => whole(Math.abs(value)) },
        {
          head: '',
          cell: ([, value]) => colour[value < 0 ? 'red' : 'green'](bar(Math.abs(value) / longest, 36)),
          kind: 'text',
        },
      ],
      rows,
    ),
    afterTurns &&
      wrap(
        `After ${counted(afterTurns.turns, 'turn')} it has ${afterTurns.net < 0 ? 'lost' : 'saved'} ${whole(Math.abs(afterTurns.net))}.`,
      ),
    note('Amounts are in uncached input tokens.'),
  );
}

function thresholdTable(rows: ThresholdRow[]): string {
  return sections(
    heading('f*: the fraction of the context that a cut must remove, with N calls to come'),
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
  );
}

export function renderThreshold(report: ThresholdReport): string {
  const { fraction, calls, depth, crossover } = report;
  const answer =
    fraction !== null &&
    calls !== null &&
    lines(
      heading(`f* = ${decimal(fraction, 3)} at N = ${decimal(calls)}`),
      wrap(
        fraction > 1 - depth
          ? `No cut pays: it would have to remove ${percent(fraction, 0)} of the context, and only ${percent(1 - depth, 0)} lies after the first edit.`
          : `A cut of ${percent(fraction, 0)} of the context pays with ${counted(Math.ceil(calls - 1e-9), 'call')} to come, at ${cardText(report)}.`,
      ),
    );
  const crossing =
    crossover &&
    wrap(
      crossover.hitRate === null
        ? 'These prices have no cache discount, so compression always costs less.'
        : `Caching and ${decimal(crossover.compression)}-fold compression cost the same at a hit rate of ${crossover.hitRate.toFixed(3)}.`,
    );
  return sections(report.table && thresholdTable(report.table), answer, crossing);
}
