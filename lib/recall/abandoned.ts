// The turns that a compaction passed over, since they had just been taken back or were another client's.

import { stringOf, type Json } from '../base/json.ts';
import { linesOf, type OpenFile } from '../base/lines.ts';
import { recordId } from '../engine/record-pointer.ts';
import { recordsOf } from '../transcript/records.ts';
import { storedIn } from '../transcript/stored.ts';
import { boundaryOf, isPrompt } from '../transcript/tree.ts';
import { findRecord, type Located } from './lookup.ts';

/** The client's summary of only a part hangs on the end of that part, and the turns after it did happen. */
function lastRecordBefore(boundary: Json): string | undefined {
  const { tail, summarised } = boundaryOf(boundary);
  const isOfAll = storedIn(boundary)?.fold || (tail === undefined && summarised === undefined);
  return isOfAll ? stringOf(boundary.logicalParentUuid) : undefined;
}

/** The uuids of their records. Only the stretch between the boundary and the record that it hangs on is read. */
export function abandonedAt(file: OpenFile, boundary: Located): Set<unknown> {
  const abandoned = new Set<unknown>();
  const before = { ...file, bytes: boundary.offset };
  const last = lastRecordBefore(boundary.record);
  const start = last && findRecord(before, recordId(last));
  if (!start) return abandoned;
  // The client's notes, such as how long a turn took, can stand between that record and the next prompt.
  const ends = new Set<unknown>([last]);
  for (const line of linesOf(before, start.offset)) {
    for (const { record } of recordsOf(file.path, line) ?? []) {
      const { uuid, parentUuid, type } = record;
      if (uuid === undefined) continue;
      if (abandoned.has(parentUuid) || (ends.has(parentUuid) && isPrompt(record))) abandoned.add(uuid);
      else if (ends.has(parentUuid) && type === 'system') ends.add(uuid);
    }
  }
  return abandoned;
}
