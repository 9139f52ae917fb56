// The client saves a large output in its session's `tool-results` folder, and shows the model the path. It deletes
// that folder with the session, so a fork needs copies, and the model needs to know where they are.

import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { OpenFile } from '../base/lines.ts';
import { sift } from '../base/sieve.ts';
import { hasThinking } from '../engine/conversation.ts';
import { POINTER_PREFIX } from '../engine/pointer.ts';
import { idOf } from '../transcript/locate.ts';
import { findResults } from '../transcript/results.ts';
import { changeAt, type Alterations, type LineChange } from './changes.ts';
import type { Resumable } from './session.ts';

const FOLDER = 'tool-results';
const FOLDER_SIEVE = '-result';
/** In a line of JSON: the session, and the file's name. It looks back for the session, so as not to try every word. */
const MENTION = /tool-results(?<=([\w-]{1,128})[\\/]+tool-results)(?:\\?\/|\\\\)(\w(?:[\w.-]*\w)?)/g;
/** In a result: the words, then the path up to the file's name. */
const NOTICE = /(saved to:? )[^\n]*?[\\/]tool-results[\\/](\w(?:[\w.-]*\w)?)/g;

export interface SavedOutputs {
  /** The source's, by name. */
  files: ReadonlyMap<string, string>;
  /** Where the fork's copies go. */
  folder: string;
}

const mentionsFolder = (line: Buffer): boolean => line.includes(FOLDER);

/** By name, the saved outputs that a transcript mentions. Only its own project is searched, whatever path it gives. */
export function savedOutputsOf(source: OpenFile, sessionId: string): Map<string, string> {
  const files = new Map<string, string>();
  for (const { raw } of sift(source, [FOLDER_SIEVE])) {
    for (const [, named, name] of raw.matchAll(MENTION)) {
      if (files.has(name!)) continue;
      const path = [idOf(source.path), sessionId, named!]
        .map((session) => join(dirname(source.path), session, FOLDER, name!))
        .find(existsSync);
      if (path) files.set(name!, path);
    }
  }
  return files;
}

/**
 * Adds the changes that lead the model to the copies in `folder`. A path that kept thinking is signed over cannot
 * change, so then a note follows the first new pointer.
 */
export function redirectSavedOutputs(
  changes: Map<number, LineChange>,
  { measured, transcript }: Resumable,
  context: Alterations,
  { files, folder }: SavedOutputs,
): void {
  if (files.size === 0) return;
  const rewrite = (text: string): string =>
    text.replace(NOTICE, (notice, words: string, name: string) =>
      files.has(name) ? words + join(folder, name) : notice,
    );
  const notices = findResults(transcript.path, ({ text }) => rewrite(text) !== text, {
    mayHold: mentionsFolder,
  });
  const hashes = new Set(notices.map(({ sha256 }) => sha256));
  const { turns, results } = measured.conversation;
  const lastSigned = turns.findLastIndex(
    (turn, index) =>
      hasThinking(turn) &&
      !context.thinkingDropped.has(index) &&
      (measured.terms[index]!.bindsThinking || measured.terms.at(-1)!.bindsThinking),
  );

  let needsNote = false;
  for (const { output, turn } of results) {
    const { origin, callId, sha256, form } = output;
    if (!hashes.has(sha256) || changes.get(origin)?.results.has(callId)) continue;
    if (turn <= lastSigned || form === 'mixed') {
      needsNote = true;
      continue;
    }
    for (const line of [origin, ...(transcript.earlierCopies.get(origin) ?? [])])
      changeAt(changes, line).results.set(callId, { sha256, rewrite });
  }

  const host = results.find((result) => result.turn > lastSigned && context.isCut(result))?.output;
  const change = needsNote && host && changes.get(host.origin)?.results.get(host.callId);
  if (!change) return;
  const pointer = change.rewrite;
  change.rewrite = (text) =>
    `${pointer(text)}\n${POINTER_PREFIX} if a file in ${FOLDER} is gone, read the copy of that name in ${folder}]`;
}
