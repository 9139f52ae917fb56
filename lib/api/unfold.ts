// Writes a fork in which the last fold is undone, and all that came after it is kept.

import { unfolding } from '../fork/unfold.ts';
import { writeFork } from '../fork/write.ts';
import type { UnfoldReport } from '../report/unfold.ts';
import { sessionIdOf } from '../transcript/locate.ts';
import { readOpenTranscript } from '../transcript/read.ts';
import { runningRefusal, surroundingsOf, withSession, written, type ForkOptions } from './forking.ts';

/** `session` is a path, an id, a prefix of one, or `latest`. The session itself is only read. */
export function unfold(session: string, options: ForkOptions = {}): UnfoldReport {
  return withSession(session, options, readOpenTranscript, (source, file) => {
    const { transcript, contextTokens: before } = source;
    const unchanged: UnfoldReport = {
      status: 'nothing',
      source: { id: sessionIdOf(transcript), path: transcript.path },
      compactedBy: source.measured.conversation.compaction?.by,
      contextTokens: { before, after: before },
      requestsSince: 0,
      thinking: { blocks: 0, tokens: 0 },
      dropsOlderThinking: false,
    };
    const unfolded = unfolding(source, file, surroundingsOf(options).ledger);
    if (!unfolded) return unchanged;
    const refusal = runningRefusal(unchanged.source.id, options);
    if (refusal) return { ...unchanged, status: 'refused', refusal };

    const { plan, afterTokens: after, ...facts } = unfolded;
    const report = { ...unchanged, ...facts, contextTokens: { before, after } };
    if (options.dryRun) return { ...report, status: 'dry-run' };
    const fork = writeFork(file, transcript, plan, options.out);
    return { ...report, status: 'written', ...written(fork, transcript) };
  });
}
