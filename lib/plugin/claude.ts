// The client's own plugin commands. Nothing else in winnow changes the client's set-up.

import { spawnSync } from 'node:child_process';
import { codeOf, Failure, messageOf } from '../base/errors.ts';
import { isObject, listOf, stringOf, stringsOf } from '../base/json.ts';
import type { FoldMode } from '../policy/fold-rule.ts';
import { MARKETPLACE, PLUGIN_ID } from './names.ts';

const TIMEOUT_MS = 60_000;

export interface Installed {
  enabled: boolean;
  /** The folder that the client loads it from, if that is still there. */
  folder: string | undefined;
  errors: string[];
}

function claude(...args: string[]): string {
  const { error, status, stdout, stderr } = spawnSync('claude', args, {
    encoding: 'utf8',
    stdio: ['ignore', 'pipe', 'pipe'],
    timeout: TIMEOUT_MS,
  });
  if (codeOf(error) === 'ENOENT')
    throw new Failure('Claude Code was not found: there is no claude on the PATH');
  if (error || status !== 0) {
    const why = error ? messageOf(error) : (stderr || stdout).trim();
    throw new Failure(`claude ${args.slice(0, 3).join(' ')} failed: ${why}`);
  }
  return stdout;
}

const listed = (...args: string[]): Record<string, unknown>[] =>
  listOf(JSON.parse(claude('plugin', ...args, '--json'))).filter(isObject);

export const clientVersion = (): string => /\d+(?:\.\d+)+/.exec(claude('--version'))?.[0] ?? 'unknown';

export function installed(): Installed | undefined {
  const entry = listed('list').find(({ id }) => id === PLUGIN_ID);
  return (
    entry && {
      enabled: entry.enabled === true,
      folder: stringOf(entry.readFromFolder),
      errors: stringsOf(entry.errors),
    }
  );
}

/** The client loads a plugin in place from a marketplace that is a folder, so an upgrade of winnow upgrades it. */
export function install(folder: string, mode: FoldMode | undefined): void {
  claude('plugin', 'marketplace', 'add', folder);
  const settings = [`node=${process.execPath}`, ...(mode ? [`fold=${mode}`] : [])];
  claude('plugin', 'install', PLUGIN_ID, ...settings.flatMap((setting) => ['--config', setting]));
  if (installed()?.enabled === false) claude('plugin', 'enable', PLUGIN_ID, '--scope', 'user');
}

/** Whether there was anything to remove. */
export function uninstall(): boolean {
  const hadPlugin = installed() !== undefined;
  if (hadPlugin) claude('plugin', 'uninstall', PLUGIN_ID);
  const hadMarketplace = listed('marketplace', 'list').some(({ name }) => name === MARKETPLACE);
  if (hadMarketplace) claude('plugin', 'marketplace', 'remove', MARKETPLACE);
  return hadPlugin || hadMarketplace;
}
