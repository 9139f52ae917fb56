// The report of `unfold`. `UnfoldReport` is also the shape of its JSON.

import type { Compaction } from '../engine/conversation.ts';
import type { Unfolding } from '../fork/unfold.ts';
import { counted, short, whole } from './format.ts';
import { refusalLines, writtenLines, type Refused, type Written } from './prune.ts';
import { heading, lines, sections, wrap } from './text.ts';

export interface UnfoldReport extends Partial<Written>, Omit<Unfolding, 'plan' | 'afterTokens'> {
  status: 'written' | 'dry-run' | 'nothing' | 'refused';
  source: { id: string; path: string };
  /** Who made the last compaction, if there was one. */
  compactedBy?: Compaction['by'];
  contextTokens: { before: number; after: number };
  refusal?: Refused;
}

function whatGoes({ thinking, dropsOlderThinking }: UnfoldReport): string | false {
  if (dropsOlderThinking)
    return "The model's thinking goes: it is bound to the log or to the filter's pointers, and the fork has neither.";
  return (
    thinking.blocks > 0 &&
    `The thinking done since the fold (${short(thinking.tokens)} tokens) goes, because this model binds it to the log.`
  );
}

export function renderUnfold(report: UnfoldReport): string {
  const { refusal, status, compactedBy, fork, contextTokens, requestsSince } = report;
  if (refusal) return refusalLines(refusal);
  if (status === 'nothing') {
    const why = compactedBy
      ? "the last compaction was the client's own summary. winnow search finds what that left out"
      : 'no part of this conversation is folded';
    return wrap(`Nothing to unfold: ${why}.`);
  }
  const since =
    requestsSince > 0 ? `, and so is the work of the ${counted(requestsSince, 'request')} since then` : '';
  return sections(
    lines(
      heading(`Context: ${whole(contextTokens.before)} → ${whole(contextTokens.after)} tokens (estimated)`),
      wrap(
        [
          `All that ${compactedBy === 'plugin' ? "another plugin's compaction" : 'the last fold'} took out is in the fork${since}.`,
          whatGoes(report),
          'Its first request writes the context to the cache again. If that is more than the client allows, it will compact at once.',
        ]
          .filter(Boolean)
          .join(' '),
      ),
    ),
    fork ? writtenLines({ ...report, fork, resume: report.resume! }) : 'A dry run: nothing was written.',
  );
}
