// One session: what fills its context, what it cost, and where the cache missed.

import { messageOf } from '../base/errors.ts';
import { applyLedger } from '../ledger/filtered.ts';
import { actionsIn } from '../ledger/actions.ts';
import { billOnlyRows } from '../replay/file-rows.ts';
import { inspectionOf } from '../replay/inspection.ts';
import type { FileRows } from '../replay/rows.ts';
import { type InspectReport } from '../report/inspect.ts';
import { findTranscripts, sessionIdOf } from '../transcript/locate.ts';
import { NoMessages, readTranscript, type Transcript } from '../transcript/read.ts';
import { chosenSession, ledgerPath, warnAll, type CommonOptions } from './inputs.ts';
import { modelsFrom } from './prices.ts';

export function inspect(session: string, options: CommonOptions): InspectReport {
  const models = modelsFrom(options);
  const ledger = actionsIn(ledgerPath(options));
  const rowsOf = (transcript: Transcript): FileRows => {
    warnAll(options, transcript.warnings);
    for (const conversation of transcript.conversations)
      applyLedger(conversation, ledger, sessionIdOf(transcript), models);
    return billOnlyRows(transcript, { models });
  };
  const transcript = readTranscript(chosenSession(session, options));
  const own = rowsOf(transcript);
  const delegated: FileRows[] = [];
  for (const { path } of findTranscripts([transcript.path]).files.slice(1)) {
    try {
      delegated.push(rowsOf(readTranscript(path)));
    } catch (error) {
      if (!(error instanceof NoMessages)) options.onWarning?.(messageOf(error));
    }
  }
  return {
    id: sessionIdOf(transcript),
    title: transcript.title,
    ...inspectionOf(transcript, own, delegated, models),
  };
}
