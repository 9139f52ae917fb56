import type { Comparison, SessionRow } from '../../replay/comparison.ts';
import type { Evidence } from '../../replay/rows.ts';
import { clipped, counted, percent, range, short, shortId, signedPercent, usd, whole } from '../format.ts';
import type { ReplayContext } from '../replay.ts';
import { EVIDENCE_NOTE, SPEND_NAMES, verdictOf } from '../verdict.ts';
import type { ChartSpec, Point } from './chart-spec.ts';
import { figures, htmlTable, tag, type Page } from './page.ts';

const COSTLIEST = 20;
/** One heavy loser would flatten the differences between all the others. */
const LOWEST_PLOTTED_SHARE = -0.05;

function savingAgainstHarm({ policies }: Comparison): ChartSpec {
  const off = policies.filter(({ netShare }) => netShare < LOWEST_PLOTTED_SHARE);
  const points = policies
    .filter((row) => !off.includes(row))
    .map(({ id, touchedShare, netShare }) => ({ x: 100 * touchedShare, y: 100 * netShare, label: id }));
  return {
    kind: 'plot',
    title: 'Saving against harm',
    caption: `Up and to the left is better.${off.map(({ id, netShare }) => ` Off the chart: ${id}, ${signedPercent(netShare)}.`).join('')}`,
    xTitle: 'Requests touched, %',
    yTitle: 'Net saving, % of the bill',
    labelled: true,
    series: [{ name: 'Policies', points }],
  };
}

function breakEvens({ bySession }: Comparison): ChartSpec {
  const pointsOf = (made: boolean): Point[] =>
    bySession.flatMap(({ id, cut }) =>
      cut?.made === made
        ? { x: Math.max(1, cut.breakEvenTurns), y: Math.max(1, cut.turnsFollowed), label: shortId(id) }
        : [],
    );
  const highest = [...pointsOf(true), ...pointsOf(false)].reduce((most, { y }) => Math.max(most, y), 100);
  const far = 10 ** Math.ceil(Math.log10(highest));
  return {
    kind: 'plot',
    title: 'T* against the turns that followed',
    caption: "Each session's tier-CB cut. It pays above the line. Cold cuts pay at once, and stand at 1.",
    xTitle: 'Turns to break even, T*',
    yTitle: 'Turns that followed',
    logarithmic: true,
    series: [
      { name: 'Made', points: pointsOf(true) },
      { name: 'Refused', points: pointsOf(false) },
      { name: 'Break-even', line: true, points: [1, far].map((value) => ({ x: value, y: value })) },
    ],
  };
}

const sessionCells = ({ id, title, requests, billUsd, netUsd }: SessionRow): string[] => [
  `${shortId(id)} ${clipped(title, 70)}`,
  whole(requests),
  usd(billUsd),
  usd(netUsd.auto!),
  usd(netUsd['prune-CB']!),
];

/** `evidence` quotes results, so it is given only when the user asked for it. */
export function replayPage(
  comparison: Comparison,
  context: ReplayContext,
  evidence: readonly Evidence[],
): Page {
  const { sessions, requests, billUsd, spendUsd, policies, cacheTtl, bySession, unpriced } = comparison;
  const charts: ChartSpec[] = [
    savingAgainstHarm(comparison),
    {
      kind: 'bars',
      title: 'Where the bill goes',
      caption: 'Policies act only on carried results.',
      xTitle: 'API-equivalent USD',
      bars: Object.entries(SPEND_NAMES).map(([key, name]) => ({
        name,
        value: spendUsd[key as keyof typeof spendUsd],
      })),
    },
    breakEvens(comparison),
  ];
  const verdict = verdictOf(comparison, context.asModel).flatMap(({ text, commands }) => [
    tag('p', text),
    ...commands.map((line) => tag('pre', line)),
  ]);
  const omitted = [
    ...unpriced.map(({ model }) => `Not priced: ${model}.`),
    ...(context.unreadable > 0 ? [`Not read: ${counted(context.unreadable, 'file')}.`] : []),
  ];
  const body = [
    tag(
      'p',
      [
        `A simulation over recorded sessions, ${['at list prices', ...context.whatIfs].join(', ')}.`,
        ...omitted,
      ].join(' '),
      ' class="note"',
    ),
    `<div class="verdict">${verdict.join('')}</div>`,
    figures(charts),
    tag('h2', 'Policies'),
    htmlTable(
      [
        'Policy',
        'Reach',
        'Net',
        'Of the bill',
        '90% range',
        'Pays / loses',
        'Needed later',
        'Touched',
        'After refetch',
        'Thinking dropped',
      ],
      policies.map((row) => [
        row.id + (row.needsAllowBound ? ' (--allow-bound)' : ''),
        percent(row.reach),
        usd(row.netUsd),
        signedPercent(row.netShare),
        range(row.netShareRange),
        `${row.sessionsPaid} / ${row.sessionsLost}`,
        percent(row.neededShare),
        percent(row.touchedShare),
        signedPercent(row.netAfterRefetchShare),
        row.thinkingTokens > 0 ? `${short(row.thinkingTokens)} tokens, ${usd(row.thinkingUsd)}` : '-',
      ]),
    ),
    tag('p', EVIDENCE_NOTE, ' class="note"'),
    tag('h2', 'With another cache lifetime'),
    htmlTable(
      ['Setting', 'Net', 'Of the bill', '90% range'],
      cacheTtl.map((row) => [
        `"${row.setting}": "${row.ttl}"`,
        usd(row.netUsd),
        signedPercent(row.netShare),
        range(row.netShareRange),
      ]),
    ),
    tag('h2', 'Costliest sessions'),
    htmlTable(
      ['Session', 'Requests', 'Bill', 'auto', 'prune-CB'],
      bySession.slice(0, COSTLIEST).map(sessionCells),
    ),
  ];
  if (evidence.length > 0) {
    const rows = evidence.map(({ used, policy, rule, tool, turnsLater }) => [
      used,
      policy,
      rule,
      tool,
      whole(turnsLater),
    ]);
    body.push(
      tag('h2', 'Evidence'),
      htmlTable(['The model wrote', 'Policy', 'Rule', 'Tool', 'Turns later'], rows),
    );
  }
  return {
    title: `${counted(sessions, 'session')}, ${counted(requests, 'request')}: ${usd(billUsd)} API-equivalent`,
    body: body.join('\n'),
    charts,
  };
}
