// What came of reading a file, as bytes: for the way from a worker, for the cache, and because bytes take less memory.

import { deserialize, serialize } from 'node:v8';
import type { Sections } from '../cache/cache.ts';
import type { Claim, FileSummary, Outline, PartRows, SummedFile } from './summary.ts';

export interface Problem {
  message: string;
  /** A file with no messages is a problem only if there is nothing else. */
  isPassedOver: boolean;
}

export const pack = (outcome: SummedFile | Problem): Uint8Array[] =>
  ('summary' in outcome
    ? [outcome.summary, outcome.claims(), outcome.outlines(), outcome.rows()]
    : [outcome]
  ).map((layer) => serialize(layer));

export function unpack(sections: Sections): SummedFile | Problem {
  const first = deserialize(sections(0)) as FileSummary | Problem;
  if ('message' in first) return first;
  return {
    summary: first,
    claims: () => deserialize(sections(1)) as Claim[][],
    outlines: () => deserialize(sections(2)) as Outline[],
    rows: () => deserialize(sections(3)) as PartRows[],
  };
}
