import { clipped, counted, plain, shortId, usd, whole } from '../format.ts';
import { partsNote, type InspectReport } from '../inspect.ts';
import type { ChartSpec } from './chart-spec.ts';
import { figures, htmlTable, tag, type Page } from './page.ts';

export function inspectPage(report: InspectReport): Page {
  const { id, title, requests, billUsd, contextTokens, parts, turns, misses } = report;
  const byTurn = (
    name: string,
    yTitle: string,
    caption: string,
    value: (turn: (typeof turns)[number]) => number,
  ): ChartSpec => ({
    kind: 'plot',
    title: `${name} by turn`,
    caption,
    xTitle: 'Turn',
    yTitle,
    series: [
      { name, line: true, points: turns.map((turn, index) => ({ x: index + 1, y: value(turn) })) },
      {
        name: 'Cache miss',
        points: misses.map(({ turn, cause }) => ({ x: turn, y: value(turns[turn - 1]!), label: cause })),
      },
    ],
  });
  const charts: ChartSpec[] = [
    byTurn('Context', 'Tokens', 'As recorded.', (turn) => turn.contextTokens),
    byTurn('Cost', 'API-equivalent USD', 'At list prices.', (turn) => turn.usd),
    {
      kind: 'bars',
      title: `What fills the context: ${whole(contextTokens)} tokens`,
      caption: partsNote(report),
      xTitle: 'Tokens',
      bars: parts.slice(0, 12).map(({ name, tokens }) => ({ name: clipped(plain(name), 28), value: tokens })),
    },
  ];
  const rows = misses.map(({ turn, at, tokens, cause, usd: cost }) => [
    whole(turn),
    at ? `${at.slice(0, 16).replace('T', ' ')} UTC` : '-',
    whole(tokens),
    usd(cost),
    cause,
  ]);
  const body = [
    tag(
      'p',
      `Session ${shortId(id)}. ${counted(requests, 'request')}: ${usd(billUsd)} API-equivalent.`,
      ' class="note"',
    ),
    figures(charts),
    tag('h2', counted(misses.length, 'cache miss', 'cache misses')),
    misses.length > 0 ? htmlTable(['Turn', 'When', 'Tokens written again', 'Cost', 'Cause'], rows) : '',
  ];
  return { title: clipped(title, 100) || shortId(id), body: body.join('\n'), charts };
}
