import { messageOf } from '../../base/errors.ts';
import { sumOf } from '../../base/lists.ts';
import type { Request } from '../../engine/conversation.ts';
import { applyLedger } from '../../ledger/filtered.ts';
import { Ledger } from '../../ledger/ledger.ts';
import { billOf, inspectionOf } from '../../replay/inspection.ts';
import { inspectPage } from '../../report/html/inspect-page.ts';
import { renderInspection, type InspectReport } from '../../report/inspect.ts';
import { findTranscripts, sessionIdOf } from '../../transcript/locate.ts';
import { NoMessages, readTranscript, type Transcript } from '../../transcript/read.ts';
import { Repeats } from '../../transcript/repeats.ts';
import { chosenSession, ledgerPath } from '../inputs.ts';
import { defineCommand, html, json, ledger, prices, SESSION, type Arguments } from '../options.ts';
import { report, warn, warnAll } from '../output.ts';
import { checkPagePath, writePage } from '../page.ts';
import { modelsFrom } from '../pricing.ts';

const options = { html, prices, ledger, json };

type Options = Arguments<typeof options>;

/** The requests in a session's subagent files that its own file does not hold. */
function subagentRequests({ path, requests }: Transcript): Request[] {
  const repeats = new Repeats<true>();
  for (const request of requests) repeats.note(request, path, true);
  const found: Request[] = [];
  for (const file of findTranscripts([path]).files.slice(1)) {
    try {
      for (const request of readTranscript(file.path).requests)
        if (!repeats.note(request, file.path, true)) found.push(request);
    } catch (error) {
      if (!(error instanceof NoMessages)) warn(messageOf(error));
    }
  }
  return found;
}

function runInspect(options: Options, [session]: string[]): void {
  checkPagePath(options.html);
  const models = modelsFrom(options);
  const ledger = new Ledger(ledgerPath(options));
  const transcript = readTranscript(chosenSession(session!));
  warnAll(transcript.warnings);
  for (const conversation of transcript.conversations)
    applyLedger(conversation, ledger, sessionIdOf(transcript), models);
  const delegated = subagentRequests(transcript);
  const data: InspectReport = {
    id: sessionIdOf(transcript),
    title: transcript.title,
    ...inspectionOf(transcript, models),
    subagents: {
      requests: delegated.length,
      billUsd: sumOf(delegated, (request) => billOf(request, models)),
    },
  };
  if (options.html !== undefined) writePage(options.html, inspectPage(data));
  report(options.json, data, () => renderInspection(data));
}

export const inspect = defineCommand({
  usage: 'inspect <session>',
  summary: 'Show what fills a context, what it cost, and the cache misses',
  positionals: SESSION,
  options,
  examples: ['inspect latest', 'inspect 1c38adc0 --html session.html'],
  run: runInspect,
});
