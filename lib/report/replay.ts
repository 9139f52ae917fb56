// The report of `replay`: on one screen, or in full.

import { sumOf } from '../base/lists.ts';
import * as bill from './bill.ts';
import { note, present, section, text, warning, type Report, type Section } from './document.ts';
import { evidenceSection, type Located } from './evidence.ts';
import { clipped, counted, usd } from './format.ts';
import { optionsSection, policyDetailSection, type Advised } from './replay-options.ts';
import { costliestTable, costlySection, paybackSection, sessionsSection } from './replay-sessions.ts';
import { printReport } from './terminal.ts';
import { WIDTH } from './text.ts';
import { unusedSection } from './unused.ts';
import { adviceSection } from './verdict.ts';

export interface ReplayReport extends Advised {
  pricesAsOf: string;
  /** Today's default model, where most of these sessions ran on an older kind. */
  tryAsModel: string | null;
  unreadable: string[];
  warnings: string[];
  evidence?: Located[];
}

export interface ReplayView {
  /** What the options changed, such as "as claude-opus-5-6". */
  whatIfs: string[];
  /** Adds a row for every session. */
  sessions: boolean;
}

const SCREEN = { lines: 50, columns: 80 };
const MOST_PROJECTS = 5;

function periodOf({ spendByDay }: ReplayReport): string {
  const days = spendByDay.flatMap(({ day }) => day?.slice(0, 10) ?? []).sort();
  return days.length === 0 ? '' : `${[...new Set([days[0], days.at(-1)])].join(' to ')}. `;
}

function opening(report: ReplayReport, { whatIfs }: ReplayView, isFull: boolean): Omit<Report, 'sections'> {
  const { sessions, requests, billUsd, unpriced, unreadable } = report;
  const fitted = (words: string, length: number): string => (isFull ? words : clipped(words, length));
  const models = fitted(unpriced.map(({ model }) => model).join(', '), 40);
  const omissions = present([
    unpriced.length > 0 &&
      `Not priced, so left out: ${counted(
        sumOf(unpriced, (each) => each.requests),
        'request',
      )} to ${models}. Give prices with --prices FILE.`,
    unreadable.length > 0 && `Not read: ${counted(unreadable.length, 'file')}.`,
  ]);
  return {
    title: `${counted(sessions, 'session')}, ${counted(requests, 'request')}${billUsd > 0 ? `: ${usd(billUsd)} at API list prices` : ''}`,
    intro: present([
      billUsd > 0 && note(`${periodOf(report)}Savings are a simulation. Subscribers pay in quota.`),
      whatIfs.length > 0 && text(fitted(`Replayed ${whatIfs.join(', ')}.`, 80)),
      omissions.length > 0 && warning(omissions.join(' ')),
    ]),
  };
}

const nothingMatched = ({ whatIfs }: ReplayView): Report => ({
  title: 'No billed requests were found',
  intro: [text(whatIfs.length > 0 ? `Nothing matched ${whatIfs.join(', ')}.` : 'These sessions hold none.')],
  sections: [],
});

const askedFor = (report: ReplayReport, view: ReplayView): Section[] =>
  present([
    view.sessions && sessionsSection(report),
    report.evidence && evidenceSection(report, report.evidence),
  ]);

interface Layout {
  /** How many kinds of spending and how many sessions are shown, at a line each. */
  kinds: number;
  sessions: number;
  hasHints: boolean;
}

const linesOf = ({ kinds, sessions, hasHints }: Layout): number =>
  kinds + (sessions > 0 ? 1 + sessions : 0) + Number(hasHints);

/** What gives way on one screen, from the roomiest layout to the tightest. */
const LAYOUTS: Layout[] = [
  ...[3, 2, 1].map((sessions) => ({ kinds: 9, sessions, hasHints: true })),
  ...[8, 7].map((kinds) => ({ kinds, sessions: 1, hasHints: true })),
  ...[7, 6, 5].map((kinds) => ({ kinds, sessions: 0, hasHints: true })),
  ...[5, 4, 3, 2].map((kinds) => ({ kinds, sessions: 0, hasHints: false })),
];

