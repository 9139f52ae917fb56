// From a command's words to the program that it really runs: `CI=1 timeout 60 npm.cmd test` runs `npm test`.

const set = (names: string): Set<string> => new Set(names.split(' '));

const KEYWORDS = set('{ ! & if then else elif elseif do while until try catch finally');
const WRAPPERS = set(
  'env time timeout gtimeout nice ionice command builtin exec sudo nohup stdbuf unbuffer caffeinate xargs ' +
    'cross-env winpty wsl rtk',
);
const ASSIGNMENT = /^[A-Za-z_]\w*=/;
const OPTION_OR_AMOUNT = /^(?:-|[\d.]+[smh]?$)/;
const WINDOWS_SUFFIX = /\.(?:exe|cmd|bat)$/i;

/** rtk shortens other programs' output. These of its words run the rest, and these stand for a program. */
const RTK_RUNNERS = set('proxy err test summary');
const RTK_PROGRAMS = new Map([
  ['read', 'cat'],
  ['json', 'jq'],
  ['lint', 'eslint'],
]);

export const fileName = (path: string): string =>
  path.slice(Math.max(path.lastIndexOf('/'), path.lastIndexOf('\\')) + 1);

/** Without its folder. A Windows name also loses its suffix and its capitals. */
export function programName(path: string): string {
  const name = fileName(path);
  return WINDOWS_SUFFIX.test(name) ? name.slice(0, -4).toLowerCase() : name;
}

export function unwrap(words: readonly string[]): string[] {
  let wrapper: string | undefined;
  for (let index = 0; index < words.length; index++) {
    const word = words[index]!;
    if (KEYWORDS.has(word) || ASSIGNMENT.test(word)) continue;
    const name = programName(word);
    const running = (program: string): string[] => words.toSpliced(0, index + 1, program);
    if (WRAPPERS.has(name)) wrapper = name;
    else if (wrapper === 'command' && /^-[vV]$/.test(word)) return running('type');
    else if (wrapper && OPTION_OR_AMOUNT.test(word)) continue;
    else if (wrapper !== 'rtk') return running(name);
    else if (!RTK_RUNNERS.has(name)) return running(RTK_PROGRAMS.get(name) ?? name);
  }
  return wrapper === undefined ? [] : [wrapper];
}

/** The arguments from the first one that is neither an option nor the value of one of the `valued` options. */
export function afterOptions(words: readonly string[], valued: ReadonlySet<string>): string[] {
  let index = 0;
  while (/^[-+]/.test(words[index] ?? '')) index += valued.has(words[index]!) ? 2 : 1;
  return words.slice(index);
}
