// A pointer back to its text: from a fork's own store, or from the client's transcript of a filtered session.

import { hash } from 'node:crypto';
import { Failure } from '../base/errors.ts';
import { isObject, listOf, objectOf, stringOf, type Json } from '../base/json.ts';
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

function textIn(record: Json, pointer: string): string | undefined {
  if (record.type !== 'user') return undefined;
  const stored = listOf(storedIn(record)?.results).filter(isObject);
  const live = listOf(objectOf(record.message)?.content).filter(isObject);
  for (const holder of [...stored, ...live]) {
    const id = stringOf(holder.toolUseId ?? holder.tool_use_id);
    if (id === undefined) continue;
    const { text } = splitContent(holder.content);
    // The sha256 prefix that a pointer shows is accepted too, for what a fork has stored.
    const byHash =
      stored.includes(holder) && HASH_PREFIX.test(pointer) && hash('sha256', text).startsWith(pointer);
    if ((byHash || id === pointer || pointerId(id) === pointer) && !text.startsWith(POINTER_PREFIX))
      return text;
  }
  return undefined;
}

function search(path: string, pointer: string): string | undefined {
  return withFile(path, (file) => {
    for (const line of linesOf(file)) {
      // A line without either key holds no result. A backslash-u could spell one of them.
      if (!line.bytes.includes('tool_use_id') && !line.bytes.includes('\\u00')) continue;
      for (const { record } of recordsOf(path, line) ?? []) {
        const text = textIn(record, pointer);
        if (text !== undefined) return text;
      }
    }
    return undefined;
  });
}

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
