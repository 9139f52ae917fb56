// The files that several commands start from.

import { existsSync } from 'node:fs';
import { Failure } from '../base/errors.ts';
import { defaultLedgerPath, projectsFolder } from '../base/paths.ts';
import { findTranscripts, type Found } from '../transcript/locate.ts';

/** The default ledger may be absent; one that the user names may not. */
export function ledgerPath({ ledger }: { ledger: string | undefined }): string {
  if (ledger !== undefined && !existsSync(ledger)) throw new Failure(`--ledger: no such file: ${ledger}`);
  return ledger ?? defaultLedgerPath();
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
