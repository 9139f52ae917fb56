// What the rules and guards need to know of a shell tool's call and of its output.

import { stringOf, type Json } from '../base/json.ts';
import { commandsOf } from './shell.ts';
import { isVerification, showsFailure } from './verification.ts';

export interface ShellFacts {
  /** The words of a Bash call's first command; none if that writes to a file. */
  command: readonly string[];
  /** Whether any command of a Bash call runs tests, a build, a linter or a type checker. */
  verifies: boolean;
}

const NO_COMMAND: readonly string[] = [];

export function shellFactsOf(tool: string, input: Json): ShellFacts {
  const commands = tool === 'Bash' ? commandsOf(stringOf(input.command) ?? '') : [];
  const first = commands[0];
  return {
    // Joined and split again, so that the words do not keep a long script alive.
    command: first && !first.writes ? first.words.join('\0').split('\0') : NO_COMMAND,
    verifies: commands.some(({ words }) => isVerification(words)),
  };
}

/** A result can be written before its call: then `call` is unknown, and every failure might matter. */
export const outputShowsFailure = (call: ShellFacts | undefined, text: string): boolean =>
  (call?.verifies ?? true) && showsFailure(text);
