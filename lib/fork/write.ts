import { hash } from 'node:crypto';
import { existsSync, mkdirSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { codeOf, Failure, messageOf } from '../base/errors.ts';
import type { OpenFile } from '../base/lines.ts';
import type { EditedContext } from '../context/edited.ts';
import { sessionIdOf } from '../transcript/locate.ts';
import { changesFor } from './changes.ts';
import { publish } from './publish.ts';
import { renderFork } from './render.ts';
import { redirectSavedOutputs, savedOutputsFolder, savedOutputsOf } from './saved-outputs.ts';
import type { Resumable } from './session.ts';
import { copySavedOutputs, copySidecars } from './sidecars.ts';

export interface Fork {
  id: string;
  path: string;
  /** Whether an earlier prune had already written these very bytes. */
  reused: boolean;
}

/** A UUID that follows from the source's records and the cut, so that the same prune gives the same fork. */
function forkId({ transcript, filtered }: Resumable, context: EditedContext, attempt: number): string {
  const cuts = context.cuts.map(({ result, rule }) => `${result.call.id} ${rule} ${result.output.sha256}`);
  const hex = hash('sha256', JSON.stringify([transcript.fingerprint, cuts, filtered.pointers.size, attempt]));
  return hex.replace(/(.{8})(.{4}).(.{3}).(.{3})(.{12}).*/, '$1-$2-4$3-8$4-$5');
}

/** `out` is a `.jsonl` file or a folder; without it the fork goes beside its source. */
export function writeFork(
  source: OpenFile,
  session: Resumable,
  context: EditedContext,
  out: string | undefined,
): Fork {
  const file = out?.endsWith('.jsonl') ? resolve(out) : undefined;
  const folder = file ? dirname(file) : resolve(out ?? dirname(source.path));
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    const sourceId = sessionIdOf(session.transcript);
    const savedOutputs = savedOutputsOf(source, sourceId);
    for (let attempt = 0; ; attempt++) {
      const id = forkId(session, context, attempt);
      const path = file ?? join(folder, `${id}.jsonl`);
      const copies = savedOutputsFolder(folder, id);
      const changes = changesFor(session, context, id);
      redirectSavedOutputs(changes, session, context, savedOutputs, copies);
      const outcome = publish(
        path,
        (write) => renderFork(source, session.transcript, changes, id, write),
        () => {
          if (existsSync(path)) return;
          copySidecars(sourceId, id);
          copySavedOutputs(savedOutputs, copies);
        },
      );
      if (outcome !== 'different') return { id, path, reused: outcome === 'same' };
      if (file) throw new Failure(`${file} exists, and winnow never overwrites a file; choose another --out`);
      // The user has resumed that fork since: it is theirs now.
    }
  } catch (error) {
    if (codeOf(error) === undefined) throw error;
    throw new Failure(`no fork was written in ${folder} (${messageOf(error)}); --out names another folder`);
  }
}
