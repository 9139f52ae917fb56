// The tables that compare what a user could do.

import { share } from '../base/lists.ts';
import { AUTO, policyNamed } from '../policy/index.ts';
import { HIDE_UNUSED, ttlId, type Obstacle } from '../replay/advice.ts';
import type { Comparison, PolicyRow, TtlRow } from '../replay/comparison.ts';
import { note, section, table, type Block, type Cell, type Section } from './document.ts';
import { clipped, percent, range, usd } from './format.ts';
import { stepsIn, type Verdict } from './verdict.ts';

export interface Advised extends Comparison {
  verdict: Verdict;
  /** The model of the latest request. */
  currentModel: string | null;
  /** What the verdict passed over although it saves enough. */
  notAdvised: { id: string; reason: Obstacle }[];
}

interface Option {
  id: string;
  label: string;
  description?: string;
  netAfterRefetchUsd: number;
  netAfterRefetchShare: number;
  /** Missing where nothing is removed. */
  touchedShare?: number;
  isHarmUpperBound?: boolean;
}

const MARKS: Record<Obstacle, string> = { 'no effect': '*', unsteady: '~' };

export const money = (value: number): Cell => ({ text: usd(value), sign: value });

const ttlLabel = ({ thread, ttl }: TtlRow): string =>
  `${thread === 'main' ? 'The' : "Subagents'"} cache lasts ${ttl === '1h' ? 'an hour' : '5 minutes'}`;

/** The policies, and the settings that are advised or, in full, all that would have changed the bill. */
function optionsIn({ policies, cacheTtl, verdict }: Advised, isFull: boolean): Option[] {
  const steps = stepsIn(verdict);
  const ofPolicies = policies.flatMap((row) => {
    const { label, description, advice, isHarmUpperBound } = policyNamed(row.id);
    return advice || isFull ? { ...row, label, description, isHarmUpperBound } : [];
  });
  const ofTtls = cacheTtl
    .filter((row) => (isFull ? row.netUsd !== 0 : steps.some(({ id }) => id === ttlId(row))))
    .map((row) => ({
      id: ttlId(row),
      label: ttlLabel(row),
      description: `The setting "${row.setting}": "${row.ttl}", priced on your real pauses.`,
      netAfterRefetchUsd: row.netUsd,
      netAfterRefetchShare: row.netShare,
    }));
  const ofHiding = steps
    .filter(({ id }) => id === HIDE_UNUSED)
    .map((step) => ({ ...step, label: 'Settings hide unused skills, tools' }));
  return [...ofPolicies, ...ofTtls, ...ofHiding].sort((a, b) => b.netAfterRefetchUsd - a.netAfterRefetchUsd);
}

function riskCell({ touchedShare, isHarmUpperBound }: Option, longest: number): string | Cell {
  if (touchedShare === undefined) return '-';
  const bound = isHarmUpperBound && touchedShare > 0 ? '≤' : '';
  return { text: bound + percent(touchedShare), bar: share(touchedShare, longest) };
}

export function optionsSection(report: Advised, isFull: boolean): Section {
  const options = optionsIn(report, isFull);
  const longest = Math.max(...options.flatMap((row) => [row.netAfterRefetchShare, row.touchedShare ?? 0]));
  const reasons = new Map(report.notAdvised.map(({ id, reason }) => [id, reason]));
  const markOf = (id: string): string => (reasons.has(id) ? MARKS[reasons.get(id)!] : '');
  const isUsed = (reason: Obstacle): boolean => options.some(({ id }) => reasons.get(id) === reason);
  const marks = [
    isUsed('no effect') && `* has no effect on what you now run (${clipped(report.currentModel ?? '', 22)})`,
    isUsed('unsteady') && '~ rests on few sessions, and may lose',
  ].filter(Boolean);
  return section(
    'What each option would have saved',
    table<Option>(
      [
        { head: 'Option', cell: ({ id }) => id + markOf(id), kind: 'text' },
        {
          head: 'What it does',
          cell: (row) => ({ text: row.label, note: isFull ? row.description : undefined }),
          kind: 'elastic',
        },
        { head: 'Saves', cell: (row) => money(row.netAfterRefetchUsd) },
        {
          head: 'Of bill',
          cell: ({ netAfterRefetchShare: part }) => ({
            text: percent(part),
            sign: part,
            bar: share(part, longest),
          }),
        },
        { head: 'Risk', cell: (row) => riskCell(row, longest) },
      ],
      options,
    ),
    note(
      'Savings are after paying to rewrite the cache and to look things up again. Risk is the share of requests that used removed text; answers were not graded.',
    ),
    marks.length > 0 && note(`Not advised: ${marks.join('; ')}.`),
  );
}

function policyNotes({ policies, autoWithoutHead }: Comparison): Block[] {
  const auto = policies.find(({ id }) => id === AUTO.id);
  const notes = [
    'Risk counts requests in which the model wrote a name, path or line that only removed text held. That is ' +
      "evidence of harm, not a measure of task success, and it cannot see the loss of thinking. For Claude Code's " +
      'summaries it is an upper bound (≤), since we cannot know what a summary would hold.',
    policies.some(({ needsAllowBound }) => needsAllowBound) &&
      'The proxy leaves the newest models alone, because a cut would drop their thinking. Its rows show what it would save if it acted on them too.',
    auto &&
      autoWithoutHead.netUsd < auto.netUsd &&
      `${auto.id} counts on the API keeping a cache entry just ahead of each cut. Without that, it saves ${percent(autoWithoutHead.netShare)} before fetching, in place of ${percent(auto.netShare)}.`,
  ];
  return notes.filter((words) => typeof words === 'string').map(note);
}

export const policyDetailSection = (report: Comparison): Section =>
  section(
    'The options in detail',
    table<PolicyRow>(
      [
        { head: 'Option', cell: ({ id }) => id, kind: 'text' },
        { head: 'Before\nfetching', cell: ({ netUsd }) => money(netUsd) },
        { head: 'Likely\nrange', cell: ({ netShareRange }) => range(netShareRange) },
        { head: 'From\nthinking', cell: (row) => (row.thinkingTokens > 0 ? usd(row.thinkingUsd) : '-') },
        { head: 'Gain /\nlose', cell: (row) => `${row.sessionsPaid} / ${row.sessionsLost}` },
        { head: 'Removed', cell: ({ reach }) => percent(reach, 0) },
        { head: 'Needed\nlater', cell: ({ neededShare }) => percent(neededShare, 0) },
      ],
      report.policies,
    ),
    {
      kind: 'terms',
      terms: [
        ['Before fetching', 'The saving if nothing that was removed had to be fetched back.'],
        [
          'Likely range',
          'That saving as a share of the bill, in nine of ten random samples of these sessions. A wide range means that a few sessions decide it.',
        ],
        ['From thinking', "The part of the saving that comes from dropping the model's earlier thinking."],
        ['Gain / lose', 'How many sessions would have cost less, and how many more.'],
        ['Removed', "The share of the conversations' content that it takes out."],
        ['Needed later', 'Of the things that it takes out, the share that the model went on to use.'],
      ],
    },
    ...policyNotes(report),
  );
