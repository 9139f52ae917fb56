// Which of the things that were priced a user should do. report/verdict.ts puts it into words.

import { share, sumOf } from '../base/lists.ts';
import type { Models } from '../cost/models.ts';
import { policyNamed, type CompactionEntry, type CutEntry } from '../policy/index.ts';
import type { Comparison, Net, PolicyRow, TtlRow } from './comparison.ts';
import type { Habits, Sample } from './habits.ts';
import type { UnusedInProject } from './unused.ts';

/** Why something is not advised, whatever it saves: it would not act on today's models, or may well lose money. */
export type Obstacle = 'no effect' | 'unsteady';

export type Choice = {
  id: string;
  netAfterRefetchUsd: number;
  netAfterRefetchShare: number;
  obstacle?: Obstacle;
} & (
  | { kind: 'policy'; row: PolicyRow; entry: CutEntry | CompactionEntry }
  | { kind: 'ttl'; row: TtlRow }
  | { kind: 'hide'; projects: UnusedInProject[] }
);

export interface Present {
  habits: Habits;
  models: Models;
  /** Whether the rows are another model's what-if, so that their sizes say nothing of that model's window. */
  isWhatIf: boolean;
}

/** Less than this is not worth a change of habit. */
export const WORTHWHILE_SHARE = 0.01;
export const HIDE_UNUSED = 'hide-unused';
const MOST_ADVISED = 3;
/** A request that writes nothing costs the same under either lifetime, so one alone does not show which is on. */
const TTL_SAMPLES = 5;

export const ttlId = ({ thread, ttl }: TtlRow): string =>
  `${thread === 'main' ? '' : 'subagent-'}cache-${ttl}`;

/** Whether it holds for the very latest request, and for at least half of those that led up to it. */
const holdsNow = (latest: Sample[], test: (sample: Sample) => boolean): boolean =>
  latest.length > 0 && test(latest[0]!) && 2 * latest.filter(test).length >= latest.length;

function actsNow(entry: CutEntry | CompactionEntry, { habits, models, isWhatIf }: Present): boolean {
  const latest = habits.latest('main');
  if (entry.runWith.filter !== undefined)
    return holdsNow(latest, ({ model }) => !models.get(model).bindsThinking);
  const windowTokens = 'compaction' in entry ? entry.compaction.windowTokens : undefined;
  if (windowTokens === undefined) return true;
  const windowOf = (model: string): number =>
    Math.max(models.get(model).defaultWindowTokens ?? 0, isWhatIf ? 0 : (habits.peakTokens.get(model) ?? 0));
  return holdsNow(latest, ({ model }) => windowOf(model) > windowTokens);
}

/** A saving is unsteady if other samples of these sessions lose more than this part of it. */
const TOLERATED_LOSS = 0.25;

const obstacleTo = (acts: boolean, { netShare, netShareRange: [low] }: Net): Obstacle | undefined =>
  !acts ? 'no effect' : low < -TOLERATED_LOSS * netShare ? 'unsteady' : undefined;

/** All that a user could do, best first after the cost of fetching back whatever was needed. */
export function choicesIn(comparison: Comparison, present: Present): Choice[] {
  const { policies, cacheTtl, unusedListings, billUsd } = comparison;
  const saving = (usd: number): Pick<Choice, 'netAfterRefetchUsd' | 'netAfterRefetchShare'> => ({
    netAfterRefetchUsd: usd,
    netAfterRefetchShare: share(usd, billUsd),
  });
  const choices: Choice[] = [];
  for (const row of policies) {
    const entry = policyNamed(row.id);
    if (!entry.advice) continue;
    const obstacle = obstacleTo(actsNow(entry, present), row);
    choices.push({ kind: 'policy', id: row.id, row, entry, obstacle, ...saving(row.netAfterRefetchUsd) });
  }
  for (const row of cacheTtl) {
    const latest = present.habits.latest(row.thread).slice(0, TTL_SAMPLES);
    const isOff = latest.some(({ amounts }) => amounts.ttlSavingUsd[`${row.thread} ${row.ttl}`]);
    choices.push({
      kind: 'ttl',
      id: ttlId(row),
      row,
      obstacle: obstacleTo(isOff, row),
      ...saving(row.netUsd),
    });
  }
  const projects = unusedListings.filter(({ hiddenUsd }) => hiddenUsd > 0);
  projects.sort((a, b) => b.hiddenUsd - a.hiddenUsd);
  choices.push({
    kind: 'hide',
    id: HIDE_UNUSED,
    projects,
    ...saving(sumOf(projects, (each) => each.hiddenUsd)),
  });
  return choices.sort((a, b) => b.netAfterRefetchUsd - a.netAfterRefetchUsd);
}

/** Choices with one aim are alternatives: they go after the same tokens. Those with different aims add to each other. */
export const aimOf = (choice: Choice): string => (choice.kind === 'ttl' ? choice.row.thread : choice.kind);

/** The proxy, a prune, the plugin or a setting. Another strength of the same means is not worth a place. */
const meansOf = (choice: Choice): string =>
  choice.kind === 'policy' ? Object.keys(choice.entry.runWith)[0]! : aimOf(choice);

const bestBy = (choices: readonly Choice[], keyOf: (choice: Choice) => string): Choice[] =>
  choices.filter((choice) => choices.find((other) => keyOf(other) === keyOf(choice)) === choice);

/** At most three, best first. The best for each aim has a place before any alternative has. */
export function advised(choices: readonly Choice[]): Choice[] {
  const sound = choices.filter((each) => !each.obstacle && each.netAfterRefetchShare >= WORTHWHILE_SHARE);
  const chosen = [...new Set([...bestBy(sound, aimOf), ...bestBy(sound, meansOf)])].slice(0, MOST_ADVISED);
  return sound.filter((choice) => chosen.includes(choice));
}

/** Those that save enough to be advised, but for an obstacle. */
export const passedOver = (choices: readonly Choice[]): { id: string; reason: Obstacle }[] =>
  choices.flatMap(({ id, obstacle, netAfterRefetchShare }) =>
    obstacle && netAfterRefetchShare >= WORTHWHILE_SHARE ? { id, reason: obstacle } : [],
  );
