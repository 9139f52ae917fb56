// Finds one record, or the other half of a call and its result, without reading the whole transcript.

import type { Json } from '../base/json.ts';
import { linesOf, type Line, type OpenFile } from '../base/lines.ts';
import { sift } from '../base/sieve.ts';
import { recordId } from '../engine/record-pointer.ts';
import { entriesOf, type Entry } from '../transcript/entries.ts';
import { recordsOf } from '../transcript/records.ts';

const UUID_FIELD = /"uuid"\s*:\s*"([^"]*)"/g;
/** How far back a result's call is looked for, so that a missing one does not cost a pass over the file. */
const NEAR_BYTES = 2 ** 24;

export interface Located {
  record: Json;
  /** Where its line starts. */
  offset: number;
}

/** The record with this id. Of several with one uuid, the last counts. */
export function findRecord(file: OpenFile, id: string): Located | undefined {
  for (const line of sift(file, [{ pattern: UUID_FIELD, accepts: ([, uuid]) => recordId(uuid!) === id }])) {
    const found = recordsOf(file.path, line)?.findLast(
      ({ record: { uuid } }) => typeof uuid === 'string' && recordId(uuid) === id,
    );
    if (found) return { record: found.record, offset: line.offset };
  }
  return undefined;
}

const entryOn = (path: string, line: Line, kind: Entry['kind'], callId: string): Entry | undefined =>
  (recordsOf(path, line) ?? [])
    .flatMap(({ record }) => entriesOf(record))
    .find((entry) => entry.kind === kind && entry.id === callId);

/** The nearest call or result with this id before an offset. Gateways reuse ids. */
export function entryBefore(
  file: OpenFile,
  offset: number,
  kind: Entry['kind'],
  callId: string,
): Entry | undefined {
  for (const line of sift({ ...file, bytes: offset }, [`${callId}"`], offset - NEAR_BYTES)) {
    const entry = entryOn(file.path, line, kind, callId);
    if (entry) return entry;
  }
  return undefined;
}

/** The result of the call on the line at this offset. Now and then the client writes it first. */
export function resultOfCall(file: OpenFile, offset: number, callId: string): Entry | undefined {
  for (const line of linesOf(file, offset)) {
    if (!line.bytes.includes(callId)) continue;
    const result = entryOn(file.path, line, 'result', callId);
    if (result) return result;
    if (line.number > 1 && entryOn(file.path, line, 'call', callId)) break;
  }
  return entryBefore(file, offset, 'call', callId) ? undefined : entryBefore(file, offset, 'result', callId);
}
