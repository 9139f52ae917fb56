// What a prune or a fold would free in a session, from the cache while that still holds.

import { deserialize, serialize } from 'node:v8';
import type { Cache } from '../cache/cache.ts';
import { betaAt } from '../cost/models.ts';
import { ledgerUseOf } from '../ledger/relevance.ts';
import { AUTO_SELECTION } from '../policy/auto.ts';
import { tierSelection } from '../policy/pruner.ts';
import { sessionIdOf, type Found } from '../transcript/locate.ts';
import { readTranscript, type Transcript } from '../transcript/read.ts';
import { foldWouldFree } from './folding.ts';
import { asResumed, wouldFree, type Surroundings } from './session.ts';

export interface Prospects {
  id: string;
  title: string;
  cwd: string | undefined;
  isFork: boolean;
  previousAt: number;
  contextTokens: number;
  cold: boolean;
  frees: { freesTokens: number; autoFreesTokens: number; foldFreesTokens: number };
  /** The moment that the figures are for, and what tells whether they hold at another. */
  asOf: { now: number; expiresAt: number; model: string };
}

function workedOut(transcript: Transcript, { modifiedAt }: Found, surroundings: Surroundings): Prospects {
  const session = asResumed(transcript, modifiedAt, surroundings);
  const { contextTokens, cold, previousAt, expiresAt } = session;
  return {
    id: sessionIdOf(transcript),
    title: transcript.title,
    cwd: transcript.cwd,
    isFork: transcript.forkDepth > 0,
    previousAt,
    contextTokens,
    cold,
    frees: {
      freesTokens: Math.round(wouldFree(session, tierSelection('CB'))),
      autoFreesTokens: Math.round(wouldFree(session, AUTO_SELECTION)),
      foldFreesTokens: foldWouldFree(session),
    },
    asOf: { now: surroundings.now, expiresAt, model: session.measured.terms.at(-1)!.model.id },
  };
}

/** The time counts in two ways: the prompt cache expires, and a price can change. */
function holdsNow({ asOf }: Prospects, { models, now }: Surroundings): boolean {
  const { price } = models.get(asOf.model);
  return now > asOf.expiresAt === asOf.now > asOf.expiresAt && betaAt(price, now) === betaAt(price, asOf.now);
}

/** Undefined for a transcript that cannot be resumed. */
export function prospectsOf(
  file: Found,
  surroundings: Surroundings,
  cache: Cache | undefined,
): Prospects | undefined {
  const sections = cache?.get(file);
  const kept = sections && (deserialize(sections(0)) as Prospects | undefined);
  if (sections && (!kept || holdsNow(kept, surroundings))) return kept;

  const transcript = readTranscript(file.path, undefined, { quotes: true });
  const ledgerUse = ledgerUseOf(transcript.conversations, sessionIdOf(transcript), surroundings.ledger);
  const prospects =
    transcript.current && !transcript.isAudit ? workedOut(transcript, file, surroundings) : undefined;
  cache?.set(file, [serialize(prospects)], ledgerUse);
  return prospects;
}
