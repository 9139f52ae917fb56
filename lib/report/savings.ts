// The report of `savings`. `SavingsReport` is also the shape of its JSON.

import { sumOf } from '../base/lists.ts';
import { ROUTES, shareOfBill, type Route } from '../replay/savings/saved.ts';
import type { Outcome, Savings } from '../replay/savings/totals.ts';
import {
  note,
  present,
  section,
  table,
  text,
  warning,
  type Block,
  type Cell,
  type Column,
  type Report,
  type Section,
} from './document.ts';
import { counted, percent, shortId, usd } from './format.ts';

export interface SavingsReport extends Savings {
  pricesAsOf: string;
  unreadable: string[];
}

export interface SavingsView {
  /** The period and project, in words. */
  scope: string[];
  /** Lists every session and day. */
  all?: boolean;
}

const MOST = { sessions: 10, days: 14, lines: 10 };

const ROUTE_WORDS: Record<Route, { name: string; noun: string; meaning: string }> = {
  plugin: {
    name: 'Plugin',
    noun: 'fold',
    meaning: 'Replaces the old part of a running session with a short log. That is a fold.',
  },
  fold: {
    name: 'Fold by hand',
    noun: 'fold',
    meaning: 'Replaces the old part with a short log in a copy of a session, which was then resumed.',
  },
  prune: {
    name: 'Prune',
    noun: 'prune',
    meaning: 'Cuts spent tool results from a copy of a session, which was then resumed.',
  },
  filter: { name: 'Filter', noun: 'result', meaning: 'Cuts spent tool results on their way to the API.' },
  unfold: {
    name: 'Unfold',
    noun: 'unfold',
    meaning: 'Undoes a fold, so that the old part has to be cached again.',
  },
};

const signed = (value: number, format = usd): Cell => ({ text: format(value), sign: value });

const named = (numbers: readonly number[]): string =>
  `${numbers.length === 1 ? 'line' : 'lines'} ${numbers.slice(0, MOST.lines).join(', ')}${numbers.length > MOST.lines ? ', …' : ''}`;

const usedRoutes = ({ byRoute }: Savings): Savings['byRoute'] =>
  byRoute.filter(({ count, savedUsd }) => count > 0 || savedUsd !== 0);

const OUTCOME_COLUMNS: Column<Outcome>[] = [
  { head: 'Paid', cell: ({ billUsd }) => usd(billUsd) },
  { head: 'Saved', cell: ({ savedUsd }) => signed(savedUsd) },
  { head: 'Share', cell: ({ savedShare }) => signed(savedShare, percent) },
];

function headline({ billUsd, savedUsd, savedShare }: Savings): string {
  const [amount, part] = [usd(Math.abs(savedUsd)), percent(Math.abs(savedShare))];
  const without = `Without winnow the bill would have been ${usd(billUsd + savedUsd)}`;
  return savedUsd < 0
    ? `${without}, so it lost ${amount}, or ${part} of what was paid.`
    : `${without}, so it saved ${amount}, or ${part}.`;
}

function routeSection(savings: Savings): Section {
  const routes = usedRoutes(savings);
  return section(
    'By route',
    table<Savings['byRoute'][number]>(
      [
        {
          head: 'Route',
          cell: ({ route }) => ({ text: ROUTE_WORDS[route].name, note: ROUTE_WORDS[route].meaning }),
          kind: 'text',
        },
        { head: 'Count', cell: ({ route, count }) => counted(count, ROUTE_WORDS[route].noun) },
        { head: 'Smaller\nrequests', cell: ({ requestsUsd }) => signed(requestsUsd) },
        { head: 'Summaries\navoided', cell: ({ summariesUsd }) => signed(summariesUsd) },
        { head: 'Fetched\nagain', cell: ({ refetchUsd }) => signed(-refetchUsd) },
        { head: 'Saved', cell: ({ savedUsd }) => signed(savedUsd) },
        { head: 'Share', cell: ({ savedShare }) => signed(savedShare, percent) },
      ],
      routes,
    ),
    {
      kind: 'terms',
      terms: [
        ['Smaller requests', 'Less text was sent each time. The cost of caching the new text is taken off.'],
        [
          'Summaries avoided',
          'Claude Code pays a model to summarise a session that is full. A fold is free.',
        ],
        [
          'Fetched again',
          `The model asked again for text that winnow had taken out: ${counted(
            sumOf(routes, ({ refetches }) => refetches),
            'call',
          )}.`,
        ],
      ],
    },
  );
}

