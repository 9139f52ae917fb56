import { shellCallOf } from '../../lib/engine/shell-call.ts';

const factsOf = (command, tool = 'Bash') => shellCallOf(tool, { command });

test.each([
  ...['winnow recover a b', 'winnow search a b | head', 'cd d && ~/bin/winnow recover a b --lines 1-9'],
  ...[
    'npx -y winnow-sessions@latest recover a b',
    'node dist/winnow.cjs recover a b',
    'winnow.cmd recover a',
  ],
  ...['echo "$(winnow recover a b)"', '"$WINNOW" --json search a b', 'rtk proxy winnow recover a b'],
  'w recover 11111111-2222-4333-8444-555555555555 0123456789',
])('%j looks back', (command) => {
  expect(factsOf(command).looksBack).toBe(true);
});

test.each(['winnow prune latest', 'echo winnow recover', 'npm search winnow', 'grep winnow search'])(
  '%j does not look back',
  (command) => expect(factsOf(command).looksBack).toBe(false),
);

test.each([
  ['mcp__winnow__recover', true],
  ['mcp__plugin_winnow_winnow__search', true],
  ['mcp__docs__search', false],
])('the tool %s looks back: %j', (tool, looksBack) => {
  expect(shellCallOf(tool, {})).toMatchObject({ looksBack });
});

test.each([
  ['cat a | sed s/x/y/ | sort | head', false],
  ['for f in a b; do echo $f; cat $f; done', false],
  ['cd "$(git rev-parse --show-toplevel)" && find . | xargs grep x || true', false],
  ['ls | xargs rm', true],
  ['cat a; sed -i s/x/y/ a', true],
  ['cat a > b', true],
  [`awk 'BEGIN { system("./run") }'`, true],
  ['if [ -f a ]; then ./run; fi', true],
])('%j acts: %j', (command, acts) => expect(factsOf(command)).toMatchObject({ acts }));
