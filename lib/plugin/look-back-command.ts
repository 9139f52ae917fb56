// Tells a plain `winnow search` or `winnow recover` from every other shell command.

export interface LookBack {
  verb: 'search' | 'recover';
  session: string;
  /** The text or the pointer, and any options. */
  rest: string[];
}

/** No shell gives a meaning to a character beyond ASCII, though some split words at its spaces. */
const NON_ASCII = String.raw`[^\0-\x9f\s]`;
/** A piece of a word that means the same in every shell: bare, or quoted with nothing to expand. */
const PIECE = String.raw`[\w./:@%+,-][\w./:=@%+,-]*|${NON_ASCII}(?:${NON_ASCII}|=)*|'[^'\0]*'|"[^"$\x60\\!\0]*"|\\'`;
const NEXT_PIECE = new RegExp(`( *)(${PIECE})`, 'y');
/** Options that only choose what is shown. */
const OPTION = /^--(?:json|all|kind|limit|skip|lines|offset)(?:=|$)/;

function wordsOf(command: string): string[] | undefined {
  const words: string[] = [];
  for (NEXT_PIECE.lastIndex = 0; NEXT_PIECE.lastIndex < command.length;) {
    const [, gap, piece] = NEXT_PIECE.exec(command) ?? [];
    if (piece === undefined) return undefined;
    const text = /^['"]/.test(piece) ? piece.slice(1, -1) : piece.replace('\\', '');
    words.push(gap || words.length === 0 ? text : words.pop() + text);
  }
  return words;
}

export function lookBackIn(command: string): LookBack | undefined {
  // The tool shows both streams anyway, and models add this out of habit.
  const [program, verb, session, ...rest] = wordsOf(command.replace(/(?: 2>&1)?[ \n]*$/, '')) ?? [];
  if (program !== 'winnow' || (verb !== 'search' && verb !== 'recover')) return undefined;
  if (session === undefined || !/^\w[\w-]*$/.test(session)) return undefined;
  const options = rest.includes('--') ? rest.slice(0, rest.indexOf('--')) : rest;
  return options.every((word) => !word.startsWith('-') || OPTION.test(word))
    ? { verb, session, rest }
    : undefined;
}
