import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { FIXTURES, scratch } from '../support/cli.js';

const home = scratch();
const COMMANDS = [
  'replay',
  'sessions',
  'inspect',
  'prune',
  'recover',
  'filter',
  'savings',
  'breakeven',
  'threshold',
];

test.each(COMMANDS)('%s --help has an example, within 80 columns', (command) => {
  const { status, stdout } = home.run([command, '--help']);
  expect([status, stdout]).toEqual([
    0,
    expect.stringMatching(new RegExp(`Examples:\n +(\\S+ )?winnow ${command}`)),
  ]);
  expect(stdout.split('\n').filter((line) => line.length > 80)).toEqual([]);
});

test.each([
  [['replya'], /Did you mean replay/],
  [['replay', '--wrong'], /Unknown argument: wrong/],
  [['prune'], /Not enough/],
  [['prune', 'latest', '--tier', 'X'], /--tier takes one of C, CB, CBA/],
  [['replay', '--html'], /--html needs a value/],
  [['replay', '--as-model', 'acme-1'], /--as-model: no price/],
])('%j is bad usage, in one line', (args, message) => {
  const { status, stdout, stderr } = home.run(args);
  expect([status, stdout, stderr.trimEnd().split('\n')]).toEqual([2, '', [expect.stringMatching(message)]]);
});

test('completes commands and options', () => {
  expect(home.run(['completion']).stdout).toMatch(
    /\$\(winnow --get-yargs-completions|<\(winnow --get-yargs-completions/,
  );
  const complete = (...words) => home.run(['--get-yargs-completions', 'winnow', ...words]).stdout.split('\n');
  expect(complete('')).toEqual(expect.arrayContaining(COMMANDS));
  expect(complete('prune', '--')).toContain('--dry-run');
});

test('colour follows the terminal and NO_COLOR', () => {
  const coloured = (env) => home.run(['threshold'], env).stdout.includes('\x1b[');
  expect([{}, { FORCE_COLOR: '1' }, { FORCE_COLOR: '1', NO_COLOR: '1' }].map(coloured)).toEqual([
    false,
    true,
    false,
  ]);
});

test('a closed pipe is not an error', async () => {
  const child = home.start(['replay', FIXTURES, '--json']);
  child.stdout.destroy();
  expect(await Promise.all([text(child.stderr), once(child, 'exit')])).toEqual(['', [0, null]]);
});
