// Writes a fork in which a log stands for the old stretch of the conversation.

import { breakEven } from '../cost/arithmetic.ts';
import { SUMMARY, summaryInputCost } from '../cost/summary.ts';
import { foldedFork } from '../fork/folded.ts';
import { folding, type FoldedSession } from '../fork/folding.ts';
import type { Resumable } from '../fork/session.ts';
import { writeFork } from '../fork/write.ts';
import { foldReason } from '../policy/fold-rule.ts';
import type { FoldReport, Outlay } from '../report/fold.ts';
import type { Refused } from '../report/prune.ts';
import { sessionIdOf } from '../transcript/locate.ts';
import { readOpenTranscript } from '../transcript/read.ts';
import { runningRefusal, untilExpiry, usdOf, withSession, written, type BranchOptions } from './forking.ts';

export interface FoldOptions extends BranchOptions {
  /** Leaves it to the `fold` policy whether to fold. */
  ifPays?: boolean;
  /** Overrules `ifPays`. */
  force?: boolean;
}

/** What shrinking the context costs and saves. `extraUsd` is for whatever writes the text that replaces it. */
function outlayOf(session: Resumable, afterTokens: number, extraUsd: number): Outlay {
  const { measured, contextTokens, cold } = session;
  // The first message changes, so all but the system prompt is written to the cache again.
  const S = contextTokens - Math.min(measured.sizes.systemTokens, afterTokens);
  const { paidOnce, earnedPerTurn } = breakEven(measured.terms.at(-1)!, S, contextTokens - afterTokens, cold);
  const paid = usdOf(session, paidOnce);
  return {
    afterTokens,
    paidOnceUsd: paid === null ? null : paid + extraUsd,
    earnedPerTurnUsd: usdOf(session, earnedPerTurn),
  };
}

function summaryUsd(session: Resumable): number {
  const { measured, contextTokens, cold } = session;
  const input = summaryInputCost(measured.terms.at(-1)!, contextTokens, cold ? 0 : contextTokens);
  return (usdOf(session, input) ?? 0) + (usdOf(session, SUMMARY.outputTokens, 'output') ?? 0);
}

function describe(session: Resumable, folded: FoldedSession): Partial<FoldReport> {
  const { fold, afterTokens, dropsThinking } = folded;
  const { logTokens, tail, usersWords, steering } = fold;
  const { turns } = session.measured.conversation;
  const inTail = new Set(tail.blocks);
  return {
    contextTokens: { before: session.contextTokens, after: afterTokens },
    kept: {
      logTokens,
      tailTokens: folded.tailTokens,
      tailReplies: turns.filter(({ reply }) => reply.some((block) => inTail.has(block))).length,
      dropsThinking,
      usersWords,
      steering,
    },
    trade: outlayOf(session, afterTokens, 0),
    compact: outlayOf(session, folded.afterSummaryTokens, summaryUsd(session)),
  };
}

function badTrade(session: Resumable, { situation }: FoldedSession): Refused | undefined {
  if (foldReason(situation, 'pays')) return undefined;
  if (!foldReason({ ...situation, cold: true }, 'pays')) {
    const message =
      'a fold would free too little to be worth what the model would fetch again. To fold anyway:';
    return { reason: 'small', message, option: '--force' };
  }
  const message = `the cache is warm, and a fold is not likely to pay. ${untilExpiry(session)}; from then on it is free. To fold now:`;
  return { reason: 'warm', message, option: '--force' };
}

function foldSession(
  source: Resumable,
  options: FoldOptions,
  write: (folded: FoldedSession) => Partial<FoldReport>,
): FoldReport {
  const { transcript, contextTokens, cold } = source;
  const unchanged: FoldReport = {
    status: 'nothing',
    source: { id: sessionIdOf(transcript), path: transcript.path },
    contextTokens: { before: contextTokens, after: contextTokens },
    cold,
  };
  const folded = folding(source);
  const report = { ...unchanged, ...(folded && describe(source, folded)) };
  const refusal =
    runningRefusal(report.source.id, options) ??
    (folded && options.ifPays && !options.force ? badTrade(source, folded) : undefined);
  if (refusal) return { ...report, status: 'refused', refusal, contextTokens: unchanged.contextTokens };
  if (!folded) return report;
  return options.dryRun
    ? { ...report, status: 'dry-run' }
    : { ...report, status: 'written', ...write(folded) };
}

/** `session` is a path, an id, a prefix of one, or `latest`. The session itself is only read. */
export function fold(session: string, options: FoldOptions = {}): FoldReport {
  return withSession(
    session,
    options,
    (file) => readOpenTranscript(file, undefined, { quotes: true, leaf: options.leaf }),
    (source, file) => {
      const { transcript, measured, filtered } = source;
      const report = foldSession(source, options, (folded) =>
        written(writeFork(file, transcript, foldedFork(source, folded), options.out), transcript),
      );
      const { model } = measured.terms.at(-1)!;
      if (!model.price && report.trade)
        options.onWarning?.(`no price is known for "${model.id}"; give one with --prices FILE`);
      if (filtered.pointers.size > 0 && (report.status === 'nothing' || report.status === 'refused'))
        options.onWarning?.(
          'this session was filtered: resume it through the filter, or fork it with winnow prune',
        );
      return report;
    },
  );
}
