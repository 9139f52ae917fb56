// Whether a client has a session open now.

import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { codeOf } from '../base/errors.ts';
import { countOf, objectOf, stringOf, type Json } from '../base/json.ts';
import { configFolder } from '../base/paths.ts';

export function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) === 'EPERM';
  }
}

/** Process ids are reused. On Linux the client records its start time, which tells it from a newcomer. */
function isSameProcess(pid: number, started: string | undefined): boolean {
  const stat = `/proc/${pid}/stat`;
  if (!existsSync(stat)) return true;
  const fields = readFileSync(stat, 'utf8').split(') ').at(-1)!.split(' ');
  return fields[0] !== 'Z' && (started === undefined || !/^\d+$/.test(started) || fields[19] === started);
}

function recordAt(path: string): Json | undefined {
  try {
    return objectOf(JSON.parse(readFileSync(path, 'utf8')));
  } catch {
    // Half written, or removed as its client left.
    return undefined;
  }
}

/** The process id of the client that is running the session, if one is. */
export function runningPid(sessionId: string): number | undefined {
  const folder = join(configFolder(), 'sessions');
  for (const name of existsSync(folder) ? readdirSync(folder) : []) {
    const record = name.endsWith('.json') ? recordAt(join(folder, name)) : undefined;
    const pid = countOf(record?.pid);
    if (
      record?.sessionId === sessionId &&
      pid &&
      isAlive(pid) &&
      isSameProcess(pid, stringOf(record.procStart))
    )
      return pid;
  }
  return undefined;
}
