// What a fork keeps for winnow, under keys that the client ignores. docs/formats.md describes it.

import { Failure } from '../base/errors.ts';
import { countOf, objectOf, stringOf, type Json } from '../base/json.ts';

export const FORK_VERSION = 1;
export const FORK_MARK = 'winnow-fork';
/** Marks a `usage` that is our estimate and not a bill. */
export const ESTIMATE_KEY = 'winnow_estimate';

/** The value of a record's `winnow` key. */
export interface Stored {
  v: number;
  results?: { toolUseId: string; content: unknown }[];
  /** Thinking blocks taken from a record that has other blocks too. */
  thinking?: unknown[];
  /** The whole record, where it held only thinking. */
  record?: Json;
  usage?: unknown;
  /** On a fold's boundary: its format, and the ids of the thinking that it dropped from its tail. */
  fold?: { v: number; thinking: string[] };
}

export function storedIn(record: Json): Stored | undefined {
  const stored = objectOf(record.winnow);
  if (stored && countOf(stored.v) > FORK_VERSION) {
    throw new Failure(`this fork has format ${countOf(stored.v)}, from a newer winnow; upgrade to read it`);
  }
  return stored as Stored | undefined;
}

/** The session that a fork's mark says it was made from. */
export const sourceNamedBy = (record: Json): string | undefined =>
  record.type === FORK_MARK ? stringOf(objectOf(record.winnow)?.source) : undefined;
