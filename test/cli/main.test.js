import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { dirname } from 'node:path';
import { text } from 'node:stream/consumers';
import { ID, recorded } from '../fork/sessions.js';
import { FIXTURES, scratch, WINNOW } from '../support/cli.js';
import { user } from '../support/records.js';

const home = scratch();
const COMMANDS = JSON.parse(fs.readFileSync(new URL('../../lib/cli/commands.json', import.meta.url)));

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
  [['prune', 'latest', '--dry-run=maybe'], /--dry-run takes no value, or else yes or no/],
  [['replay', '--json='], /--json takes no value/],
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

describe('with a session', () => {
  beforeAll(async () => home.write(await recorded()));

  test.each([
    [['--dry-run=yes'], 'dry-run'],
    [['--dry-run=1'], 'dry-run'],
    [['--dry-run=TRUE'], 'dry-run'],
    [['--dry-run=no', '--dry-run'], 'dry-run'],
    [['--dry-run', '--dry-run=off'], 'written'],
  ])('%j gives %s', (flags, status) => {
    expect(home.json(['prune', ID, ...flags]).status).toBe(status);
  });

  const onLinux = process.platform === 'linux' ? test : test.skip;
  onLinux.each([
    [['--help']],
    [['threshold']],
    [['sessions', '--json']],
    [['prune', ID, '--print-id']],
    [['filter', '--port', '0', '--upstream', 'http://127.0.0.1:9']],
  ])('%j exits 1 when stdout is full', (args) => {
    const stdio = ['ignore', fs.openSync('/dev/full', 'w'), 'pipe'];
    const { status, stderr } = home.run(args, { WINNOW_FILTER: '1' }, { stdio, timeout: 10_000 });
    fs.closeSync(stdio[1]);
    expect([status, stderr]).toEqual([1, expect.stringContaining('could not be written')]);
  });

  onLinux('exits 1 when only a part of the output fits in its file', () => {
    const [{ toolUseId }] = home.json(['prune', ID, '--dry-run']).stripped;
    const command = [process.execPath, WINNOW, 'recover', ID, toolUseId];
    const limited = ['-c', 'ulimit -f 1; exec "$@" > out', 'sh', ...command];
    expect(spawnSync('sh', limited, { cwd: home.root, env: home.env }).status).toBe(1);
  });

  test('sessions reads --prices', () => {
    const prices = home.write('{', 'prices.json');
    expect(home.run(['sessions', '--prices', prices]).stderr).toContain('prices.json');
    home.write('{}', 'prices.json');
    expect(home.run(['sessions', '--prices', prices])).toMatchObject({ status: 0, stderr: '' });
  });
});

test('tables and text follow the terminal, and prose stops at 100 columns', () => {
  const widest = (args, COLUMNS) =>
    Math.max(
      ...home
        .run(args, { COLUMNS })
        .stdout.split('\n')
        .map(({ length }) => length),
    );
  const sessions = ['sessions', dirname(home.write([user('u', null, 'word '.repeat(40))], 'wide/s.jsonl'))];
  expect([undefined, '70', '140'].map((columns) => widest(sessions, columns))).toEqual([80, 70, 140]);
  expect(widest(['replay', FIXTURES], '300')).toBeGreaterThan(80);
  expect(widest(['replay', FIXTURES], '300')).toBeLessThanOrEqual(100);
});
