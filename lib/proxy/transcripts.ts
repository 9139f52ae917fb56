// A pointer leads to the client's transcript, so a result may go only once it has been found there.

import { statSync } from 'node:fs';
import { LRUCache } from 'lru-cache';
import { sumOf } from '../base/lists.ts';
import type { Result } from '../engine/conversation.ts';
import { pointerId } from '../engine/pointer.ts';
import { conversationKey, type Identity } from '../ledger/entry.ts';
import { idOf, projectFolders, sessionsIn } from '../transcript/locate.ts';
import { findResults, agentFilesBeside, subagentFiles } from '../transcript/results.ts';

/** What has just arrived is near the end of its file. */
const TAIL_BYTES = 2 ** 18;
/** The client writes in batches, so a very quick reply can overtake its transcript. */
const LAG = { tries: 5, pauseMs: 50 };

const sleep = (ms: number): unknown => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);
const keyOf = ({ call, output }: Result): string => pointerId(call.id, output.trimmedSha256);
const bytesIn = (files: string[]): number =>
  sumOf(files, (file) => statSync(file, { throwIfNoEntry: false })?.size ?? 0);

function withoutThoseIn(files: string[], results: readonly Result[], tailBytes: number): readonly Result[] {
  let missing = results;
  for (const file of files) {
    if (missing.length === 0) break;
    const ids = missing.map(({ call }) => JSON.stringify(call.id));
    const mayHold = (line: Buffer): boolean => ids.some((id) => line.includes(id)) || line.includes('\\u00');
    const found = findResults(file, () => true, { mayHold, tailBytes });
    const keys = new Set(found.map(({ toolUseId, trimmedSha256 }) => pointerId(toolUseId, trimmedSha256)));
    missing = missing.filter((result) => !keys.has(keyOf(result)));
  }
  return missing;
}

export class Transcripts {
  /** Each session's main file, and any copy of it in another project. */
  private readonly paths = new LRUCache<string, string[]>({ max: 1000 });
  /** Results that were looked for in vain. Looking again would cost a pass over the file on every request. */
  private readonly absent = new LRUCache<string, true>({ max: 10_000 });
  /** By conversation, the size of its files when they last lacked a result. */
  private readonly stalledAt = new LRUCache<string, number>({ max: 1000 });

  /** Whether the conversation has a transcript, and one that is still being written. */
  isKept(identity: Identity): boolean {
    const bytes = bytesIn(this.filesOf(identity));
    return bytes > 0 && bytes !== this.stalledAt.get(conversationKey(identity));
  }

  /** Those of these results that `winnow recover` would not find. */
  lacking(identity: Identity, results: readonly Result[]): readonly Result[] {
    const absentKey = (result: Result): string => conversationKey(identity) + keyOf(result);
    const known = results.filter((result) => this.absent.has(absentKey(result)));
    if (known.length > 0) return known;
    let missing = results;
    try {
      for (let tries = 0; missing.length > 0 && tries <= LAG.tries; tries++) {
        if (tries > 0) sleep(LAG.pauseMs);
        const files = this.filesOf(identity);
        missing = withoutThoseIn(files, missing, TAIL_BYTES);
        if (tries === 0 || tries === LAG.tries) missing = withoutThoseIn(files, missing, Infinity);
      }
    } catch {
      // What we cannot read, `recover` cannot either.
    }
    for (const result of missing) this.absent.set(absentKey(result), true);
    if (missing.length > 0) this.stalledAt.set(conversationKey(identity), bytesIn(this.filesOf(identity)));
    return missing;
  }

  /** A subagent's own file comes first, where its name shows it. */
  private filesOf({ session, agent }: Identity): string[] {
    let paths = this.paths.get(session) ?? [];
    if (paths.length === 0 || paths.some((path) => bytesIn([path]) === 0)) {
      paths = sessionsIn(projectFolders(), session).flatMap(({ path }) =>
        idOf(path) === session ? path : [],
      );
      this.paths.set(session, paths);
    }
    if (agent === undefined) return paths;
    const agents = paths.flatMap((path) => [...subagentFiles(path), ...agentFilesBeside(path)]);
    const own = agents.filter((file) => idOf(file).endsWith(agent));
    return [...(own.length > 0 ? own : agents), ...paths];
  }
}
