// Ordinary trouble: a whole fork or none, and the source untouched.
import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { readRecords, ROOT, scratch, WINNOW } from '../support/cli.js';
import { toJsonl } from '../support/play.js';
import { bash, filler, read } from '../support/scripts.js';
import { BINDING, CALLS, ID, recorded, TEXTS } from './sessions.js';

const NAME = `${ID}.jsonl`;
let box, records, clean, expected;
beforeAll(async () => {
  const calls = [...CALLS, read('C:\\Users\\Zoë\\a b.ts')];
  records = await recorded({ model: BINDING, cwd: 'C:\\Users\\Zoë', calls });
  clean = toJsonl(records);
  box = scratch();
  const report = box.json(['prune', box.write(records)]);
  expected = { report, records: readRecords(report.fork.path) };
});
beforeEach(() => (box = scratch()));

const files = () => fs.readdirSync(box.project);

function expectCleanFork({ fork, stripped, trade }) {
  const { report } = expected;
  expect([fork.id, stripped, trade]).toEqual([report.fork.id, report.stripped, report.trade]);
  expect(readRecords(fork.path)).toEqual(expected.records);
}

function expectFailure(result, message) {
  expect(result).toMatchObject({ status: 1, stdout: '', stderr: expect.stringMatching(/^winnow: .*\n$/) });
  expect(result.stderr).toMatch(message);
  expect(files()).toEqual([NAME]);
}

describe('the same fork as from the clean file', () => {
  const respelled = (spell) => records.map((record) => `${spell(record)}\n`).join('');
  const escape = (mark) => `\\u${mark.charCodeAt(0).toString(16).padStart(4, '0')}`;

  test.each([
    ['CRLF', () => clean.replaceAll('\n', '\r\n')],
    ['a byte-order mark', () => `\ufeff${clean}`],
    ['blank lines', () => `\n${clean.replaceAll('\n', '\n \n\n')}`],
    [
      'spaces after colons',
      () => respelled((record) => JSON.stringify(record, null, 1).replaceAll('\n', '')),
    ],
    [
      'reordered keys',
      () => respelled((record) => JSON.stringify(Object.fromEntries(Object.entries(record).reverse()))),
    ],
    ['\\u escapes', () => clean.replace(/[^\n -~]|[_I]/g, escape)],
    ['no final newline', () => clean.trimEnd()],
    ['two records on each line', () => clean.replace(/\n([^\n]+\n)/g, '$1')],
  ])('%s', (_, content) => {
    const { stdout, stderr } = box.run(['prune', box.write(content(), NAME), '--json']);
    expect(stderr).toBe('');
    const report = JSON.parse(stdout);
    expectCleanFork(report);
    expect(box.run(['recover', report.fork.id, report.stripped[1].pointer]).stdout).toBe(TEXTS[1]);
  });

  test('a symlinked folder with spaces and accents', () => {
    const real = join(box.root, 'my é folder');
    fs.renameSync(box.project, real);
    fs.symlinkSync(real, box.project);
    box.write(records);
    expectCleanFork(box.json(['prune', 'latest']));
  });

  test('a torn last line, with a warning', () => {
    const { stdout, stderr } = box.run(['prune', box.write(`${clean}{"type":"us`, NAME), '--json']);
    expect(stderr).toContain(`${NAME}:${records.length + 1}: torn last line`);
    expectCleanFork(JSON.parse(stdout));
  });

  test('four prunes at once', async () => {
    box.write(records);
    fs.mkdirSync(join(box.config, 'tasks', ID), { recursive: true });
    const children = Array.from({ length: 4 }, () => box.start(['prune', ID, '--json']));
    const outputs = await Promise.all(
      children.map((child) => Promise.all([text(child.stdout), once(child, 'close')])),
    );
    const reports = outputs.map(([stdout]) => JSON.parse(stdout));
    reports.forEach(expectCleanFork);
    expect(reports.filter(({ fork }) => !fork.reused)).toHaveLength(1);
    expect([files().length, fs.readdirSync(join(box.config, 'tasks')).length]).toEqual([2, 2]);
  });
});

