// The client writes its transcript in batches, a moment after the fact.

import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { Failure } from '../../base/errors.ts';
import { linesOf, withFile } from '../../base/lines.ts';
import { subagentFiles } from '../../transcript/results.ts';

const POLL_MS = 5;
const PATIENCE_MS = 2000;
const NEWEST_BYTES = 2 ** 24;

function pathOf(sessionPath: string, agentId: string | undefined): string | undefined {
  if (agentId === undefined) return existsSync(sessionPath) ? sessionPath : undefined;
  return subagentFiles(sessionPath).find((path) => basename(path) === `agent-${agentId}.jsonl`);
}

/** A thread's transcript, once it holds this record or has had the time to. */
export async function onceWritten(
  sessionPath: string,
  agentId: string | undefined,
  uuid: string,
): Promise<string> {
  let searchedBytes = 0;
  const holdsIt = (path: string): boolean =>
    withFile(path, (file) => {
      if (file.bytes === searchedBytes) return false;
      searchedBytes = file.bytes;
      for (const line of linesOf(file, Math.max(0, file.bytes - NEWEST_BYTES)))
        if (line.ended && line.bytes.includes(uuid)) return true;
      return false;
    });
  for (const deadline = Date.now() + PATIENCE_MS; ; await pause(POLL_MS)) {
    const path = pathOf(sessionPath, agentId);
    const isLate = Date.now() > deadline;
    if (path !== undefined && (isLate || holdsIt(path))) return path;
    if (isLate) throw new Failure('there is no transcript to recover from');
  }
}
