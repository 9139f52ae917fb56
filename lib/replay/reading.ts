// Replays files and packs what comes of each. The main thread and the workers all run this, on one list of files.

import { messageOf } from '../base/errors.ts';
import type { Ttl } from '../cost/arithmetic.ts';
import { Models, type UserPrices } from '../cost/models.ts';
import { Words } from '../engine/words.ts';
import { actionsIn, type FilterActions } from '../ledger/actions.ts';
import { applyLedger } from '../ledger/filtered.ts';
import { ledgerUseOf, type LedgerUse } from '../ledger/relevance.ts';
import { sessionIdOf } from '../transcript/locate.ts';
import { NoMessages, NotATranscript, readTranscript } from '../transcript/read.ts';
import { rowsOf } from './file-rows.ts';
import { pack } from './packed.ts';
import { savingsRowsOf } from './savings/rows.ts';
import { summed } from './summary.ts';

/** All that a file's rows depend on, besides the file. The cache goes by this. */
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

export interface Job {
  paths: string[];
  settings: RowSettings;
  /** One number, shared by the threads: the place of the next path that none has taken. */
  next: Int32Array;
}

export interface Reading {
  /** In `Job.paths`. */
  place: number;
  sections: Uint8Array[];
  /** Missing after a failure that the next run may not meet, so that it is not cached. */
  ledgerUse?: LedgerUse;
}

function read(
  path: string,
  settings: RowSettings,
  models: Models,
  actions: FilterActions,
): Omit<Reading, 'place'> {
  const { asModel, ttl, explain, savings, policies } = settings;
  try {
    const transcript = savings
      ? readTranscript(path)
      : readTranscript(path, new Words(explain), { quotes: true });
    const session = sessionIdOf(transcript);
    const ledgerUse = ledgerUseOf(transcript.conversations, session, actions);
    if (savings) return { sections: pack(summed(savingsRowsOf(transcript, actions, models))), ledgerUse };
    for (const conversation of transcript.conversations) applyLedger(conversation, actions, session, models);
    const whatIf = { models, asModel: asModel === undefined ? undefined : models.get(asModel), ttl };
    return { sections: pack(summed(rowsOf(transcript, whatIf, policies))), ledgerUse };
  } catch (error) {
    const text = messageOf(error);
    const message = text.includes(path) ? text : `${path}: ${text}`;
    return {
      sections: pack({ message, isPassedOver: error instanceof NoMessages }),
      ledgerUse: error instanceof NotATranscript ? ledgerUseOf([], '', actions) : undefined,
    };
  }
}

/** Takes the next file that no thread has taken, until none is left. */
export function* readingsOf({ paths, settings, next }: Job): Generator<Reading> {
  const [models, actions] = [new Models(settings.prices), actionsIn(settings.ledger)];
  for (;;) {
    const place = Atomics.add(next, 0, 1);
    if (place >= paths.length) return;
    yield { place, ...read(paths[place]!, settings, models, actions) };
  }
}
