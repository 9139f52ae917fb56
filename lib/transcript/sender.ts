// Who wrote a text that stands in the user's role. The client, other agents and programs write there too.

import { objectOf, stringOf, type Json } from '../base/json.ts';

const CLIENT_WRAPPER = /^\s*<(system-reminder|ide_\w+|local-command-caveat)>/;

/** What follows the notes that the client put before a prompt. Those can hold a file's text, tags and all. */
export function afterClientNotes(text: string): string {
  let rest = text;
  for (let tag; (tag = CLIENT_WRAPPER.exec(rest)?.[1]);) {
    const end = rest.lastIndexOf(`</${tag}>`);
    rest = end < 0 ? '' : rest.slice(end + tag.length + 3);
  }
  return rest;
}

/** `origin` is the record's key of that name. */
export const isFromAnother = (text: string, origin: unknown): boolean =>
  (stringOf(objectOf(origin)?.kind) ?? 'human') !== 'human' || text.startsWith('<teammate-message');

/** The origin of a `queued_command` attachment, which is how a prompt typed in mid-turn arrives. */
export function originOfQueued({ origin, commandMode = 'prompt', isMeta }: Json): unknown {
  const isTyped = (commandMode === 'prompt' || commandMode === 'bash') && isMeta !== true;
  return isTyped ? origin : { kind: 'client' };
}
