import { homedir } from 'node:os';
import { join, resolve } from 'node:path';

export const configFolder = (): string =>
  resolve(process.env.CLAUDE_CONFIG_DIR || join(homedir(), '.claude'));

export const projectsFolder = (): string => join(configFolder(), 'projects');

const MAX_SLUG_LENGTH = 200;

export const dashed = (text: string): string => text.replace(/[^a-zA-Z0-9]/g, '-');

/** The client's folder name for a working directory. A long one is cut short, and told apart by a hash of the path. */
export function slugOf(cwd: string): string {
  const slug = dashed(cwd);
  if (slug.length <= MAX_SLUG_LENGTH) return slug;
  const hash = cwd.split('').reduce((sum, unit) => (31 * sum + unit.charCodeAt(0)) | 0, 0);
  return `${slug.slice(0, MAX_SLUG_LENGTH)}-${Math.abs(hash).toString(36)}`;
}

/** Whether a project folder's name may lack a part of the project's path: it was cut short, or chosen by the user. */
export const hidesPath = (folderName: string): boolean =>
  folderName.length > MAX_SLUG_LENGTH || !/^(?:[a-z]-)?-/i.test(folderName);

/** The client takes a chosen name only if it is plain, and only beside a chosen config folder. */
export function currentProjectFolder(): string {
  const { CLAUDE_CONFIG_DIR, CLAUDE_CODE_PROJECT_DIR_NAME: chosen = '' } = process.env;
  const name = CLAUDE_CONFIG_DIR && /^[\w-]{1,64}$/.test(chosen) ? chosen : slugOf(process.cwd());
  return join(projectsFolder(), name);
}

export const defaultLedgerPath = (): string => join(homedir(), '.winnow', 'filter.jsonl');

export const cacheFolder = (): string => join(homedir(), '.winnow', 'cache');

export const offSwitchPath = (): string => join(homedir(), '.winnow', 'filter-off');

/** Whether an id from a transcript or a header may stand in a path or a command. */
export const isSafeId = (id: string): boolean => /^\w[\w-]{0,127}$/.test(id);
