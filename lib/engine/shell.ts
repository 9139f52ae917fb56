// Which commands a script runs, in the order in which they start. Quoted text and comments are never commands.

import { BASH, POWERSHELL, POWERSHELL_ALIASES, type Syntax } from './shell-syntax.ts';
import { unwrap } from './shell-wrappers.ts';

export interface Command {
  /** The program, without its folder or any wrapper, and its arguments. */
  words: string[];
  /** Whether its output is redirected to a file. */
  writes: boolean;
  /** Whether its output goes into a variable or into another command's words, as with `$(…)`. */
  captured: boolean;
}

interface HereDocument {
  marker: string;
  /** Whether the shell runs the `$(…)` in its text. */
  expands: boolean;
  /** Where in the list of commands those belong. */
  place: number;
}

const MAX_WORDS = 40;
const MAX_DEPTH = 20;
/** Stands for what was not read. No rule takes it for a known program. */
const UNREAD = '…';
const NOT_A_FILE = /^(?:\/dev\/|\$null$|nul$)/i;
/** A whole word with nothing in it that any shell treats specially, as most are. */
const PLAIN_WORD = /[\w./=:,+-]+(?=[ \n;|]|$)/y;
const QUOTED_OPENER = /\$\(/y;
const BACKTICKS = /`([^`]*)`?/y;
const UNEXPANDED = /[^\\$`]+|\\[^]?|\$(?!\()/y;

const POWERSHELL_ASSIGNMENT = /\$[\w:]+[ \t]*\+?=/y;
/** In PowerShell a statement that starts so is a value to print, unless it calls a method. */
const POWERSHELL_VALUE = /["'@(\d]|\$(?![\w:.]+\()/y;

/** The script that a command hands to another shell, as in `bash -c` and `cmd /c`. */
function innerScript(words: string[]): [script: string, syntax: Syntax] | undefined {
  if (!/^(?:(?:ba|z|da)?sh|cmd|pwsh|powershell)$/.test(words[0]!)) return undefined;
  const rest = words.slice(1);
  if (/^(?:ba|z|da)?sh$/.test(words[0]!))
    return /^-[a-z]*c$/.test(rest[0] ?? '') ? [rest[1] ?? '', BASH] : undefined;
  const option = rest.findIndex((word) => /^(?:\/\/?c|-c|-command)$/i.test(word));
  if (option < 0 || rest.slice(0, option).some((word) => /^-f|\.ps1$/i.test(word))) return undefined;
  return [rest.slice(option + 1).join(' '), POWERSHELL];
}

class Scanner {
  readonly commands: Command[] = [];
  private readonly hereDocuments: HereDocument[] = [];
  private readonly script: string;
  private readonly syntax: Syntax;
  private depth: number;
  private at = 0;

  constructor(script: string, syntax: Syntax, depth: number) {
    this.script = script;
    this.syntax = syntax;
    this.depth = depth;
  }

  /** Reads to the end of the script or, if `captured`, to the bracket that closes a `$(`. */
  read(captured: boolean): Command[] {
    if (++this.depth > MAX_DEPTH) {
      this.commands.push({ words: [UNREAD], writes: false, captured });
      this.at = this.script.length;
    }
    for (let open = 0; this.at < this.script.length && !(captured && open < 0);) {
      const end = this.command(captured);
      if (end === '(') open++;
      else if (end === ')') open--;
      else if (end === '\n') this.skipHereDocuments();
    }
    this.depth--;
    return this.commands;
  }

  private take(pattern: RegExp): RegExpExecArray | null {
    pattern.lastIndex = this.at;
    const match = pattern.exec(this.script);
    if (match) this.at = pattern.lastIndex;
    return match;
  }

  /** Reads one command, and returns what ended it. */
  private command(captured: boolean): string | undefined {
    const command: Command = { words: [], writes: false, captured };
    let awaitsTarget: string | undefined;
    let end: string | undefined;
    while (end === undefined && this.at < this.script.length) {
      // Most gaps are one space, and a match with named groups is slow.
      if (this.script[this.at] === ' ') {
        this.at++;
        continue;
      }
      const gap = this.take(this.syntax.gap)?.groups;
      if (gap) {
        if (gap.marker)
          this.hereDocuments.push({ marker: gap.marker, expands: !gap.quote, place: this.commands.length });
        if (gap.redirection && !gap.stream) awaitsTarget = gap.redirection;
        end = gap.end;
        continue;
      }
      if (this.syntax === POWERSHELL && unwrap(command.words).length === 0 && command.words[0] !== '&') {
        if (this.take(POWERSHELL_ASSIGNMENT)) {
          command.captured = true;
          continue;
        }
        POWERSHELL_VALUE.lastIndex = this.at;
        if (POWERSHELL_VALUE.test(this.script)) command.words = ['write-output'];
      }
      const word = this.word();
      if (awaitsTarget) command.writes ||= /^[1&*]?>/.test(awaitsTarget) && !NOT_A_FILE.test(word);
      else if (command.words.length < MAX_WORDS) command.words.push(word);
      awaitsTarget = undefined;
    }
    this.add(command);
    return end;
  }

  private add({ words: written, writes, captured }: Command): void {
    const words = unwrap(written);
    if (words.length === 0) return;
    if (this.syntax === POWERSHELL) {
      const name = words[0]!.toLowerCase();
      words[0] = POWERSHELL_ALIASES.get(name) ?? name;
    }
    const inner = innerScript(words);
    if (inner) this.addScript(...inner, writes, captured);
    else this.commands.push({ words, writes, captured });
  }

  private addScript(script: string, syntax: Syntax, writes: boolean, captured: boolean): void {
    for (const inner of new Scanner(script, syntax, this.depth).read(false))
      this.commands.push({ ...inner, writes: writes || inner.writes, captured: captured || inner.captured });
  }

  private word(): string {
    const start = this.at;
    PLAIN_WORD.lastIndex = start;
    if (PLAIN_WORD.test(this.script)) return this.script.slice(start, (this.at = PLAIN_WORD.lastIndex));
    let text = '';
    for (let quoted = false; ;) {
      const piece = this.take(quoted ? this.syntax.quoted : this.syntax.bare);
      if (piece) text += piece[1] ?? piece[2] ?? piece[3] ?? piece[0];
      else if (this.substitution(quoted ? QUOTED_OPENER : this.syntax.opener)) text += `$(${UNREAD})`;
      else if (this.script[this.at] === '"') {
        quoted = !quoted;
        this.at++;
      } else break;
    }
    // Such as a quote that is never closed.
    if (this.at === start) this.at++;
    return text;
  }

  /** Reads the commands within a word, if some start here. */
  private substitution(opener: RegExp): boolean {
    if (this.take(opener)) {
      this.read(true);
      return true;
    }
    const backticks = this.syntax === BASH ? this.take(BACKTICKS) : null;
    if (backticks) this.addScript(backticks[1]!, BASH, false, true);
    return backticks !== null;
  }

  private skipHereDocuments(): void {
    for (const { marker, expands, place } of this.hereDocuments.splice(0)) {
      const start = this.at;
      let end = start;
      for (; this.at < this.script.length; end = this.at) {
        this.at = this.script.indexOf('\n', end) + 1 || this.script.length;
        if (this.script.slice(end, this.at).trim() === marker) break;
      }
      if (!expands) continue;
      const text = new Scanner(this.script.slice(start, end), BASH, this.depth);
      while (text.take(UNEXPANDED) ?? text.substitution(QUOTED_OPENER));
      for (const later of text.commands.concat(this.commands.splice(place))) this.commands.push(later);
    }
  }
}

export const commandsOf = (script: string, syntax: Syntax = BASH): Command[] =>
  new Scanner(script, syntax, 0).read(false);
