// Where a bill went. `replay` shows these for a history and for its costly sessions, and `inspect` for one session.

import { ensure, share, sumOf } from '../base/lists.ts';
import type { Breakdown } from '../replay/bill.ts';
import type { SessionStory } from '../replay/explanation.ts';
import type { SpendKind } from '../replay/kinds.ts';
import type { MissCause } from '../replay/misses.ts';
import { bars, note, section, type Block, type Reading, type Section } from './document.ts';
import { clipped, counted, percent, short, usd } from './format.ts';

export const KIND_NAMES: Record<SpendKind, string> = {
  'starting prefix': 'System prompt, built-in tools, CLAUDE.md',
  listings: 'Lists of skills, agents and MCP tools',
  results: 'Tool results',
  'tool inputs': 'Earlier commands and edits',
  thinking: 'Earlier thinking',
  text: 'Prompts and earlier replies',
  reminders: "Claude Code's reminders",
  images: 'Images',
  output: 'New output from the model',
  misses: 'Cache misses',
  'abandoned branches': 'Rewound and retried requests',
  'server tools': 'Web searches and advisors',
  unexplained: 'Unexplained',
};

/** Less would be shown as 0. */
const LEAST_USD = 0.00005;
const MOST_BARS = 10;
const MOST_DAYS = 31;

export const causeName = (cause: MissCause): string => (cause === 'expiry' ? 'idle time' : cause);

const capitalised = (words: string): string => words[0]!.toUpperCase() + words.slice(1);

export interface Slice {
  name: string;
  usd: number;
  note?: string;
}

export const isShown = (slice: { usd: number }): boolean => slice.usd >= LEAST_USD;

/** Bars in dollars and shares of the bill. Past `most`, the rest share the last bar, so that they still add up. */
export function billBars(slices: readonly Slice[], billUsd: number, most = MOST_BARS): Block {
  const shown = slices.filter(isShown);
  if (shown.length > most) {
    const rest = shown.splice(most - 1);
    shown.push({ name: `${rest.length} others together`, usd: sumOf(rest, (slice) => slice.usd) });
  }
  const shareText = (part: number): string => (part < 0.005 ? '<1%' : percent(part, 0));
  return bars(
    shown.map(({ name, note, usd: value }) => ({
      name,
      note,
      value,
      figures: [usd(value), shareText(share(value, billUsd))],
    })),
  );
}

/** A kind's name, with the tool or the cause that most of it came from. */
function kindName(kind: SpendKind, kindUsd: number, { resultsByTool, missCauses }: Breakdown): string {
  const from = (name: string, partUsd: number): string =>
    `${KIND_NAMES[kind]} (${percent(share(partUsd, kindUsd), 0)} of it: ${name})`;
  const [tool, miss] = [resultsByTool[0], missCauses[0]];
  if (kind === 'results' && tool) return from(clipped(tool.tool, 16), tool.usd);
  if (kind === 'misses' && miss && miss.cause !== 'unknown') return from(causeName(miss.cause), miss.usd);
  return KIND_NAMES[kind];
}

export const kindSlices = (breakdown: Breakdown, isExplained: boolean): Slice[] =>
  breakdown.spendByKind.map(({ kind, usd: value, description }) => ({
    name: kindName(kind, value, breakdown),
    usd: value,
    note: isExplained ? description : undefined,
  }));

export const briefKindSection = (breakdown: Breakdown, billUsd: number, most?: number): Section =>
  section(
    'Where the money went',
    note('Every request resends the conversation: cheaply if cached, dearly on a miss.'),
    billBars(kindSlices(breakdown, false), billUsd, most),
  );

const sectionOf = (heading: string, slices: Slice[], billUsd: number, most?: number): Section | false =>
  slices.some(isShown) && section(heading, billBars(slices, billUsd, most));

export const toolSection = ({ resultsByTool }: Breakdown, billUsd: number): Section | false =>
  sectionOf(
    'Tool results, by tool',
    resultsByTool.map(({ tool, usd: value }) => ({ name: tool, usd: value })),
    billUsd,
  );

export const missSection = ({ missCauses }: Breakdown, billUsd: number): Section | false =>
  sectionOf(
    'Cache misses, by cause',
    missCauses.map(({ cause, usd: value, requests, description, remedy }) => ({
      name: `${capitalised(causeName(cause))} (${counted(requests, 'miss', 'misses')})`,
      usd: value,
      note: `${description} Remedy: ${remedy}`,
    })),
    billUsd,
    Infinity,
  );

export const modelSection = ({ spendByModel }: Breakdown, billUsd: number): Section | false =>
  sectionOf(
    'By model',
    spendByModel.map(({ model, usd: value }) => ({ name: model, usd: value })),
    billUsd,
  );

export function dateSection({ spendByDay }: Breakdown, billUsd: number): Section | false {
  const isByMonth = spendByDay.length > MOST_DAYS;
  const periods = new Map<string, Slice>();
  for (const { day, usd: value } of spendByDay) {
    const name = day?.slice(0, isByMonth ? 7 : 10) ?? 'No date';
    ensure(periods, name, () => ({ name, usd: 0 })).usd += value;
  }
  return sectionOf(isByMonth ? 'By month' : 'By day', [...periods.values()], billUsd, Infinity);
}

export const sizeSection = ({ spendByContext }: Breakdown, billUsd: number): Section | false =>
  sectionOf(
    'By the size of the context that was sent',
    spendByContext.map(({ fromTokens, toTokens, requests, usd: value }) => ({
      name: `${short(fromTokens)} ${toTokens === null ? 'or more' : `to ${short(toTokens)}`} tokens (${counted(requests, 'request')})`,
      usd: value,
    })),
    billUsd,
  );

export function whyText(story: SessionStory): string {
  const { why, subagentUsd, totalUsd } = story;
  return [
    why.turns > 0 &&
      `${counted(why.turns, 'request')} sent ${short(why.meanContextTokens)} tokens each, on average.`,
    `Largest cost: ${kindName(why.kind, why.usd, story)}, ${percent(share(why.usd, totalUsd), 0)} of its bill.`,
    subagentUsd > 0 && `Subagents spent ${usd(subagentUsd)} of it.`,
  ]
    .filter(Boolean)
    .join(' ');
}

export function contextSection({ curve: { points, marks } }: SessionStory): Section | false {
  const reading = ({ turn, contextTokens }: { turn: number; contextTokens: number }): Reading => ({
    request: turn,
    value: contextTokens,
  });
  const at = (...kinds: string[]): Reading[] => marks.filter(({ kind }) => kinds.includes(kind)).map(reading);
  return (
    points.length > 1 &&
    section('Tokens sent with each request', {
      kind: 'curve',
      readings: points.map(reading),
      format: short,
      marks: [
        { letter: 'M', name: 'cache miss', at: at('miss') },
        { letter: 'F', name: 'fold or prune by winnow', at: at('fold', 'prune') },
        { letter: 'C', name: 'compaction by Claude Code', at: at('compaction') },
      ],
    })
  );
}
