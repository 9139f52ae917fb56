// The policies that `replay` compares. A new policy is one file and one entry here.

import { auto, AUTO_SELECTION, autoAtPrompts } from './auto.ts';
import { masking, selfGc } from './baselines.ts';
import { folding, summarising, type CompactionPolicy } from './compaction.ts';
import { filter } from './filter.ts';
import { combined, type Policy } from './policy.ts';
import { pruner, tierSelection } from './pruner.ts';

export interface PolicyEntry {
  /** Its name in JSON and on the command line. */
  id: string;
  /** What it does, in a sentence for users. */
  description: string;
  /**
   * How to run it: the options of `winnow filter`, `winnow prune` or `winnow plugin install`, or a line for the
   * client's settings.json. A published baseline has none.
   */
  runWith: { filter?: string; prune?: string; plugin?: string; setting?: string };
}

/** A policy that cuts tool results. */
export interface CutEntry extends PolicyEntry {
  policy: Policy;
}

/** A policy that starts the context afresh. */
export interface CompactionEntry extends PolicyEntry {
  compaction: CompactionPolicy;
}

export const FILTER: CutEntry = {
  id: 'filter',
  description: 'A proxy cuts listings, searches and passing test runs once the model has seen them.',
  policy: filter,
  runWith: { filter: '' },
};

export const AUTO: CutEntry = {
  id: 'auto',
  description: 'The proxy also cuts other low-risk results, and old results when that pays.',
  policy: auto,
  runWith: { filter: '--policy auto' },
};

export const DEFAULT_PRUNE: CutEntry = {
  id: 'prune-CB',
  description: 'On resuming, also cuts superseded reads and the output of commands that only looked.',
  policy: pruner(tierSelection('CB')),
  runWith: { prune: '' },
};

/** What `winnow filter --policy` chooses from. */
export const PROXY_POLICIES: readonly CutEntry[] = [FILTER, AUTO];

export const CUT_POLICIES: readonly CutEntry[] = [
  FILTER,
  {
    id: 'prune-C',
    description: 'On resuming, cuts file lists, duplicate results and passing test runs.',
    policy: pruner(tierSelection('C')),
    runWith: { prune: '--tier C' },
  },
  DEFAULT_PRUNE,
  {
    id: 'prune-CBA',
    description: 'On resuming, also cuts reads of files that were edited afterwards.',
    policy: pruner(tierSelection('CBA')),
    runWith: { prune: '--tier CBA' },
  },
  {
    id: 'filter+prune-CB',
    description: 'The filter as you work, and the default prune on resuming.',
    policy: combined(FILTER.policy, DEFAULT_PRUNE.policy),
    runWith: { ...FILTER.runWith, ...DEFAULT_PRUNE.runWith },
  },
  {
    id: 'prune-auto',
    description: 'On resuming, cuts almost any result that is more than five requests old.',
    policy: autoAtPrompts(AUTO_SELECTION),
    runWith: { prune: '--policy auto' },
  },
  AUTO,
  {
    id: 'mask-10',
    description: 'A published baseline: on every request, cuts each result older than ten requests.',
    policy: masking,
    runWith: {},
  },
  {
    id: 'self-gc',
    description: 'A published baseline: cuts once that frees 30% of the context, or the cache has expired.',
    policy: selfGc,
    runWith: {},
  },
];

export const FOLD: CompactionEntry = {
  id: 'fold',
  description: 'The plugin folds old turns into a short log at your prompts, when that pays.',
  compaction: folding('pays'),
  runWith: { plugin: '' },
};

const clientSummary = (thousands: number): CompactionEntry => ({
  id: `compact-${thousands}k`,
  description: `Claude Code's own summary, with its window set to ${thousands}k tokens.`,
  compaction: summarising(1000 * thousands),
  runWith: { setting: `"autoCompactWindow": ${1000 * thousands}` },
});

export const COMPACTION_POLICIES: readonly CompactionEntry[] = [
  FOLD,
  {
    id: 'fold-cold',
    description: 'The plugin folds only after a break, when the cache has expired anyway.',
    compaction: folding('cold'),
    runWith: { plugin: '--fold cold' },
  },
  clientSummary(200),
  clientSummary(300),
];

export const POLICIES: readonly (CutEntry | CompactionEntry)[] = [...CUT_POLICIES, ...COMPACTION_POLICIES];
