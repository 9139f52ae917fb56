// One transcript to its rows.

import { basename, dirname, join } from 'node:path';
import { FoldSizes } from '../context/folding.ts';
import { measure, type Measured } from '../context/measure.ts';
import type { WhatIf } from '../context/terms.ts';
import type { Usage } from '../cost/usage.ts';
import { isBilled, type Conversation, type Request } from '../engine/conversation.ts';
import type { Cut } from '../engine/planner.ts';
import { wholeTimeline, windowsUpTo } from '../engine/timeline.ts';
import { COMPACTION_POLICIES, CUT_POLICIES, type PolicyEntry } from '../policy/index.ts';
import { idOf, sessionIdOf } from '../transcript/locate.ts';
import type { Transcript } from '../transcript/read.ts';
import { baselineOf } from './baseline.ts';
import { billedRows, unsimulatedRow } from './bill-rows.ts';
import { addCompactionEffects } from './compaction-rows.ts';
import { addCutEffects, type BilledWindow } from './cut-rows.ts';
import { underDefaultWindow } from './default-window.ts';
import type { FileRows, RequestRow } from './rows.ts';
import { Splitter } from './spend.ts';

function sessionOf(transcript: Transcript): string {
  const { path, current } = transcript;
  const inside = /^(.*)[\\/]subagents[\\/]/.exec(path)?.[1];
  return (
    (current ? undefined : inside) ?? join(dirname(path), current ? idOf(path) : sessionIdOf(transcript))
  );
}

/** The rows of the thread that ends in this window. */
function threadRows(
  last: Conversation,
  session: string,
  whatIf: WhatIf,
  splitter: Splitter,
  policies: readonly string[] | undefined,
): RequestRow[] {
  const isWanted = ({ id }: PolicyEntry): boolean => policies?.includes(id) ?? true;
  const billed = new Map<Request | undefined, { row: RequestRow; usage: Usage }>();
  let cuts: (readonly Cut[])[] = [];
  let measured: Measured | undefined;
  for (const window of windowsUpTo(last).filter(isBilled)) {
    const billedWindow = billWindow(window, whatIf, splitter);
    const { baseline, rows } = billedWindow;
    cuts = CUT_POLICIES.filter(isWanted).map((entry, index) =>
      addCutEffects(billedWindow, entry, cuts[index] ?? []),
    );
    for (const [turn, row] of rows.entries())
      if (row) billed.set(window.turns[turn]!.request, { row, usage: baseline[turn]! });
    measured = billedWindow.measured;
  }
  if (!measured) return [];

  if (last.previous) measured = measure(wholeTimeline(last), whatIf);
  const byTurn = measured.conversation.turns.map(({ request }) => billed.get(request));
  addCompactionEffects(
    { measured, sizes: new FoldSizes(measured), baseline: byTurn.map((each) => each?.usage), session },
    byTurn.map((each) => each?.row),
    COMPACTION_POLICIES.filter(isWanted),
  );
  return [...billed.values()].map(({ row }) => row);
}

function billWindow(window: Conversation, whatIf: WhatIf, splitter: Splitter): BilledWindow {
  const measured = measure(window, whatIf);
  const baseline = baselineOf(measured, whatIf);
  return { measured, baseline, rows: billedRows(measured, baseline, whatIf, splitter) };
}

export function fileRows(
  transcript: Transcript,
  whatIf: WhatIf,
  rowsOfThread: (last: Conversation, session: string, splitter: Splitter) => RequestRow[],
): FileRows {
  const { path, conversations, requests, title, cwd, forkDepth, isAudit, warnings } = transcript;
  const session = sessionOf(transcript);
  const splitter = new Splitter();
  const rows = conversations
    .filter((window, index) => conversations[index + 1]?.previous !== window)
    .flatMap((last) => rowsOfThread(last, basename(session), splitter));
  const simulated = new Set(conversations.flatMap(({ turns }) => turns.map(({ request }) => request)));
  for (const request of requests) if (!simulated.has(request)) rows.push(unsimulatedRow(request, whatIf));
  return {
    path,
    session,
    title,
    cwd,
    subagent: !transcript.current,
    isCopy: forkDepth > 0 || isAudit,
    forkDepth,
    rows,
    stretches: splitter.stretches,
    used: transcript.used,
    warnings,
  };
}

/** The transcript has to be read with its words and quotes. `policies` are the ids of those to simulate, if not all. */
export const rowsOf = (transcript: Transcript, whatIf: WhatIf, policies?: readonly string[]): FileRows =>
  fileRows(transcript, whatIf, (last, session, splitter) =>
    threadRows(underDefaultWindow(last, whatIf), session, whatIf, splitter, policies),
  );

/** The same rows, with no policy's effects. */
export const billOnlyRows = (transcript: Transcript, whatIf: WhatIf): FileRows =>
  fileRows(transcript, whatIf, (last, _, splitter) =>
    windowsUpTo(last)
      .filter(isBilled)
      .flatMap((window) => billWindow(window, whatIf, splitter).rows.filter((row) => row !== undefined)),
  );
