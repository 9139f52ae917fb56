// A pointer back to its text: from a fork's own store, or from the client's transcript of a filtered session.

import { hash } from 'node:crypto';
import { Failure } from '../base/errors.ts';
import { isObject, listOf, objectOf, stringOf } from '../base/json.ts';
import { linesOf, withFile } from '../base/lines.ts';
import { splitContent } from '../engine/content.ts';
import { POINTER_PREFIX, pointerId } from '../engine/pointer.ts';
import {
  findTranscripts,
  locateSession,
  projectFolders,
  sessionsIn,
  UnknownSession,
} from '../transcript/locate.ts';
import { recordsOf } from '../transcript/records.ts';
import { storedIn } from '../transcript/stored.ts';

const HASH_PREFIX = /^[\da-f]{8,64}$/;

/** The first of these results that the pointer names. `byHash` accepts the sha256 prefix that it shows, too. */
function textAmong(holders: unknown, pointer: string, byHash: boolean): string | undefined {
  for (const holder of listOf(holders).filter(isObject)) {
    const id = stringOf(holder.toolUseId ?? holder.tool_use_id);
    if (id === undefined) continue;
    const { text } = splitContent(holder.content);
    const named =
      id === pointer || pointerId(id) === pointer || (byHash && hash('sha256', text).startsWith(pointer));
    if (named && !text.startsWith(POINTER_PREFIX)) return text;
  }
  return undefined;
}

/** What a fork has stored comes first: the same call may have another result, on an abandoned branch. */
function searchLines(path: string, pointer: string, mayHold: (line: Buffer) => boolean): string | undefined {
  return withFile(path, (file) => {
    let live: string | undefined;
    for (const line of linesOf(file)) {
      if (!mayHold(line.bytes)) continue;
      for (const { record } of recordsOf(path, line) ?? []) {
        if (record.type !== 'user') continue;
        const stored = textAmong(storedIn(record)?.results, pointer, HASH_PREFIX.test(pointer));
        if (stored !== undefined) return stored;
        live ??= textAmong(objectOf(record.message)?.content, pointer, false);
      }
    }
    return live;
  });
}

/** A fork's line shows the pointer, which is quick to find. A filtered session's shows only that it has a result. */
const search = (path: string, pointer: string): string | undefined =>
  searchLines(path, pointer, (line) => line.includes(`${pointer}]`)) ??
  searchLines(path, pointer, (line) => line.includes('tool_use_id') || line.includes('\\u00'));

/** A later fork carries its older pointers, so it still answers for a session that the client has deleted. */
function searchEverywhere(pointer: string): string | undefined {
  for (const { path } of sessionsIn(projectFolders())) {
    try {
      const text = search(path, pointer);
      if (text !== undefined) return text;
    } catch {
      // Some other session's trouble is not this recovery's.
    }
  }
  return undefined;
}

export function recover(session: string, pointer: string): string {
  let path: string;
  try {
    path = locateSession(session);
  } catch (error) {
    const text = error instanceof UnknownSession ? searchEverywhere(pointer) : undefined;
    if (text === undefined) throw error;
    return text;
  }
  for (const file of findTranscripts([path]).files) {
    const text = search(file.path, pointer);
    if (text !== undefined) return text;
  }
  const text = session === 'latest' ? searchEverywhere(pointer) : undefined;
  if (text === undefined) throw new Failure(`no pointer "${pointer}" in ${path}`);
  return text;
}
