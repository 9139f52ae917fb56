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
  /** What it does: in a table's row (up to 34 characters), and in full. */
  label: string;
  description: string;
  /** As advice: what to do (up to 30 characters), and how that works. A published baseline has none. */
  advice?: { action: string; how: string };
  /** Set where we cannot know what it keeps, and so count all that it replaces as gone. */
  isHarmUpperBound?: boolean;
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
  label: 'A proxy cuts listings, test output',
  description:
    'A local proxy lets the model see listings, searches and passing test runs once, and then replaces each with a pointer: a one-line note that says how to get it back.',
  advice: {
    action: 'Work through the filter',
    how: 'A local proxy cuts listings and test output once the model has seen them.',
  },
  policy: filter,
  runWith: { filter: '' },
};

export const AUTO: CutEntry = {
  id: 'auto',
  label: 'A proxy cuts most old tool results',
  description:
    'The same proxy as filter. It also cuts other low-risk results, and old results when that pays.',
  advice: {
    action: "Work through winnow's proxy",
    how: 'It cuts tool results that are spent or old, when that pays.',
  },
  policy: auto,
  runWith: { filter: '--policy auto' },
};

export const DEFAULT_PRUNE: CutEntry = {
  id: 'prune-CB',
  label: 'prune-C, and stale reads, listings',
  description:
    'What winnow prune does unless told otherwise. It cuts what prune-C cuts, reads of files that were read again, and the output of read-only commands.',
  advice: {
    action: 'Prune before you resume',
    how: 'After a break, it cuts listings, test output and stale reads.',
  },
  policy: pruner(tierSelection('CB')),
  runWith: { prune: '' },
};

/** What `winnow filter --policy` chooses from. */
export const PROXY_POLICIES: readonly CutEntry[] = [FILTER, AUTO];

export const CUT_POLICIES: readonly CutEntry[] = [
  FILTER,
  {
    id: 'prune-C',
    label: 'On resume: cut test logs, repeats',
    description:
      'Before you resume a session, a prune copies it with file lists, duplicate results and passing test runs replaced by pointers.',
    advice: {
      action: 'Prune before you resume',
      how: 'After a break, it cuts file lists, duplicates and test output.',
    },
    policy: pruner(tierSelection('C')),
    runWith: { prune: '--tier C' },
  },
  DEFAULT_PRUNE,
  {
    id: 'prune-CBA',
    label: 'prune-CB, and reads before an edit',
    description: 'It cuts what prune-CB cuts, and reads of files that were edited afterwards.',
    advice: {
      action: 'Prune before you resume',
      how: 'After a break, it cuts listings, test output and outdated reads.',
    },
    policy: pruner(tierSelection('CBA')),
    runWith: { prune: '--tier CBA' },
  },
  {
    id: 'filter+prune-CB',
    label: 'filter and prune-CB together',
    description: 'The filter as you work, and the default prune on resuming.',
    advice: {
      action: 'Filter, and prune',
      how: 'A proxy cuts listings as you work, and a prune cuts more after a break.',
    },
    policy: combined(FILTER.policy, DEFAULT_PRUNE.policy),
    runWith: { ...FILTER.runWith, ...DEFAULT_PRUNE.runWith },
  },
  {
    id: 'prune-auto',
    label: 'On resume: cut most old results',
    description: 'A prune that cuts almost any result that is more than five requests old.',
    advice: { action: 'Prune before you resume', how: 'After a break, it cuts almost any old tool result.' },
    policy: autoAtPrompts(AUTO_SELECTION),
    runWith: { prune: '--policy auto' },
  },
  AUTO,
  {
    id: 'mask-10',
    label: 'Published: cut after 10 requests',
    description:
      'A published method, for comparison only: on every request, it cuts each result older than ten requests. That breaks the cache each time, so it usually loses money.',
    policy: masking,
    runWith: {},
  },
  {
    id: 'self-gc',
    label: 'Published: cut once 30% can go',
    description:
      'A published method, for comparison only: it cuts once that frees 30% of the context, or the cache has expired.',
    policy: selfGc,
    runWith: {},
  },
];

export const FOLD: CompactionEntry = {
  id: 'fold',
  label: 'A plugin swaps old turns for a log',
  description:
    "Whenever it would pay, winnow's plugin replaces all but the newest turns with a short log of your words and of what was done. No model writes the log, and the model can search all that was removed. It also answers /compact.",
  advice: {
    action: "Install winnow's plugin",
    how: 'Whenever that pays, it swaps old turns for a short log that quotes you.',
  },
  compaction: folding('pays'),
  runWith: { plugin: '' },
};

const clientSummary = (thousands: number): CompactionEntry => ({
  id: `compact-${thousands}k`,
  label: `Claude Code summarises before ${thousands}k`,
  description: `Claude Code replaces the conversation with a model's summary, as /compact does, shortly before it reaches ${thousands}k tokens.`,
  advice: {
    action: 'Compact sooner',
    how: `Claude Code then summarises before ${thousands}k tokens.`,
  },
  isHarmUpperBound: true,
  compaction: summarising(1000 * thousands),
  runWith: { setting: `"autoCompactWindow": ${1000 * thousands}` },
});

export const COMPACTION_POLICIES: readonly CompactionEntry[] = [
  FOLD,
  {
    id: 'fold-cold',
    label: 'The plugin, after long breaks only',
    description: 'The plugin folds only after a break, when the cache has expired anyway.',
    advice: {
      action: 'Fold after long breaks',
      how: 'A plugin then swaps old turns for a short log that quotes you.',
    },
    compaction: folding('cold'),
    runWith: { plugin: '--fold cold' },
  },
  clientSummary(200),
  clientSummary(300),
];

export const POLICIES: readonly (CutEntry | CompactionEntry)[] = [...CUT_POLICIES, ...COMPACTION_POLICIES];

export const policyNamed = (id: string): CutEntry | CompactionEntry =>
  POLICIES.find((entry) => entry.id === id)!;

/** Those that a user can run, as opposed to the published baselines. */
export const USABLE_POLICIES: readonly string[] = POLICIES.filter(({ advice }) => advice).map(({ id }) => id);