function sessionSection({ bySession }: Savings, all: boolean): Section {
  const largest = bySession.toSorted((a, b) => Math.abs(b.savedUsd) - Math.abs(a.savedUsd));
  const rest = largest.splice(all ? Infinity : MOST.sessions);
  const rows = largest
    .sort((a, b) => b.savedUsd - a.savedUsd)
    .map((session) => ({ ...session, name: `${shortId(session.id)} ${session.title}` }));
  const [billUsd, savedUsd] = [sumOf(rest, (each) => each.billUsd), sumOf(rest, (each) => each.savedUsd)];
  const others = { name: counted(rest.length, 'other'), project: '', billUsd, savedUsd };
  return section(
    'By session',
    table<Outcome & { name: string; project: string }>(
      [
        { head: 'Session', cell: ({ name }) => name, kind: 'elastic' },
        { head: 'Project', cell: ({ project }) => project, kind: 'text' },
        ...OUTCOME_COLUMNS,
      ],
      present([...rows, rest.length > 0 && { ...others, savedShare: shareOfBill(savedUsd, others) }]),
    ),
  );
}

function daySection({ byDay }: Savings, all: boolean): Section {
  const first = byDay.findIndex(
    ({ savedUsd, counts }) => savedUsd !== 0 || ROUTES.some((route) => counts[route] > 0),
  );
  const shown = all ? byDay : byDay.slice(first).slice(-MOST.days);
  return section(
    'By day',
    table<Savings['byDay'][number]>(
      [{ head: 'Day', cell: ({ day }) => day ?? 'No date', kind: 'text' }, ...OUTCOME_COLUMNS],
      shown,
    ),
    shown.length < byDay.length && note(`--all adds ${counted(byDay.length - shown.length, 'earlier day')}.`),
  );
}

function filterSection(savings: Savings): Section | false {
  const { results, thinkingUsd } = savings;
  return (
    usedRoutes(savings).some(({ route }) => route === 'filter') &&
    section(
      `The filter cut ${counted(results, 'result')}`,
      table<[string, number]>(
        [
          { head: 'Smaller requests, in parts', cell: ([name]) => name, kind: 'text' },
          { head: 'Saved', cell: ([, value]) => signed(value) },
        ],
        [
          ['Avoided cache writes', savings.avoidedWriteUsd],
          ['Avoided cache reads', savings.avoidedReadUsd],
          ['The pointers left in their place', -savings.pointerUsd],
          ['Keeping text out of the cache that then stayed', -savings.wastedUsd],
          ['Caching again after a cut', -savings.rewriteUsd],
          ['Caching again when it went off or on', -savings.switchUsd],
          ['Together', savings.netUsd],
        ],
      ),
      thinkingUsd > 0 && note(`${usd(thinkingUsd)} of what was avoided was thinking, dropped with a cut.`),
    )
  );
}

function gaps({ modelsWithoutPrice, unreadable, unjoinedLines, damagedLines }: SavingsReport): Block[] {
  return present([
    modelsWithoutPrice.length > 0 &&
      `Not priced, so left out: ${modelsWithoutPrice.join(', ')}. Give prices with --prices FILE.`,
    unreadable.length > 0 && `Left out: ${counted(unreadable.length, 'file')} that could not be read.`,
    unjoinedLines.length > 0 && `In the filter's ledger, but in no transcript: ${named(unjoinedLines)}.`,
    damagedLines.length > 0 && `Torn or damaged in the filter's ledger: ${named(damagedLines)}.`,
  ]).map(warning);
}

export function savingsReport(savings: SavingsReport, { scope, all = false }: SavingsView): Report {
  const { requests, sessions, billUsd, pricesAsOf } = savings;
  const title = ['What winnow saved', ...scope].join(' ');
  if (requests === 0)
    return {
      title,
      intro: [text('Nothing matched: no billed requests were found.'), ...gaps(savings)],
      sections: [],
    };
  const bill = `${counted(requests, 'request')} in ${counted(sessions, 'session')} cost ${usd(billUsd)} at API list prices.`;
  if (usedRoutes(savings).length === 0) {
    const unused = text(
      `${bill} None of them followed a fold or a prune, or went through the filter, so nothing was saved. ` +
        'A fork counts once it is resumed. To see what could be saved, run winnow replay.',
    );
    return { title, intro: [unused, ...gaps(savings)], sections: [] };
  }
  return {
    title,
    intro: [text(`${bill} ${headline(savings)}`), ...gaps(savings)],
    sections: present([
      routeSection(savings),
      sessionSection(savings, all),
      daySection(savings, all),
      filterSection(savings),
      section(
        '',
        note(
          'What was paid comes from recorded usage. The bill without winnow is modelled, not billed: the work is ' +
            'taken to have gone the same way, with Claude Code summarising whenever a session was full. ' +
            `A saving is a share of that bill, and a loss of what was paid. Prices are as of ${pricesAsOf}.`,
        ),
      ),
    ]),
  };
}
