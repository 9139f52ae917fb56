// `claude --fork-session` copies a folded session from its last compaction on. The copy has the log, and the records
// that the log stands for stay behind in the session that it was copied from.

import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { stringOf } from '../base/json.ts';
import { linesOf, withFile, type OpenFile } from '../base/lines.ts';
import { sift } from '../base/sieve.ts';
import { sessionNamedIn } from '../engine/pointer.ts';
import { recordId } from '../engine/record-pointer.ts';
import { entriesOf } from '../transcript/entries.ts';
import { idOf, projectFolders, sessionsIn } from '../transcript/locate.ts';
import { recordsOf } from '../transcript/records.ts';
import { holdsLog, isTreeRecord } from '../transcript/tree.ts';

/** What a compaction keeps ahead of its log is a few messages and their notices. */
const MOST_RECORDS_BEFORE_LOG = 500;

export interface CopiedLog {
  /** The session that it names, and its own id. */
  session: string;
  pointer: string;
  /** The uuids of its boundary, and of the record that the boundary followed. */
  boundary: string;
  lastFolded: string | undefined;
}

export interface Origin {
  path: string;
  /** Where the copy's past ends in it. */
  bytes: number;
}

/** The log that a transcript begins with, if it does. */
export function copiedLogIn(file: OpenFile): CopiedLog | undefined {
  let start: Pick<CopiedLog, 'boundary' | 'lastFolded'> | undefined;
  let records = 0;
  for (const line of linesOf(file)) {
    for (const { record } of recordsOf(file.path, line) ?? []) {
      const { uuid, subtype, logicalParentUuid } = record;
      if (!isTreeRecord(record) || typeof uuid !== 'string') continue;
      if (subtype === 'compact_boundary') {
        // A boundary that follows on from a record of this file has its originals here.
        if (records > 1) return undefined;
        start = { boundary: uuid, lastFolded: stringOf(logicalParentUuid) };
      }
      if (!start || ++records > MOST_RECORDS_BEFORE_LOG) return undefined;
      const session = holdsLog(record) && sessionNamedIn(entriesOf(record)[0]!.text);
      if (session) return { ...start, session, pointer: recordId(uuid) };
    }
  }
  return undefined;
}

/** A file that was itself copied at that boundary has no more of the originals than the copy has. */
function originIn(path: string, { boundary, lastFolded }: CopiedLog): Origin | undefined {
  return withFile(path, (file) => {
    for (const line of sift(file, [boundary, lastFolded ?? boundary])) {
      const uuids = (recordsOf(path, line) ?? []).map(({ record }) => record.uuid);
      if (!uuids.includes(boundary) && !(lastFolded && uuids.includes(lastFolded))) continue;
      if (copiedLogIn(file)?.boundary === boundary) return undefined;
      return { path, bytes: Math.min(file.bytes, line.offset + line.bytes.length + 1) };
    }
    return undefined;
  });
}

/** The session that the log names or, once that is deleted, another of the project that has the same records. */
export function originOf(path: string, log: CopiedLog): Origin | undefined {
  function* candidates(): Generator<string> {
    const named = (folder: string): string => join(folder, `${log.session}.jsonl`);
    yield named(dirname(path));
    yield* projectFolders().map(named);
    yield* sessionsIn([dirname(path)]).map((found) => found.path);
  }
  for (const other of candidates()) {
    try {
      const origin = other !== path && existsSync(other) && originIn(other, log);
      if (origin) return origin;
    } catch {
      // Another session's trouble is not this one's.
    }
  }
  return undefined;
}

export interface Lineage {
  /** The transcripts that hold a session's past, its own first. */
  transcripts: { path: string; bytes?: number }[];
  /** Set where the last of them begins with a log whose originals are gone. */
  lost?: CopiedLog;
}

export function lineageOf(path: string): Lineage {
  const transcripts: Lineage['transcripts'] = [{ path }];
  for (let last = path; ;) {
    const log = withFile(last, copiedLogIn);
    if (!log) return { transcripts };
    const origin = originOf(last, log);
    if (!origin || transcripts.some((known) => idOf(known.path) === idOf(origin.path)))
      return { transcripts, lost: log };
    transcripts.push(origin);
    last = origin.path;
  }
}

export const lossOf = ({ session }: CopiedLog): string =>
  `this session was copied from ${session} after a fold, and that transcript, which held the originals, is gone`;
