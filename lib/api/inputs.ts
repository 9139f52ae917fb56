// What the use cases start from: sessions, folders of transcripts, the ledger and prices.

import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { Failure } from '../base/errors.ts';
import { defaultLedgerPath, projectsFolder } from '../base/paths.ts';
import { findTranscripts, idOf, locateSession, type Found } from '../transcript/locate.ts';
import type { PriceOptions } from './prices.ts';

export interface CommonOptions extends PriceOptions {
  /** The filter's ledger. The default is `~/.winnow/filter.jsonl`. */
  ledger?: string;
  /** Called with each thing that the command would say on stderr. */
  onWarning?: (message: string) => void;
}

const MAX_WARNINGS = 50;

export function warnAll({ onWarning }: CommonOptions, messages: readonly string[]): void {
  for (const message of messages.slice(0, MAX_WARNINGS)) onWarning?.(message);
  if (messages.length > MAX_WARNINGS) onWarning?.(`and ${messages.length - MAX_WARNINGS} more warnings`);
}

/** The default ledger may be absent; one that the user names may not. */
export function ledgerPath({ ledger }: CommonOptions): string {
  if (ledger !== undefined && !existsSync(ledger)) throw new Failure(`--ledger: no such file: ${ledger}`);
  return ledger ?? defaultLedgerPath();
}

/** The path of a session. Unless the user spelled it out, this says which one was chosen. */
export function chosenSession(session: string, { onWarning }: CommonOptions): string {
  const path = locateSession(session);
  if (path !== resolve(session) && idOf(path) !== session)
    onWarning?.(`"${session}" is session ${idOf(path)}`);
  return path;
}

export function transcriptsIn(paths: readonly string[]): { files: Found[]; problems: string[] } {
  const roots = paths.length > 0 ? paths : [projectsFolder()];
  const found = findTranscripts(roots);
  if (found.files.length > 0) return found;
  const missing = roots.find((root) => !existsSync(root));
  throw new Failure(
    missing
      ? `no such file or folder: ${missing}`
      : (found.problems[0] ?? `no transcripts (*.jsonl) in ${roots.join(', ')}`),
  );
}
