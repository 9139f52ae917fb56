// Reads those of the client's settings that bear on the plugin.

import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { objectOf, type Json } from '../base/json.ts';
import { configFolder } from '../base/paths.ts';
import { HIDDEN_KEY, PLUGIN, PLUGIN_ID } from './names.ts';

export interface SettingsFile {
  path: string;
  values: Json;
}

const MANAGED_FOLDERS: Partial<Record<NodeJS.Platform, string>> = {
  darwin: '/Library/Application Support/ClaudeCode',
  win32: 'C:\\Program Files\\ClaudeCode',
};

function read(path: string): SettingsFile | [] {
  try {
    return { path, values: objectOf(JSON.parse(readFileSync(path, 'utf8').trim())) ?? {} };
  } catch {
    // The client passes over a file that is missing or damaged too.
    return [];
  }
}

const filesIn = (folder: string): string[] =>
  existsSync(folder) ? readdirSync(folder).map((name) => join(folder, name)) : [];

/** The user's own and this project's, the strongest first. */
export const ownSettings = (): SettingsFile[] =>
  [
    join(process.cwd(), '.claude', 'settings.local.json'),
    join(process.cwd(), '.claude', 'settings.json'),
    join(configFolder(), 'settings.json'),
    join(process.env.CLAUDE_CONFIG_DIR || homedir(), '.claude.json'),
  ].flatMap(read);

export function managedSettings(): SettingsFile[] {
  const folder = MANAGED_FOLDERS[process.platform] ?? '/etc/claude-code';
  return [
    join(folder, 'managed-settings.json'),
    ...filesIn(join(folder, 'managed-settings.d')),
    join(configFolder(), 'remote-settings.json'),
  ]
    .flatMap(read)
    .filter(({ values }) => Object.keys(values).length > 0);
}

export const pluginOption = (files: readonly SettingsFile[], name: string): unknown =>
  files
    .map(({ values }) => objectOf(objectOf(objectOf(values.pluginConfigs)?.[PLUGIN_ID])?.options)?.[name])
    .find((value) => value !== undefined);

/** Whether the mod found its hook hidden when it last ran. That also shows what no file does, such as a login. */
export const wasHookHidden = (): boolean =>
  filesIn(join(configFolder(), 'plugins', 'store'))
    .filter((path) => new RegExp(`[\\\\/]${PLUGIN}_[^\\\\/]*$`).test(path))
    .flatMap(read)
    .some(({ values }) => values[HIDDEN_KEY] !== undefined);
