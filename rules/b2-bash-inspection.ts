import { onArrival, type Rule } from '../lib/engine/rule.ts';
import { afterOptions } from '../lib/engine/shell.ts';

const LOOKERS = new Set(
  (
    'ls cat head tail grep rg wc tree pwd which type file stat du df env printenv echo jq uniq column nl ' +
    'realpath basename dirname'
  ).split(' '),
);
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

function onlyLooks([program = '', ...rest]: readonly string[]): boolean {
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
      return !has(/^inplace$/);
    default:
      return LOOKERS.has(program);
  }
}

/** Only the first command counts: `ls | python x` is an inspection, `python x | head` is not. */
export const bashInspection: Rule = {
  id: 'B2',
  name: 'Bash inspection',
  hindsight: false,
  marks: onArrival(({ call }) => onlyLooks(call.command)),
};
