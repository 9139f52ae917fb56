// One transcript to its rows.

import { dirname, join } from 'node:path';
import { measure } from '../context/measure.ts';
import type { WhatIf } from '../context/terms.ts';
import { isBilled, type Request } from '../engine/conversation.ts';
import type { Cut } from '../engine/planner.ts';
import { POLICIES } from '../policy/index.ts';
import { idOf, sessionIdOf } from '../transcript/locate.ts';
import type { Transcript } from '../transcript/read.ts';
import { baselineOf } from './baseline.ts';
import { billedRows, unsimulatedRow } from './bill-rows.ts';
import { addCutEffects } from './cut-rows.ts';
import type { FileRows, RequestRow } from './rows.ts';

function sessionOf(transcript: Transcript): string {
  const { path, current } = transcript;
  const inside = /^(.*)[\\/]subagents[\\/]/.exec(path)?.[1];
  return (
    (current ? undefined : inside) ?? join(dirname(path), current ? idOf(path) : sessionIdOf(transcript))
  );
}

export function rowsOf(transcript: Transcript, whatIf: WhatIf): FileRows {
  const { path, conversations, requests, title, cwd, isFork, isAudit, warnings } = transcript;
  const simulated = new Map<Request, RequestRow>();
  let cuts: (readonly Cut[])[] = [];
  for (const conversation of conversations.filter(isBilled)) {
    const measured = measure(conversation, whatIf);
    const baseline = baselineOf(measured, whatIf);
    const rows = billedRows(measured, baseline, whatIf);
    cuts = POLICIES.map((entry, index) =>
      addCutEffects({ measured, baseline, rows }, entry, cuts[index] ?? []),
    );
    for (const [turn, row] of rows.entries()) if (row) simulated.set(conversation.turns[turn]!.request!, row);
  }
  const others = requests.filter((request) => !simulated.has(request));
  return {
    path,
    session: sessionOf(transcript),
    title,
    cwd,
    subagent: !transcript.current,
    isCopy: isFork || isAudit,
    rows: [...simulated.values(), ...others.map((request) => unsimulatedRow(request, whatIf))],
    warnings,
  };
}
