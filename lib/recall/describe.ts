// A few words on an entry, for lists of them.

import { targetOf } from '../transcript/call-target.ts';
import type { Entry } from '../transcript/entries.ts';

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

/** The tool, and what it was aimed at, as a log has them. */
export const callInBrief = (
  { tool, input }: NonNullable<Entry['call']>,
  folder: string,
  length: number,
): string => startOf(`${tool} ${targetOf(tool, input, folder)}`, length);
