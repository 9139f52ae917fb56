// Whether the plugin will work here, and whatever would stop it.

import { spawnSync } from 'node:child_process';
import { existsSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf } from '../base/errors.ts';
import { objectOf, stringOf } from '../base/json.ts';
import { clientVersion, installed, type Installed } from './claude.ts';
import { FOLD_MODES, type FoldMode } from '../policy/fold-rule.ts';
import { FOLD_COMMAND } from './names.ts';
import { managedSettings, ownSettings, pluginOption, wasHookHidden, type SettingsFile } from './settings.ts';

export interface PluginStatus {
  installed: boolean;
  /** The folder that the client loads the plugin from. */
  path: string | undefined;
  clientVersion: string | undefined;
  fold: FoldMode;
  /** Each names a cause, what it stops and, where there is one, the cure. */
  problems: string[];
}

/** The oldest client in which the plugin has been seen to work. */
const OLDEST_CLIENT = '2.1.358';
const OLDEST_NODE = '20.20';
const PROGRAMS = ['hooks/mod.js', 'plugin-helper.cjs', 'winnow.cjs'];
const REINSTALL = 'Run: winnow plugin install';

const NOT_LOADED = 'the client does not load the plugin';
const NOT_AT_PROMPTS = 'only /compact folds: nothing does at a prompt or when the context is full';
const VARIABLES = {
  CLAUDE_CODE_SIMPLE: NOT_LOADED,
  CLAUDE_CODE_SAFE_MODE: NOT_LOADED,
  DISABLE_COMPACT: 'nothing folds',
  DISABLE_AUTO_COMPACT: NOT_AT_PROMPTS,
  CLAUDE_CODE_SKIP_PROMPT_HISTORY: 'sessions have no transcript to recover from, and nothing folds',
};
const SETTINGS = [
  { key: 'disableAllHooks', value: true, effect: NOT_LOADED },
  { key: 'autoCompactEnabled', value: false, effect: NOT_AT_PROMPTS },
];

const isOlder = (version: string, than: string): boolean =>
  version.localeCompare(than, 'en', { numeric: true }) < 0;

function installProblems(plugin: Installed | undefined, ourFolder: string): string[] {
  if (!plugin) return [`The plugin is not installed. ${REINSTALL}`];
  const { enabled, folder, errors } = plugin;
  if (errors.length > 0) return [`The client cannot load the plugin (${errors.join('; ')}). ${REINSTALL}`];
  if (!enabled) return [`The plugin is disabled, in your settings or in this project's. ${REINSTALL}`];
  if (folder === undefined) return [];
  const missing = PROGRAMS.find((name) => !existsSync(join(folder, name)));
  if (missing) return [`${join(folder, missing)} is missing. Build or install winnow again.`];
  return realpathSync(folder) === realpathSync(ourFolder)
    ? []
    : [`The client loads the plugin of another copy of winnow, in ${folder}. ${REINSTALL}`];
}

function nodeProblems(chosen: string | undefined): string[] {
  const program = chosen !== undefined && existsSync(chosen) ? chosen : 'node';
  const { status, stdout } = spawnSync(program, ['--version'], { encoding: 'utf8' });
  return status === 0 && !isOlder(stdout.slice(1), OLDEST_NODE)
    ? []
    : [`The plugin needs Node ${OLDEST_NODE} or later, and "${program}" is not that. ${REINSTALL}`];
}

function switchProblems(files: readonly SettingsFile[]): string[] {
  const environments = [
    ...files.map(({ path, values }) => ({ path, values: objectOf(values.env) ?? {} })),
    { path: 'the environment', values: process.env },
  ];
  const variables = Object.entries(VARIABLES).flatMap(([name, effect]) => {
    const place = environments.find(({ values }) => values[name] !== undefined);
    const isOn = place && /^(?:1|true|yes|on)$/i.test(String(place.values[name]).trim());
    return isOn ? [`${name} is set in ${place.path}, so ${effect}.`] : [];
  });
  const settings = SETTINGS.flatMap(({ key, value, effect }) => {
    const place = files.find(({ values }) => values[key] !== undefined);
    return place?.values[key] === value ? [`${key} is ${value} in ${place.path}, so ${effect}.`] : [];
  });
  return [...variables, ...settings];
}

function organisationProblems([managed]: readonly SettingsFile[]): string[] {
  const effect = `so /compact gives the client's summary. In a session, /${FOLD_COMMAND} folds to a fork and switches to it.`;
  if (managed) return [`Managed settings (${managed.path}) keep compactions from plugins, ${effect}`];
  return wasHookHidden()
    ? [`In the last session, your organisation's settings kept compactions from the plugin, ${effect}`]
    : [];
}

export function pluginStatus(ourFolder: string): PluginStatus {
  const managed = managedSettings();
  const files = [...managed, ...ownSettings()];
  const problems: string[] = [];
  let version, plugin;
  try {
    version = clientVersion();
    if (isOlder(version, OLDEST_CLIENT))
      problems.push(`Claude Code is ${version}, and the plugin needs ${OLDEST_CLIENT} or later.`);
    plugin = installed();
    problems.push(...installProblems(plugin, ourFolder));
  } catch (error) {
    problems.push(`${messageOf(error)}.`);
  }
  problems.push(
    ...nodeProblems(stringOf(pluginOption(files, 'node'))),
    ...switchProblems(files),
    ...organisationProblems(managed),
  );
  const fold = FOLD_MODES.find((mode) => mode === pluginOption(files, 'fold')) ?? FOLD_MODES[0];
  return { installed: plugin !== undefined, path: plugin?.folder, clientVersion: version, fold, problems };
}
