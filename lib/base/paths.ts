import { homedir } from 'node:os';
import { join, resolve } from 'node:path';

export const configFolder = (): string =>
  resolve(process.env.CLAUDE_CONFIG_DIR || join(homedir(), '.claude'));

export const projectsFolder = (): string => join(configFolder(), 'projects');

/** The client's folder name for a working directory. */
export const slugOf = (cwd: string): string => cwd.replace(/[^a-zA-Z0-9]/g, '-');

export const currentProjectFolder = (): string => join(projectsFolder(), slugOf(process.cwd()));

export const defaultLedgerPath = (): string => join(homedir(), '.winnow', 'filter.jsonl');

export const offSwitchPath = (): string => join(homedir(), '.winnow', 'filter-off');

/** Whether an id from a transcript or a header may stand in a path or a command. */
export const isSafeId = (id: string): boolean => /^\w[\w-]{0,127}$/.test(id);
