// One session: what fills its context, what it cost, and where the cache missed.

import { messageOf } from '../base/errors.ts';
import { sumOf } from '../base/lists.ts';
import type { Request } from '../engine/conversation.ts';
import { applyLedger } from '../ledger/filtered.ts';
import { Ledger } from '../ledger/ledger.ts';
import { billOf, inspectionOf } from '../replay/inspection.ts';
import { type InspectReport } from '../report/inspect.ts';
import { findTranscripts, sessionIdOf } from '../transcript/locate.ts';
import { NoMessages, readTranscript, type Transcript } from '../transcript/read.ts';
import { Repeats } from '../transcript/repeats.ts';
import { chosenSession, ledgerPath, warnAll, type CommonOptions } from './inputs.ts';
import { modelsFrom } from './prices.ts';

/** The requests in a session's subagent files that its own file does not hold. */
function subagentRequests({ path, requests }: Transcript, options: CommonOptions): Request[] {
  const repeats = new Repeats<true>();
  for (const request of requests) repeats.note(request, path, true);
  const found: Request[] = [];
  for (const file of findTranscripts([path]).files.slice(1)) {
    try {
      for (const request of readTranscript(file.path).requests)
        if (!repeats.note(request, file.path, true)) found.push(request);
    } catch (error) {
      if (!(error instanceof NoMessages)) options.onWarning?.(messageOf(error));
    }
  }
  return found;
}

export function inspect(session: string, options: CommonOptions): InspectReport {
  const models = modelsFrom(options);
  const ledger = new Ledger(ledgerPath(options));
  const transcript = readTranscript(chosenSession(session, options));
  warnAll(options, transcript.warnings);
  for (const conversation of transcript.conversations)
    applyLedger(conversation, ledger, sessionIdOf(transcript), models);
  const delegated = subagentRequests(transcript, options);
  return {
    id: sessionIdOf(transcript),
    title: transcript.title,
    ...inspectionOf(transcript, models),
    subagents: {
      requests: delegated.length,
      billUsd: sumOf(delegated, (request) => billOf(request, models)),
    },
  };
}
