// The parts of `replay` that go session by session.

import { AUTO, DEFAULT_PRUNE } from '../policy/index.ts';
import type { Comparison, SessionRow } from '../replay/comparison.ts';
import type { WeighedCut } from '../replay/rows.ts';
import { billBars, contextSection, kindSlices, missSection, whyText } from './bill.ts';
import { present, section, table, text, type Block, type Column, type Section } from './document.ts';
import { clipped, counted, short, shortId, usd, whole } from './format.ts';
import { money } from './replay-options.ts';

/** More dots than these would hide each other. */
const MOST_DOTS = 400;

export const costliestTable = ({ costlySessions }: Comparison, count: number): Block =>
  table<Comparison['costlySessions'][number]>(
    [
      {
        head: 'Costliest sessions',
        cell: ({ id, title, project }) => `${shortId(id)} ${title || project}`,
        kind: 'elastic',
      },
      { head: 'Cost', cell: ({ totalUsd }) => usd(totalUsd) },
      { head: 'Requests', cell: ({ requests }) => whole(requests) },
      { head: 'Mean context', cell: ({ why }) => (why.turns > 0 ? short(why.meanContextTokens) : '-') },
    ],
    costlySessions.slice(0, count),
  );

export const costlySection = ({ costlySessions }: Comparison, opens: boolean): Section =>
  section(
    'The costliest sessions, and why',
    ...costlySessions.map((story): Block => ({
      kind: 'details',
      title: `${shortId(story.id)} ${clipped(story.title || story.project, 58)}`,
      figure: usd(story.totalUsd),
      note: whyText(story),
      sections: opens
        ? present([
            contextSection(story),
            section('Where its money went', billBars(kindSlices(story, false), story.totalUsd)),
            missSection(story, story.totalUsd),
          ])
        : [],
    })),
  );

export function paybackSection({ bySession }: Comparison): Section | false {
  const cuts = bySession.flatMap(({ id, cut }) => (cut ? { id, ...cut } : []));
  const paid = cuts.filter((cut) => cut.turnsFollowed >= cut.breakEvenTurns).length;
  const series = [true, false].map((made) => ({
    name: made ? 'prune would cut' : 'prune would refuse',
    points: cuts
      .slice(0, MOST_DOTS)
      .filter((cut) => cut.made === made)
      .map(({ id, breakEvenTurns: x, turnsFollowed: y }) => ({
        x,
        y,
        label: `${shortId(id)}: needs ${counted(Math.ceil(x), 'request')} to pay, and ${whole(y)} followed`,
      })),
  }));
  return (
    cuts.length > 0 &&
    section(
      'Would a prune have paid for itself?',
      text(
        'A cut makes the API write the cache again, and then saves a little on each request. T* is the number of ' +
          'requests that it needs to break even, which is none if the cache had expired anyway. ' +
          `Of the ${counted(cuts.length, 'session')} in which ${DEFAULT_PRUNE.id} found something to cut, ${whole(paid)} went on for that long.`,
      ),
      {
        kind: 'scatter',
        xTitle: 'T*, the requests needed (0 is drawn as 1)',
        yTitle: 'the requests that followed. A session above the dashed line would have gained',
        series,
      },
    )
  );
}

export function sessionsSection({ bySession, policies }: Comparison): Section {
  const ofCut = (head: string, show: (cut: WeighedCut) => string): Column<SessionRow> => ({
    head,
    cell: ({ cut }) => (cut ? show(cut) : '-'),
  });
  const savings = [AUTO, DEFAULT_PRUNE]
    .filter(({ id }) => policies.some((row) => row.id === id))
    .map(({ id }): Column<SessionRow> => ({ head: id, cell: ({ netUsd }) => money(netUsd[id]!) }));
  return section(
    'Every session',
    table<SessionRow>(
      [
        { head: 'Session', cell: ({ id }) => shortId(id), kind: 'text' },
        { head: 'Bill', cell: ({ billUsd }) => usd(billUsd) },
        ...savings,
        ofCut('S', ({ S }) => short(S)),
        ofCut('D', ({ D }) => short(D)),
        ofCut('T*', ({ breakEvenTurns }) => whole(breakEvenTurns)),
        ofCut('Followed', ({ turnsFollowed }) => whole(turnsFollowed)),
        ofCut('Cut', ({ made, cold }) => (made ? (cold ? 'cold' : 'warm') : cold ? 'thinking' : 'refused')),
      ],
      bySession,
    ),
    {
      kind: 'terms',
      terms: [
        [
          savings.map(({ head }) => head).join(', '),
          `What these options would have saved, before fetching anything back. The other columns are about the largest cut of ${DEFAULT_PRUNE.id} or, if it made none, the nearest to paying.`,
        ],
        ['S, D', 'The cached tokens from the first cut result on, and how many of those the cut removes.'],
        ['T*, Followed', 'The requests that the cut needs to pay for itself, and how many really followed.'],
        [
          'Cut',
          'cold: made after the cache had expired. warm: made before that. refused: too slow to pay. thinking: refused, as it would drop much thinking for little gain.',
        ],
      ],
    },
  );
}