test('a damaged line is named, and carried over byte for byte', () => {
  const damaged = Buffer.from(`{"sessionId":"${ID}","cut \xff\r\n`, 'latin1');
  const [head, rest] = [records.slice(0, 2), records.slice(2)].map((part) => Buffer.from(toJsonl(part)));
  const { stdout, stderr } = box.run([
    'prune',
    box.write(Buffer.concat([head, damaged, rest]), NAME),
    '--json',
  ]);
  expect(stderr).toContain(`${NAME}:3: damaged line`);
  const { fork, stripped } = JSON.parse(stdout);
  expect([stripped, fs.readFileSync(fork.path).includes(damaged)]).toEqual([expected.report.stripped, true]);
});

describe('while the fork is being written', () => {
  const pruneWith = (MISHAP, SOURCE = box.write(records)) =>
    box.run(['prune', ID, '--json'], {
      MISHAP,
      SOURCE,
      NODE_OPTIONS: `--require ${JSON.stringify(join(ROOT, 'test/fork/mishap.cjs'))}`,
    });

  test('the disk fills', () => {
    const path = box.write(records);
    const args = ['-c', 'ulimit -f 8 && exec "$@"', 'sh', process.execPath, WINNOW, 'prune', path];
    expectFailure(
      spawnSync('sh', args, { env: box.env, encoding: 'utf8' }),
      /no fork was written.*EFBIG.*--out/,
    );
    expect(fs.readFileSync(path, 'utf8')).toBe(clean);
  });

  test('the folder is read-only', () => {
    const path = box.write(records);
    fs.chmodSync(box.root, 0o755);
    fs.chmodSync(box.project, 0o555);
    const result = pruneWith('unprivileged', path);
    fs.chmodSync(box.project, 0o755);
    expectFailure(result, /no fork was written.*EACCES.*--out/);
  });

  test('winnow is killed, and the next prune clears up', () => {
    expect(pruneWith('killed').signal).toBe('SIGKILL');
    expect(files().sort()).toEqual([expect.stringMatching(/^\.winnow-.*\.tmp$/), NAME]);
    expectCleanFork(box.json(['prune', ID]));
    expect(files()).toHaveLength(2);
  });

  test('the source grows', () => expectCleanFork(JSON.parse(pruneWith('grows').stdout)));
  test('the source shrinks', () => expectFailure(pruneWith('shrinks'), /shrank/));
  test('the source is rewritten', () => expectFailure(pruneWith('rewritten'), /was rewritten/));

  test('the file system has no hard links', () => {
    const report = JSON.parse(pruneWith('noLinks').stdout);
    expectCleanFork(report);
    fs.appendFileSync(report.fork.path, '{}\n');
    expect(JSON.parse(pruneWith('noLinks').stdout).fork.id).not.toBe(report.fork.id);
  });
});

describe('limits', () => {
  test('nesting', () => {
    const path = box.write(`{"a":${'['.repeat(100_000)}${']'.repeat(100_000)}}\n${clean}`, NAME);
    expectFailure(box.run(['prune', path]), /:1: .*limit of 1000 levels/);
  });

  test('line length', () => {
    const path = box.write(clean, NAME);
    fs.truncateSync(path, 65 * 2 ** 20);
    expectFailure(box.run(['prune', path]), /limit of 64 MiB/);
  });
});

describe('transcript text', () => {
  test('never reaches the terminal as a control sequence', async () => {
    const hostile = '\u001b]0;x\u0007\u009b2J\u202e';
    const cwd = join(box.root, hostile);
    fs.mkdirSync(cwd);
    const calls = [bash(`ls ${hostile}`), read(hostile), { name: hostile, result: filler(1) }];
    const script = { calls, cwd, title: hostile, model: hostile };
    const path = box.write(await recorded(script), `../other/${hostile}.jsonl`);
    for (const args of [['--explain'], ['--explain', '--json'], ['--print-id', '--keep-last', '99']]) {
      const { status, stdout, stderr } = box.run(['prune', path, '--force', ...args]);
      expect(status).toBe(0);
      expect((stdout + stderr).replaceAll('\n', '')).not.toMatch(/[\p{Cc}\u202e]/u);
    }
  });

  test('never becomes a path', () => {
    for (const folder of ['tasks', 'x']) fs.mkdirSync(join(box.config, folder));
    const { fork } = box.json(['prune', box.write(clean.replaceAll(ID, '../x'), 'copy.jsonl')]);
    expect(fork.path).toBe(join(box.project, `${fork.id}.jsonl`));
    expect(fork.id).toMatch(/^[\da-f-]{36}$/);
    expect(fs.readdirSync(join(box.config, 'tasks'))).toEqual([]);
  });
});
