// Writes a fork in which the last fold is undone, and all that came after it is kept.

import { EXIT, Failure } from '../base/errors.ts';
import type { OpenFile } from '../base/lines.ts';
import type { Compaction } from '../engine/conversation.ts';
import { unfolding } from '../fork/unfold.ts';
import { writeFork } from '../fork/write.ts';
import { copiedLogIn, lossOf, originOf } from '../recall/origins.ts';
import type { UnfoldReport } from '../report/unfold.ts';
import { idOf, sessionIdOf } from '../transcript/locate.ts';
import { readOpenTranscript, readTranscript, type Transcript } from '../transcript/read.ts';
import { runningRefusal, surroundingsOf, withSession, written, type BranchOptions } from './forking.ts';

/** To silence the log of a copied session would bring nothing back. */
function assertHasOriginals(file: OpenFile, id: string, compaction: Compaction | undefined): void {
  const boundary = compaction?.written[0];
  if (!boundary || boundary.parent !== undefined || compaction.by === 'client') return;
  const log = copiedLogIn(file);
  const origin = log && originOf(file.path, log);
  const refused = (why: string): Failure => new Failure(`cannot unfold: ${why}`, EXIT.refused);
  if (log && !origin) throw refused(`${lossOf(log)}. For its log: winnow recover ${id} ${log.pointer}`);
  if (!origin) throw refused('in this transcript, nothing comes before the last compaction');
  const source = idOf(origin.path);
  const isLastFold = readTranscript(origin.path).current?.compaction?.written[0]?.uuid === boundary.uuid;
  throw refused(
    `this session was copied after the fold, and the originals stayed in ${source}. ` +
      `To look them up from here: winnow search ${id} '<text>'` +
      (isLastFold ? `. To have them back, without the work done in this copy: winnow unfold ${source}` : ''),
  );
}

/** `session` is a path, an id, a prefix of one, or `latest`. The session itself is only read. */
export function unfold(session: string, options: BranchOptions = {}): UnfoldReport {
  const read = (file: OpenFile): Transcript => readOpenTranscript(file, undefined, { leaf: options.leaf });
  return withSession(session, options, read, (source, file) => {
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
    assertHasOriginals(file, unchanged.source.id, source.measured.conversation.compaction);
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
