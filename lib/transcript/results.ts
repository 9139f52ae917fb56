// The text of tool results, wherever the client or a fork has written it. The proxy looks here before it makes a
// pointer, and `recover` afterwards.

import { hash } from 'node:crypto';
import { existsSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { isObject, listOf, objectOf, stringOf, type Json } from '../base/json.ts';
import { linesOf, withFile } from '../base/lines.ts';
import { splitContent } from '../engine/content.ts';
import { POINTER_PREFIX, readPointer } from '../engine/pointer.ts';
import { subagentsFolder } from './locate.ts';
import { recordsOf } from './records.ts';
import { storedIn } from './stored.ts';

export interface WrittenResult {
  toolUseId: string;
  text: string;
  sha256: string;
  trimmedSha256: string;
  /** The session that its record names. */
  sessionId: string | undefined;
  /** Where a fork has stored it: the pointers that its record shows for this call. Otherwise empty. */
  pointers: NonNullable<ReturnType<typeof readPointer>>[];
}

/** A `progress` record nests a subagent's record. */
function blocksIn(record: Json): Json[] {
  const holder = record.type === 'progress' ? objectOf(objectOf(record.data)?.message) : record;
  return holder?.type === 'user' ? listOf(objectOf(holder.message)?.content).filter(isObject) : [];
}

function* resultsOf(record: Json): Generator<WrittenResult> {
  const blocks = blocksIn(record);
  if (blocks.length === 0) return;
  for (const holder of [...listOf(storedIn(record)?.results).filter(isObject), ...blocks]) {
    const toolUseId = stringOf(holder.toolUseId ?? holder.tool_use_id);
    const { text } = splitContent(holder.content);
    if (toolUseId === undefined || text.startsWith(POINTER_PREFIX)) continue;
    const standIns = holder.toolUseId ? blocks.filter((block) => block.tool_use_id === toolUseId) : [];
    yield {
      toolUseId,
      text,
      sha256: hash('sha256', text),
      trimmedSha256: hash('sha256', text.trim()),
      sessionId: stringOf(record.sessionId),
      pointers: standIns.flatMap((block) => readPointer(splitContent(block.content).text) ?? []),
    };
  }
}

/** A quick test that spares parsing most lines. A tool may have saved the key with escapes. */
export const mayHoldResult = (line: Buffer): boolean =>
  line.includes('tool_use_id') || line.includes('\\u00');

/** The wanted results on the lines that pass `mayHold`, in the last `tailBytes` of a file. */
export function findResults(
  path: string,
  isWanted: (result: WrittenResult) => boolean,
  { mayHold = mayHoldResult, tailBytes = Infinity } = {},
): WrittenResult[] {
  return withFile(path, (file) => {
    const found: WrittenResult[] = [];
    for (const line of linesOf(file, Math.max(0, file.bytes - tailBytes))) {
      if (!mayHold(line.bytes)) continue;
      for (const { record } of recordsOf(path, line) ?? [])
        for (const result of resultsOf(record)) if (isWanted(result)) found.push(result);
    }
    return found;
  });
}

const transcriptsIn = (folder: string, recursive: boolean, prefix = ''): string[] =>
  (existsSync(folder) ? readdirSync(folder, { recursive, encoding: 'utf8' }) : [])
    .filter((name) => name.startsWith(prefix) && name.endsWith('.jsonl'))
    .map((name) => join(folder, name));

/** The files of a session's subagents and workflows, in its own folder. */
export const subagentFiles = (path: string): string[] => transcriptsIn(subagentsFolder(path), true);

/** Some 2.0 clients wrote subagents beside the sessions. Only their records tell whose they are. */
export const agentFilesBeside = (path: string): string[] => transcriptsIn(dirname(path), false, 'agent-');

/** Where the client saves a session's outputs that are too large to send. */
export const savedOutputsFolder = (projectFolder: string, sessionId: string): string =>
  join(projectFolder, sessionId, 'tool-results');
