// A few words on an entry, for lists of them.

import { stringsIn } from '../base/json.ts';
import type { Entry } from '../transcript/entries.ts';

const TARGET_KEYS = ['file_path', 'notebook_path', 'command', 'pattern', 'url', 'query', 'description'];

/** The start of a text, on one line. */
export function startOf(text: string, length: number): string {
  const characters = [
    ...text
      .trimStart()
      .slice(0, 4 * length)
      .replace(/\s+/g, ' ')
      .trimEnd(),
  ];
  return characters.length > length ? `${characters.slice(0, length - 1).join('')}…` : characters.join('');
}

/** The tool, and what it was aimed at. */
export function callInBrief({ tool, input }: NonNullable<Entry['call']>, length: number): string {
  const [target = ''] = stringsIn([TARGET_KEYS.map((key) => input[key]), input]);
  return startOf(`${tool} ${target}`, length);
}
