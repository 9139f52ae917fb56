import { stringOf } from '../base/json.ts';
import { linesOf, withFile } from '../base/lines.ts';
import { idOf, projectFolders, sessionsIn } from './locate.ts';
import { recordsOf } from './records.ts';
import { Requests } from './requests.ts';

const TAIL_BYTES = 2 ** 21;

function lastResponseIn(path: string): number {
  return withFile(path, (file) => {
    let last = NaN;
    for (const line of linesOf(file, Math.max(0, file.bytes - TAIL_BYTES))) {
      for (const { record } of recordsOf(file.path, line) ?? []) {
        if (record.type !== 'assistant' || record.isSidechain === true) continue;
        last =
          new Requests().note(record, Date.parse(stringOf(record.timestamp) ?? ''), false)?.usage.at ?? last;
      }
    }
    return last;
  });
}

/** When a session last got a response, from the end of the client's transcript. NaN if that does not show. */
export function lastResponseAt(sessionId: string): number {
  const found = sessionsIn(projectFolders(), sessionId).find(({ path }) => idOf(path) === sessionId);
  try {
    return found ? lastResponseIn(found.path) : NaN;
  } catch {
    // An unreadable transcript must not cost a request its pointers.
    return NaN;
  }
}
