// Policies that start the context afresh: winnow's fold, and the client's own summary.

import { foldReason, type FoldMode, type FoldSituation } from './fold-rule.ts';

export interface CompactionPolicy {
  /** What takes the place of the old stretch. */
  leaves: 'log' | 'summary';
  /** Whether to compact at one of the user's prompts. The client's own reasons to compact hold in any case. */
  atPrompt?: (situation: FoldSituation) => boolean;
  /** The client's `autoCompactWindow`, where the policy sets it. */
  windowTokens?: number;
}

export const folding = (mode: FoldMode): CompactionPolicy => ({
  leaves: 'log',
  atPrompt: (situation) => foldReason(situation, mode) !== undefined,
});

export const summarising = (windowTokens: number): CompactionPolicy => ({ leaves: 'summary', windowTokens });
