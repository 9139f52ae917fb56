// The forks among the client's sessions, and which of them nothing would miss.

import { existsSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { objectOf, stringOf, type Json } from '../base/json.ts';
import { linesOf, withFile, type OpenFile } from '../base/lines.ts';
import { sift } from '../base/sieve.ts';
import { idOf, type Found } from '../transcript/locate.ts';
import { recordsOf } from '../transcript/records.ts';
import { savedOutputsFolder } from '../transcript/results.ts';
import { FORK_MARK, sourceNamedBy } from '../transcript/stored.ts';

export interface StoredFork extends Found {
  id: string;
  /** `prune`, `fold` or `unfold`. */
  kind: string;
  title: string;
  source: string | undefined;
  /** Whether anything has been added to it since it was written. */
  resumed: boolean;
}

/** The form of every fork's id, which spares opening three sessions in four. */
const FORK_ID = /^[\da-f]{8}-[\da-f]{4}-4[\da-f]{3}-8[\da-f]{3}-[\da-f]{12}$/;
/** Where a pointer, a log, a later fork's mark or the path of a saved output names a session. */
const REFERENCE =
  /(?:winnow (?:recover|search) |"source"\s*:\s*")([\da-f-]{36})|([\da-f-]{36})[\\/]+tool-results/g;

function* recordsFrom(file: OpenFile, offset: number): Generator<Json> {
  // A damaged line is something too.
  for (const line of linesOf(file, offset))
    yield* recordsOf(file.path, line)?.map(({ record }) => record) ?? [{}];
}

/** The newest record that passes the test, among the lines that hold the text. */
function lastRecord(
  file: OpenFile,
  text: string,
  test: (record: Json) => boolean,
): { record: Json; offset: number } | undefined {
  for (const line of sift(file, [text])) {
    const found = recordsOf(file.path, line)?.findLast(({ record }) => test(record));
    if (found) return { record: found.record, offset: line.offset };
  }
  return undefined;
}

/** Undefined for any other session, the client's own copy of a fork included. */
export function asFork(found: Found): StoredFork | undefined {
  const id = idOf(found.path);
  if (!FORK_ID.test(id)) return undefined;
  return withFile(found.path, (file) => {
    const mark = lastRecord(file, FORK_MARK, ({ type, sessionId }) => type === FORK_MARK && sessionId === id);
    if (!mark) return undefined;
    // The writer ends with the mark and a title.
    const [, title, added] = recordsFrom(file, mark.offset);
    return {
      ...found,
      id,
      kind: stringOf(objectOf(mark.record.winnow)?.kind) ?? 'prune',
      title: stringOf(title?.customTitle) ?? '',
      source: sourceNamedBy(mark.record),
      resumed: added !== undefined || title?.type !== 'custom-title',
    };
  });
}

/** A file may have the source's name and not its messages: the client writes a title to a session that it has deleted. */
export function hasMessagesOf(source: Found, fork: StoredFork): boolean {
  const isReply = ({ type, message }: Json): boolean =>
    type === 'assistant' && objectOf(message)?.id !== undefined;
  const last = withFile(fork.path, (file) => lastRecord(file, '"assistant"', isReply));
  const id = stringOf(objectOf(last?.record.message)?.id);
  if (id === undefined) return false;
  const isSame = (record: Json): boolean => isReply(record) && objectOf(record.message)!.id === id;
  return withFile(source.path, (file) => lastRecord(file, id, isSame) !== undefined);
}

/** The client deletes a session's folder of saved outputs apart from its transcript. */
export function hasSavedOutputsOf(source: Found, fork: StoredFork): boolean {
  const folderOf = ({ path }: Found): string => savedOutputsFolder(dirname(path), idOf(path));
  const names = existsSync(folderOf(fork)) ? readdirSync(folderOf(fork)) : [];
  return names.every((name) => existsSync(join(folderOf(source), name)));
}

function sessionsNamedIn(path: string): Set<string> {
  const named = new Set<string>();
  const accepts = (match: RegExpExecArray): boolean => !named.add(match[1] ?? match[2]!);
  withFile(path, (file) => [...sift(file, [{ pattern: REFERENCE, accepts }])]);
  return named;
}

/** Of the forks that might go, those that a session which stays refers to, each with the id of one such session. */
export function neededAmong(
  candidates: readonly StoredFork[],
  sessions: readonly Found[],
): Map<StoredFork, string> {
  const needed = new Map<StoredFork, string>();
  const paths = new Set(candidates.map(({ path }) => path));
  const staying = sessions.filter(({ path }) => !paths.has(path));
  for (const { path } of staying) {
    if (needed.size === candidates.length) break;
    const named = sessionsNamedIn(path);
    for (const fork of candidates) {
      // A copy of the fork in another project shares its task list and backups.
      if (needed.has(fork) || !(named.has(fork.id) || idOf(path) === fork.id)) continue;
      needed.set(fork, idOf(path));
      staying.push(fork);
    }
  }
  return needed;
}
