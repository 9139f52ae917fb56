// The files in which a session's past is written: its transcript, its subagents', and outputs that the client saved.

import { existsSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Json } from '../base/json.ts';
import { withFile } from '../base/lines.ts';
import { currentProjectFolder, isSafeId } from '../base/paths.ts';
import { sift } from '../base/sieve.ts';
import { entriesOf } from '../transcript/entries.ts';
import { idOf, projectFolders, sessionsIn, UnknownSession } from '../transcript/locate.ts';
import { notATranscript } from '../transcript/read.ts';
import { recordsOf } from '../transcript/records.ts';
import { agentFilesBeside, savedOutputsFolder, subagentFiles } from '../transcript/results.ts';
import { FORK_MARK, sourceNamedBy } from '../transcript/stored.ts';
import { isTreeRecord } from '../transcript/tree.ts';

const SAVED_TEXT = /\.(?:txt|json|md|log)$/;
const WHOLE_ID = /^[\da-f]{8}-[\da-f-]{27}$/i;

export type Locate = (session: string) => string;

export interface Source {
  path: string;
  isOwn: (record: { sessionId?: unknown }) => boolean;
  /** Set for a session that this one was copied from: where their common past ends. */
  bytes?: number;
}

/** The records on the lines that hold any of the texts, newest first. */
const recordsMentioning = (path: string, ...texts: string[]): Json[] =>
  withFile(path, (file) => {
    const records: Json[] = [];
    for (const line of sift(file, texts))
      for (const { record } of recordsOf(path, line) ?? []) records.push(record);
    return records;
  });

/** The sessions that a fork descends from, nearest first. */
export const ancestorsOf = (path: string): string[] =>
  recordsMentioning(path, FORK_MARK).flatMap((record) => sourceNamedBy(record) ?? []);

/** Whether the file is a fork of the session, or holds a log that tells the model to look there. */
export function refersTo(path: string, session: string): boolean {
  const command = `winnow search ${session}`;
  return recordsMentioning(path, FORK_MARK, command).some(
    (record) =>
      sourceNamedBy(record) === session ||
      entriesOf(record).some(({ kind, text }) => kind === 'log' && text.includes(command)),
  );
}

/** A search parses only the lines that match, so it would find nothing in any other file, and not say why. */
function checked(path: string): string {
  return withFile(path, (file) => {
    for (const line of sift(file, ['"uuid"']))
      if (recordsOf(path, line)?.some(({ record }) => isTreeRecord(record))) return path;
    throw notATranscript(file);
  });
}

/** A session's transcript or, once the client has deleted that, the newest one that carries its records on. */
export function transcriptFor(session: string, locate: Locate): string {
  try {
    return checked(locate(session));
  } catch (error) {
    if (!(error instanceof UnknownSession && WHOLE_ID.test(session))) throw error;
    const here = currentProjectFolder();
    for (const folders of [[here], projectFolders().filter((folder) => folder !== here)]) {
      const heir = sessionsIn(folders).find(({ path }) => refersTo(path, session));
      if (heir) return heir.path;
    }
    throw error;
  }
}

/** A fork has no copy of its source's subagents, so the files beside its ancestors count too. */
const family = (path: string, ancestors: readonly string[]): string[] => [
  ...new Set([path, ...ancestors.filter(isSafeId).map((id) => join(dirname(path), `${id}.jsonl`))]),
];

export function subagentSources(path: string, ancestors: readonly string[]): Source[] {
  const sessions = family(path, ancestors);
  const ids = new Set<unknown>(sessions.map(idOf));
  return [
    ...sessions.flatMap(subagentFiles).map((file) => ({ path: file, isOwn: () => true })),
    ...agentFilesBeside(path)
      .filter((file) => file !== path)
      .map((file): Source => ({ path: file, isOwn: ({ sessionId }) => ids.has(sessionId) })),
  ];
}

/** Outputs too large to send, of which the model saw only a preview. */
export const savedOutputs = (path: string, ancestors: readonly string[]): string[] =>
  family(path, ancestors)
    .map((session) => savedOutputsFolder(dirname(session), idOf(session)))
    .filter((folder) => existsSync(folder))
    .flatMap((folder) =>
      readdirSync(folder, { withFileTypes: true })
        .filter((entry) => entry.isFile() && SAVED_TEXT.test(entry.name))
        .map(({ name }) => join(folder, name)),
    );
