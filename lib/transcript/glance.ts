// A few of a session's requests, from the two ends of its transcript. The time does not grow with the file.

import { stringOf } from '../base/json.ts';
import { linesOf, withFile, type Line, type OpenFile } from '../base/lines.ts';
import { sift } from '../base/sieve.ts';
import type { Usage } from '../cost/usage.ts';
import { recordsOf } from './records.ts';
import { Requests } from './requests.ts';

/** How far to look from any starting point. It holds all but the largest contexts. */
const REACH_BYTES = 2 ** 23;

export interface Glance {
  first: Usage | undefined;
  /** The first request after the last compaction, if one is within reach. */
  restart: Usage | undefined;
  /** Missing if there has been none since that compaction. */
  last: Usage | undefined;
}

function firstUsage(path: string, lines: Iterable<Line>): Usage | undefined {
  for (const line of lines) {
    if (!line.bytes.includes('"usage"')) continue;
    for (const { record } of recordsOf(path, line) ?? []) {
      if (record.type !== 'assistant' || record.isSidechain === true) continue;
      const request = new Requests().note(record, Date.parse(stringOf(record.timestamp) ?? ''), false);
      if (request) return request.usage;
    }
  }
  return undefined;
}

const usageFrom = (file: OpenFile, offset: number): Usage | undefined =>
  firstUsage(file.path, linesOf({ ...file, bytes: Math.min(file.bytes, offset + REACH_BYTES) }, offset));

function lastBoundary(file: OpenFile): number | undefined {
  for (const line of sift(file, ['_bounda'], file.bytes - REACH_BYTES)) {
    if (recordsOf(file.path, line)?.some(({ record }) => record.subtype === 'compact_boundary'))
      return line.offset;
  }
  return undefined;
}

export function glanceAt(path: string): Glance {
  return withFile(path, (file) => {
    const boundary = lastBoundary(file);
    const restart = boundary === undefined ? undefined : usageFrom(file, boundary);
    const hasLast = boundary === undefined || restart !== undefined;
    const last = hasLast ? firstUsage(path, sift(file, ['"usage"'], file.bytes - REACH_BYTES)) : undefined;
    return { first: usageFrom(file, 0), restart, last };
  });
}
