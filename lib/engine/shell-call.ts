// What the rules and guards need to know of the commands that a call runs, and of their output.

import { stringOf, type Json } from '../base/json.ts';
import { isInspection, isPassive, isPrinting } from './shell-inspection.ts';
import { BASH, POWERSHELL } from './shell-syntax.ts';
import { commandsOf, type Command } from './shell.ts';
import { isVerification, showsFailure } from './verification.ts';

export interface ShellCall {
  /** The words of the first command, past any heading; none if that writes to a file. */
  command: readonly string[];
  /** Whether that command only looks, and nothing acted before it. */
  inspects: boolean;
  /** Whether any command runs tests, a build, a linter or a type checker. */
  verifies: boolean;
  /** Whether it ran anything beyond inspections, so that an error in its output may be its own. */
  acts: boolean;
  /** Whether it fetches what had left the context, with winnow's `recover` or `search`. */
  looksBack: boolean;
}

const SHELL_TOOLS = new Map([
  ['Bash', BASH],
  ['PowerShell', POWERSHELL],
]);
/** They return the output of a command that runs in the background. */
const OUTPUT_TOOLS = new Set(['BashOutput', 'TaskOutput']);
const LOOK_BACK_TOOL = /^mcp__(?:.*_)?winnow__(?:recover|search)$/;
/** The program under any path, runner or version, or under an alias if a pointer's arguments follow. */
const LOOK_BACK_COMMAND =
  /winnow\S* (?:-\S* (?:[^-\s]\S* )?)*(?:recover|search)(?!\S)| recover [\da-f-]{36} [\da-f]{10}\b/i;
const MAX_WORD_LENGTH = 400;
const NO_COMMAND: readonly string[] = [];

const acts = ({ words, writes }: Command): boolean => writes || !isPassive(words);

const isHeading = ({ words, writes }: Command): boolean => !writes && isPrinting(words);

const shortened = (words: readonly string[]): string[] => words.map((word) => word.slice(0, MAX_WORD_LENGTH));

const looksBack = ({ words }: Command): boolean => LOOK_BACK_COMMAND.test(shortened(words).join(' '));

export function shellCallOf(tool: string, input: Json): ShellCall {
  const syntax = SHELL_TOOLS.get(tool);
  if (!syntax) {
    return {
      command: NO_COMMAND,
      inspects: false,
      verifies: false,
      acts: OUTPUT_TOOLS.has(tool) || typeof (input.command ?? input.code) === 'string',
      looksBack: LOOK_BACK_TOOL.test(tool),
    };
  }
  const commands = commandsOf(stringOf(input.command) ?? '', syntax);
  const shown = commands.filter(({ captured }) => !captured);
  // Where there are only headings, they are the output.
  const first = shown.find((command) => !isHeading(command)) ?? shown.at(-1);
  const acting = commands.filter(acts);
  const actsFirst = first && acting[0] && commands.indexOf(acting[0]) <= commands.indexOf(first);
  return {
    // Joined and split again, so that the words do not keep a long script alive.
    command: first && !first.writes ? shortened(first.words).join('\0').split('\0') : NO_COMMAND,
    inspects: first !== undefined && !actsFirst && isInspection(first.words),
    verifies: acting.some(({ words }) => isVerification(words)),
    acts: acting.length > 0,
    looksBack: acting.some(looksBack),
  };
}

/** A result can be written before its call: then `call` is unknown, and every failure might matter. */
export const outputShowsFailure = (call: ShellCall | undefined, text: string): boolean =>
  (call?.acts ?? true) && showsFailure(text);
