// Replays a batch of files. It runs in the worker pool, or in the main thread for a small input.

import { basename, dirname, join } from 'node:path';
import { messageOf } from '../base/errors.ts';
import type { Ttl } from '../cost/arithmetic.ts';
import { Models, type UserPrices } from '../cost/models.ts';
import type { Request } from '../engine/conversation.ts';
import { Words } from '../engine/words.ts';
import { applyLedger } from '../ledger/filtered.ts';
import { Ledger } from '../ledger/ledger.ts';
import type { Lens } from '../policy/layout.ts';
import { idOf, inProject, sessionIdOf } from '../transcript/locate.ts';
import { NoMessages, readTranscript, type Transcript } from '../transcript/read.ts';
import { SheetWriter } from './sheet-writer.ts';
import type { Sheet } from './sheet.ts';

export interface ReplayOptions {
  prices: UserPrices;
  ledger: string;
  asModel?: string;
  ttl?: Ttl;
  since?: number;
  until?: number;
  project?: string;
  explain: boolean;
}

export interface Batch {
  paths: string[];
  options: ReplayOptions;
}

export interface Sheets {
  sheets: Sheet[];
  problems: string[];
  /** Files with no messages. They are a problem only if there is nothing else. */
  passedOver: string[];
}

/** The path of the session that a file belongs to, less its extension. */
function sessionOf(transcript: Transcript): string {
  const { path, current } = transcript;
  const inside = /^(.*)[\\/]subagents[\\/]/.exec(path)?.[1];
  return (
    (current ? undefined : inside) ?? join(dirname(path), current ? idOf(path) : sessionIdOf(transcript))
  );
}

function sheetOf(path: string, lens: Lens, ledger: Ledger, options: ReplayOptions): Sheet | undefined {
  const transcript = readTranscript(path, new Words(options.explain));
  const { conversations, cwd, title, isFork, isAudit, warnings } = transcript;
  const session = sessionOf(transcript);
  const { project, since = -Infinity, until = Infinity } = options;
  if (project !== undefined && !inProject(project, dirname(session), cwd)) return undefined;

  // Requests outside the dates still shape the simulation. They only get no row.
  const dated = options.since !== undefined || options.until !== undefined;
  const wanted = ({ usage: { at } }: Request): boolean => !dated || (at >= since && at < until);
  const onConversation = new Set<Request>();
  for (const { turns } of conversations)
    for (const { request } of turns) if (request && wanted(request)) onConversation.add(request);
  const loose = transcript.requests.filter((request) => wanted(request) && !onConversation.has(request));
  const requests = [...onConversation, ...loose];

  const writer = new SheetWriter(requests, lens);
  for (const conversation of onConversation.size > 0 ? conversations : []) {
    applyLedger(conversation, ledger, sessionIdOf(transcript), lens.models);
    writer.addConversation(conversation);
  }
  for (const request of loose) writer.addLoose(request);
  const { rows, counts, unpriced, boundaries, evidence } = writer;
  return {
    path,
    session,
    title,
    project: cwd?.split(/[\\/]/).at(-1) ?? basename(dirname(session)),
    subagent: !transcript.current,
    isCopy: isFork || isAudit,
    keys: requests.map(({ key, witnesses }) => ({ key, witnesses })),
    simulated: onConversation.size,
    rows,
    counts: Float64Array.from(counts),
    unpriced,
    boundaries,
    evidence,
    warnings,
  };
}

let ledger: Ledger | undefined;

export function replayBatch({ paths, options }: Batch): Sheets {
  if (ledger?.path !== options.ledger) ledger = new Ledger(options.ledger);
  const models = new Models(options.prices);
  const lens = {
    models,
    asModel: options.asModel === undefined ? undefined : models.get(options.asModel),
    ttl: options.ttl,
  };
  const result: Sheets = { sheets: [], problems: [], passedOver: [] };
  for (const path of paths) {
    try {
      const sheet = sheetOf(path, lens, ledger, options);
      if (sheet) result.sheets.push(sheet);
    } catch (error) {
      const message = messageOf(error);
      const list = error instanceof NoMessages ? result.passedOver : result.problems;
      list.push(message.includes(path) ? message : `${path}: ${message}`);
    }
  }
  return result;
}
