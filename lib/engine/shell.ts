// Which commands a Bash call runs. Quoted text, comments and here-documents are never commands.

export interface Command {
  /** The program, without its folder or any wrapper, and its arguments. */
  words: string[];
  /** Whether its output is redirected to a file. */
  writes: boolean;
}

const TOKEN = new RegExp(
  [
    /#.*/, // comment
    /<<-?[ \t]*\\?['"]?([A-Za-z_][\w.-]*)['"]?/, // 1: a here-document's end marker; `1<<20` is a shift
    /(\d?>>?|&>>?|<<<|<)(?!\()[ \t]*(&[\d-]+|"[^"]*"|'[^']*'|[^\s;&|()]+)/, // 2, 3: a redirection and its target
    /([;&|()\n])/, // 4: the end of a command
    /\\\n/, // a continued line
    /((?:[^\s;&|()<>'"\\$`]+|'[^']*'|"[^"\\]*(?:\\[^][^"\\]*)*"|`[^`]*`|\$\([^()]*\)|\$|\\.)+)/, // 5: a word
  ]
    .map((part) => part.source)
    .join('|'),
  'g',
);
const MAX_WORDS = 40;
const MAX_WORD_LENGTH = 400;
const KEYWORDS = new Set('{ ! if then else elif do while until'.split(' '));
const WRAPPERS = new Set('env time timeout nice command exec sudo nohup'.split(' '));
const ASSIGNMENT = /^[A-Za-z_]\w*=/;

/** Drops what only sets a command up: `CI=1 timeout 60 npm test` runs `npm test`. */
function unwrap(words: string[]): string[] {
  let start = 0;
  let wrapper: string | undefined;
  for (const word of words) {
    if (WRAPPERS.has(word)) wrapper = word;
    else if (wrapper === 'command' && /^-[vV]$/.test(word)) return ['type', ...words.slice(start + 1)];
    else if (!KEYWORDS.has(word) && !ASSIGNMENT.test(word) && !(wrapper && /^(?:-|[\d.]+[smh]?$)/.test(word)))
      break;
    start++;
  }
  const program = words[start] ?? wrapper;
  return program === undefined
    ? []
    : [program.slice(program.lastIndexOf('/') + 1), ...words.slice(start + 1)];
}

function afterHereDocument(script: string, from: number, marker: string): number {
  for (let start = from; start < script.length;) {
    const end = script.indexOf('\n', start) + 1 || script.length;
    if (script.slice(start, end).trim() === marker) return end;
    start = end;
  }
  return script.length;
}

export function commandsOf(script: string): Command[] {
  const commands: Command[] = [];
  let current: Command = { words: [], writes: false };
  const finish = (): void => {
    const words = unwrap(current.words);
    if (words.length > 0) commands.push({ words, writes: current.writes });
    current = { words: [], writes: false };
  };
  const markers: string[] = [];
  TOKEN.lastIndex = 0;
  for (let token = TOKEN.exec(script); token; token = TOKEN.exec(script)) {
    const [, marker, redirection, target, separator, word] = token;
    if (word !== undefined) {
      if (current.words.length < MAX_WORDS)
        current.words.push(word.slice(0, MAX_WORD_LENGTH).replace(/['"]/g, ''));
    } else if (marker !== undefined) markers.push(marker);
    else if (redirection !== undefined)
      current.writes ||= /^[1&]?>/.test(redirection) && !/^(?:&|\/dev\/)/.test(target!);
    else if (separator !== undefined) {
      finish();
      if (separator !== '\n') continue;
      for (const end of markers.splice(0)) TOKEN.lastIndex = afterHereDocument(script, TOKEN.lastIndex, end);
    }
  }
  finish();
  return commands;
}

/** The arguments from the first one that is neither an option nor the value of one of the `valued` options. */
export function afterOptions(words: readonly string[], valued: ReadonlySet<string>): string[] {
  let index = 0;
  while (/^[-+]/.test(words[index] ?? '')) index += valued.has(words[index]!) ? 2 : 1;
  return words.slice(index);
}
