import { hash } from 'node:crypto';
import { existsSync, mkdirSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { codeOf, Failure, messageOf } from '../base/errors.ts';
import type { Json } from '../base/json.ts';
import type { OpenFile } from '../base/lines.ts';
import { sessionIdOf } from '../transcript/locate.ts';
import type { Transcript } from '../transcript/read.ts';
import { savedOutputsFolder } from '../transcript/results.ts';
import type { LineChange } from './changes.ts';
import { publish } from './publish.ts';
import { renderFork } from './render.ts';
import { savedOutputsOf, type SavedOutputs } from './saved-outputs.ts';
import { copySavedOutputs, copySidecars } from './sidecars.ts';

export interface Fork {
  id: string;
  path: string;
  /** Whether an earlier run had already written these very bytes. */
  reused: boolean;
}

export interface Contents {
  /** By line of the source. */
  changes: Map<number, LineChange>;
  /** Records that follow the source's. */
  appended: Json[];
}

/** What to make of a source. */
export interface ForkPlan {
  kind: 'prune' | 'fold' | 'unfold';
  /** Says in the fork's title what made it. */
  label: string;
  /** Any JSON that tells this fork from others of the same source. */
  identity: unknown;
  contents(forkId: string, saved: SavedOutputs): Contents;
}

/** A UUID that follows from a JSON value, so that the same cut of the same records gives the same fork. */
export const uuidFrom = (value: unknown): string =>
  hash('sha256', JSON.stringify(value)).replace(/(.{8})(.{4}).(.{3}).(.{3})(.{12}).*/, '$1-$2-4$3-8$4-$5');

/** `out` is a `.jsonl` file or a folder; without it the fork goes beside its source. */
export function writeFork(
  source: OpenFile,
  transcript: Transcript,
  plan: ForkPlan,
  out: string | undefined,
): Fork {
  const file = out?.endsWith('.jsonl') ? resolve(out) : undefined;
  const folder = file ? dirname(file) : resolve(out ?? dirname(source.path));
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    const sourceId = sessionIdOf(transcript);
    const savedOutputs = savedOutputsOf(source, sourceId);
    for (let attempt = 0; ; attempt++) {
      const id = uuidFrom([transcript.fingerprint, plan.label, plan.identity, attempt]);
      const path = file ?? join(folder, `${id}.jsonl`);
      const copies = savedOutputsFolder(folder, id);
      const contents = plan.contents(id, { files: savedOutputs, folder: copies });
      const outcome = publish(
        path,
        (write) => renderFork(source, transcript, { ...plan, ...contents, id }, write),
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
