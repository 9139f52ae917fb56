// Which commands only look at things. Rule B2 takes their output, and guard G3 sees no failure in it.

import { afterOptions } from './shell-wrappers.ts';

const set = (...lists: string[]): Set<string> => new Set(lists.join(' ').split(' '));

// Each list ends with the names that PowerShell and Windows use, in small letters.
const LOOKERS = set(
  'ls cat head tail grep rg wc tree pwd which type file stat du df env printenv echo jq uniq column nl',
  'realpath basename dirname',
  'get-childitem dir get-content select-string findstr get-item get-itemproperty get-location',
  'get-command where test-path resolve-path split-path write-output write-host',
);
const PRINTERS = set('echo printf', 'write-output write-host');
/** They move about, test or reshape text: no inspection by themselves, but they run and change nothing. */
const PASSIVE = set(
  'cd pushd popd true false : test [ [[ for done fi } break continue export set read sleep date printf',
  'cut tr tac rev paste comm diff cmp less more xargs egrep fgrep readlink xxd od strings',
  'set-location push-location pop-location join-path get-date select-object where-object',
  'foreach-object sort-object group-object measure-object format-table format-list',
  'out-string out-null out-host convertfrom-json convertto-json',
);
const PASSIVE_GIT = set('rev-parse rev-list merge-base blame grep ls-tree cat-file describe shortlog');
const GIT_LOOKERS = new Set(['status', 'log', 'diff', 'show', 'ls-files']);
const GIT_VALUED = new Set(['-C', '-c', '--git-dir', '--work-tree']);
const BRANCH_CHANGES = /^-(?:[dDmMcCfu]$|-(?:delete|move|copy|force|set-upstream|unset-upstream|edit))/;

function gitLooks([action = '', ...rest]: string[]): boolean {
  if (action === 'remote') return rest.length === 0 || /^(?:-v|--verbose|show|get-url)$/.test(rest[0]!);
  if (action !== 'branch') return GIT_LOOKERS.has(action);
  return (rest[0] ?? '-').startsWith('-') && !rest.some((word) => BRANCH_CHANGES.test(word));
}

function findLooks(words: string[]): boolean {
  return words.every((word, index) =>
    /^-(?:exec|ok)(?:dir)?$/.test(word)
      ? LOOKERS.has(words[index + 1] ?? '')
      : !/^-(?:delete|fprint|fls)/.test(word),
  );
}

export function isInspection(words: readonly string[]): boolean {
  const program = words[0] ?? '';
  const rest = words.slice(1);
  const has = (option: RegExp): boolean => rest.some((word) => option.test(word));
  switch (program) {
    case 'git':
      return gitLooks(afterOptions(rest, GIT_VALUED));
    case 'find':
      return findLooks(rest);
    case 'sed':
      return has(/^-(?:[a-zA-Z]*n|-quiet|-silent)/) && !has(/^-(?:[a-zA-Z]*i|-in-place)/);
    case 'sort':
      return !has(/^-(?:[a-zA-Z]*o|-output)/);
    case 'awk':
      return !has(/^inplace$|\bsystem *\(/);
    default:
      return LOOKERS.has(program);
  }
}

export const isPrinting = (words: readonly string[]): boolean => PRINTERS.has(words[0] ?? '');

/** Whether all that a command can print is what was already there. */
export function isPassive(words: readonly string[]): boolean {
  const program = words[0] ?? '';
  if (PASSIVE.has(program) || isInspection(words)) return true;
  if (program === 'git') return PASSIVE_GIT.has(afterOptions(words.slice(1), GIT_VALUED)[0] ?? '');
  return program === 'sed' && isInspection([...words, '-n']);
}
