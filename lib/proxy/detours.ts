// The ways in which the client can end up not using the filter that was started for it.

import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { objectOf, type Json } from '../base/json.ts';
import { configFolder } from '../base/paths.ts';

const PROVIDERS = {
  CLAUDE_CODE_USE_BEDROCK: 'Bedrock',
  CLAUDE_CODE_USE_VERTEX: 'Vertex',
  CLAUDE_CODE_USE_FOUNDRY: 'Foundry',
};

function variablesIn(settingsFile: string): Json {
  try {
    return objectOf(objectOf(JSON.parse(readFileSync(settingsFile, 'utf8').trim()))?.env) ?? {};
  } catch {
    // A file that is missing or broken sets nothing for the client either.
    return {};
  }
}

/** What will send the client past the filter, as a clause. It never quotes a URL, which may hold a password. */
export function findDetour(env: NodeJS.ProcessEnv, filterUrl: string): string | undefined {
  const files = [
    resolve('.claude/settings.local.json'),
    resolve('.claude/settings.json'),
    join(configFolder(), 'settings.json'),
  ];
  // In the order in which they win over each other.
  const sources = [
    ...files.map((file) => ({ place: file, variables: variablesIn(file) })),
    { place: 'the environment', variables: { ...env, ANTHROPIC_BASE_URL: filterUrl } as Json },
  ];
  const settingOf = (name: string): { place?: string; value: string } => {
    const source = sources.find(({ variables }) => name in variables);
    return { place: source?.place, value: String(source?.variables[name]) };
  };
  for (const [name, provider] of Object.entries(PROVIDERS)) {
    const { place, value } = settingOf(name);
    if (/^(?:1|true|yes|on)$/i.test(value))
      return `${place} sets ${name}, which sends the client straight to ${provider}`;
  }
  const { place, value } = settingOf('ANTHROPIC_BASE_URL');
  if (value.replace('//localhost:', '//127.0.0.1:').replace(/\/$/, '') === filterUrl) return undefined;
  return `${place} sets ANTHROPIC_BASE_URL, which wins over the filter's. Remove it there, and give that address as --upstream`;
}

const CLIENT = /(?:^|[\\/])claude(?:-code)?(?:@[\w.-]+|\.exe|\.cmd)?$/i;
const DETACHING_OPTION = /^--(?:bg|background|tmux)(?:=|$)/;
const DETACHING_COMMANDS = ['agents', 'respawn'];

/** The word in a command that makes the client leave a session running after it has returned. */
export function detachingWord(command: readonly string[]): string | undefined {
  const client = command.findIndex((word) => CLIENT.test(word));
  if (client < 0) return undefined;
  const words = command.slice(client + 1);
  if (DETACHING_COMMANDS.includes(words[0] ?? '')) return words[0];
  const options = words.includes('--') ? words.slice(0, words.indexOf('--')) : words;
  return options.find((word) => DETACHING_OPTION.test(word));
}
