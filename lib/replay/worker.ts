// Replays a batch of files. It runs in the worker pool, or in the main thread for a small input.

import { messageOf } from '../base/errors.ts';
import type { Ttl } from '../cost/arithmetic.ts';
import { Models, type UserPrices } from '../cost/models.ts';
import { Words } from '../engine/words.ts';
import { actionsIn } from '../ledger/actions.ts';
import { applyLedger } from '../ledger/filtered.ts';
import { Ledger } from '../ledger/ledger.ts';
import { sessionIdOf } from '../transcript/locate.ts';
import { NoMessages, readTranscript } from '../transcript/read.ts';
import { rowsOf } from './file-rows.ts';
import type { FileRows } from './rows.ts';
import { savingsRowsOf } from './savings/rows.ts';

/** All that a file's rows depend on, besides the file. */
export interface RowSettings {
  prices: UserPrices;
  ledger: string;
  asModel?: string;
  ttl?: Ttl;
  explain: boolean;
  /** The ids of the policies to simulate, if not all. */
  policies?: readonly string[];
  /** Asks for what winnow really saved, in place of what policies would. */
  savings?: boolean;
}

export interface Batch {
  paths: string[];
  settings: RowSettings;
}

export interface BatchRows {
  files: FileRows[];
  problems: string[];
  /** Files with no messages. They are a problem only if there is nothing else. */
  passedOver: string[];
}

let ledger: Ledger | undefined;

function rowReader(settings: RowSettings): (path: string) => FileRows {
  const { asModel, ttl, explain } = settings;
  const models = new Models(settings.prices);
  if (settings.savings) {
    const actions = actionsIn(settings.ledger);
    return (path) => savingsRowsOf(readTranscript(path), actions, models);
  }
  if (ledger?.path === settings.ledger) ledger.refresh();
  else ledger = new Ledger(settings.ledger);
  const whatIf = { models, asModel: asModel === undefined ? undefined : models.get(asModel), ttl };
  return (path) => {
    const transcript = readTranscript(path, new Words(explain), { quotes: true });
    for (const conversation of transcript.conversations)
      applyLedger(conversation, ledger!, sessionIdOf(transcript), models);
    return rowsOf(transcript, whatIf, settings.policies);
  };
}

export function replayBatch({ paths, settings }: Batch): BatchRows {
  const rowsIn = rowReader(settings);
  const done: BatchRows = { files: [], problems: [], passedOver: [] };
  for (const path of paths) {
    try {
      done.files.push(rowsIn(path));
    } catch (error) {
      const message = messageOf(error);
      const list = error instanceof NoMessages ? done.passedOver : done.problems;
      list.push(message.includes(path) ? message : `${path}: ${message}`);
    }
  }
  return done;
}