function briefIn(layout: Layout, report: ReplayReport, view: ReplayView): Report {
  const { billUsd, tryAsModel } = report;
  const options = optionsSection(report, false);
  if (layout.hasHints) {
    const whatIf = tryAsModel ? `, or --as-model ${tryAsModel} for today's model` : '';
    options.blocks.push(note(`More: add --all, --html FILE${whatIf}.`));
  }
  const spent = bill.briefKindSection(report, billUsd, layout.kinds);
  if (layout.sessions > 0) spent.blocks.push(costliestTable(report, layout.sessions));
  return {
    ...opening(report, view, false),
    sections: [adviceSection(report.verdict), ...(billUsd > 0 ? [spent, options] : [])],
  };
}

/** The advice, the bill and the comparison, in as much detail as fits one screen. */
export function briefReplay(report: ReplayReport, view: ReplayView): Report {
  if (report.requests === 0) return nothingMatched(view);
  const tightest = LAYOUTS.at(-1)!;
  const spare = (): number => SCREEN.lines - printReport(briefIn(tightest, report, view)).split('\n').length;
  // A narrower terminal has to scroll in any case.
  const room = WIDTH < SCREEN.columns ? Infinity : linesOf(tightest) + spare();
  const kinds = report.spendByKind.filter(bill.isShown).length;
  const fits = (layout: Layout): boolean =>
    linesOf({ ...layout, kinds: Math.min(kinds, layout.kinds) }) <= room;
  const brief = briefIn(LAYOUTS.find(fits) ?? tightest, report, view);
  return { ...brief, sections: [...brief.sections, ...askedFor(report, view)] };
}

function kindSection(report: ReplayReport): Section {
  return section(
    'Where the money went',
    text(
      'Each request sends the whole conversation again. The API keeps it in a cache for 5 minutes or an hour, and ' +
        'reading it from there is cheap; after a cache miss it is written again at many times that price.',
    ),
    bill.billBars(bill.kindSlices(report, true), report.billUsd, Infinity),
  );
}

function projectSection({ spendByProject, billUsd }: ReplayReport): Section {
  const slices = spendByProject.map(({ project, sessions, usd: value }) => ({
    name: `${project} (${counted(sessions, 'session')})`,
    usd: value,
  }));
  return section('By project', bill.billBars(slices, billUsd));
}

/** All that is known. On a page, each costly session also `opens` to its own charts. */
export function fullReplay(report: ReplayReport, view: ReplayView, opens: boolean): Report {
  if (report.requests === 0) return nothingMatched(view);
  const { billUsd, unusedListings, tryAsModel } = report;
  const options = optionsSection(report, true);
  const priced = (): (Section | false)[] => [
    kindSection(report),
    options,
    costlySection(report, opens),
    bill.missSection(report, billUsd),
    bill.toolSection(report, billUsd),
    unusedListings.length > 0 && unusedSection(unusedListings, MOST_PROJECTS),
    bill.sizeSection(report, billUsd),
    bill.modelSection(report, billUsd),
    projectSection(report),
    bill.dateSection(report, billUsd),
    policyDetailSection(report),
    paybackSection(report),
  ];
  if (tryAsModel)
    options.blocks.push(
      note(
        `Today's default model can change the answer. To see how, add --as-model ${tryAsModel} to winnow replay.`,
      ),
    );
  return {
    ...opening(report, view, true),
    sections: present([
      adviceSection(report.verdict),
      ...(billUsd > 0 ? priced() : []),
      ...askedFor(report, view),
    ]),
  };
}

export const unusedReport = (report: ReplayReport, view: ReplayView): Report => ({
  ...opening(report, view, true),
  sections: [unusedSection(report.unusedListings)],
});
