// A project is one of the client's folders of transcripts. This gives each a name that no other has.

import { basename, dirname } from 'node:path';
import { ensure } from '../base/lists.ts';
import type { FileRows } from './rows.ts';

function commonest(texts: readonly string[]): string | undefined {
  const counts = new Map<string, number>();
  for (const text of texts) counts.set(text, (counts.get(text) ?? 0) + 1);
  return [...counts].sort(([, a], [, b]) => b - a)[0]?.[0];
}

/** By folder. The name is that of the usual working directory, or its whole path if two projects would share it. */
export function projectNames(files: readonly Pick<FileRows, 'session' | 'cwd'>[]): Map<string, string> {
  const cwds = new Map<string, string[]>();
  for (const { session, cwd } of files) ensure(cwds, dirname(session), () => []).push(...(cwd ? [cwd] : []));
  const candidates = [...cwds].map(([folder, all]) => {
    const cwd = commonest(all) ?? basename(folder);
    return { folder, choices: [cwd.split(/[\\/]/).at(-1)!, cwd] };
  });
  const owners = new Map<string, Set<string>>();
  for (const { folder, choices } of candidates)
    for (const name of choices) ensure(owners, name, () => new Set()).add(folder);
  return new Map(
    candidates.map(({ folder, choices }) => [
      folder,
      choices.find((name) => owners.get(name)!.size === 1) ?? folder,
    ]),
  );
}
