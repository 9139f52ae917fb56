// `winnow recover`, for the pointers of a fold's log and of a search.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import { recordId as id } from '../../lib/engine/record-pointer.ts';
import { scratch, WINNOW } from '../support/cli.js';
import { assistant, record, result, SESSION } from '../support/records.js';
import { foldedTwice, Session } from '../transcript/in-place.js';

const PICTURE = Buffer.from([0x89, 0x50, 0x4e, 0x47, 0, 255]);
const image = {
  type: 'image',
  source: { type: 'base64', media_type: 'image/png', data: PICTURE.toString('base64') },
};
const LONG = `${'a line of output 😀\n'.repeat(2000)}${'😀'.repeat(20_000)}the needle`;
const input = { file_path: '/a', edits: [{ old_string: 'say "a"\n', replace_all: false }] };

const box = scratch();
const session = new Session().say('u', [image, { type: 'text', text: 'Look.\r\n' }]);
session.add(
  assistant('m', 'u', {
    content: [
      { type: 'thinking', thinking: 'Hm.', signature: 's' },
      { type: 'text', text: 'Editing.' },
      { type: 'tool_use', id: 'm', name: 'MultiEdit', input },
    ],
  }),
);
session.add(result('m', [{ type: 'text', text: 'Done.' }, image]));
session.add(record('attachment', 'q', 'rm', { attachment: { type: 'queued_command', prompt: 'Stop!' } }));
session.attach('n', 'nested_memory').use(['long'], () => LONG);
for (let index = 0; index < 120; index++) session.use([`c${index}`, `d${index}`]);
box.write(session.records);

const recover = (...args) => box.run(['recover', SESSION, ...args]);

/** As a model's shell tool runs it: with one file for both streams. */
function captured(args) {
  const path = join(box.root, 'captured');
  const both = fs.openSync(path, 'w');
  spawnSync(process.execPath, [WINNOW, ...args], { env: box.env, stdio: ['ignore', both, both] });
  fs.closeSync(both);
  return fs.readFileSync(path, 'utf8');
}

test.each([
  ['a prompt', `${id('u')}.1`, 'Look.\r\n'],
  ['a reply', id('m'), 'Editing.'],
  ['thinking', `${id('m')}.2`, 'Hm.'],
  ['a prompt typed in mid-turn', id('q'), 'Stop!'],
  ['an attachment', id('n'), 'n'],
  ['a long result, into a pipe', id('rlong'), LONG],
  ['a call and its own result', id('c7'), 'Glob\n\nResult:\noutput of c7'],
])('%s comes back exactly', (_, pointer, text) =>
  expect(recover(pointer)).toMatchObject({ status: 0, stdout: text, stderr: '' }),
);

test("a call's input is shown without escapes, and is exact in JSON", () => {
  expect(recover(`${id('m')}.1`).stdout).toMatch(
    /^MultiEdit\nfile_path: \/a\nedits.0.old_string: say "a"\n\nedits.0.replace_all: false\n\nResult:\nDone.\n\[winnow: to see/,
  );
  expect(box.json(['recover', SESSION, `${id('m')}.1`]).call).toEqual({ tool: 'MultiEdit', input });
});

test('a call whose id a gateway used again gets its own result, or none', () => {
  const reused = new Session().say('u');
  for (const text of ['first', undefined, 'third']) {
    reused.use(['x'], () => text);
    for (const added of reused.records.slice(-2)) added.uuid += text;
    if (!text) reused.records.pop();
  }
  const path = box.write(reused.records, 'reused.jsonl');
  expect(
    ['first', undefined, 'third'].map((text) => box.run(['recover', path, id(`x${text}`)]).stdout),
  ).toEqual(['Glob\n\nResult:\nfirst', 'Glob\n\nNo result was recorded.\n', 'Glob\n\nResult:\nthird']);
});

test('an image goes to a private file, or to --out, which overwrites nothing', () => {
  const [, path] = /read (.*)]/.exec(recover(id('u')).stdout);
  expect(path).toBe(join(box.project, SESSION, 'tool-results', `winnow-${id('u')}-1.png`));
  expect([fs.readFileSync(path), fs.statSync(path).mode & 0o777]).toEqual([PICTURE, 0o600]);
  expect(recover(id('u'), '--out', 'a.png').status).toBe(0);
  expect(recover(id('n'), '--out', 'a.png')).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('never overwrites'),
  });
  expect(fs.readFileSync(join(box.root, 'a.png'))).toEqual(PICTURE);
});

test('with --out, --json still prints', () => {
  const { text } = JSON.parse(recover(id('n'), '--out', 'n.txt', '--json').stdout);
  expect(fs.readFileSync(join(box.root, 'n.txt'), 'utf8')).toBe(text);
});

test('a model gets a long text in pages that add up to it', () => {
  const pages = [];
  for (let args = ['recover', SESSION, id('rlong')]; args;) {
    const [, page, next] = /^([^]*?)(?:\n\[winnow: [\d,]+ more characters; see winnow (.*)]\n)?$/.exec(
      captured(args),
    );
    pages.push(page);
    args = next?.split(' ');
  }
  expect(pages.join('')).toBe(LONG);
  expect(Math.max(...pages.map(({ length }) => length))).toBeLessThan(25_000);
});

test('a match deep in a long text comes with the offset that shows it', () => {
  const [, args] = /^(r\w+ --offset \d+)/m.exec(box.run(['search', SESSION, 'needle', '--all']).stdout);
  expect(captured(['recover', SESSION, ...args.split(' ')])).toMatch(/^😀+the needle$/u);
});

describe('a range', () => {
  test('lists each entry once, in pages', () => {
    const listed = [];
    for (let range = `${id('c0')}..${id('d119')}`; range;) {
      const { stdout } = recover(range);
      listed.push(...stdout.match(/^r\w+(?= {2})/gm));
      range = /For the next .* (\S+)$/m.exec(stdout)?.[1];
    }
    expect(listed).toEqual(
      Array.from({ length: 120 }, (_, index) => [id(`c${index}`), id(`d${index}`)]).flat(),
    );
  });

  test('runs across folds, past their copies and any abandoned branch', () => {
    const { records } = foldedTwice();
    records.splice(6, 0, { ...records[5], uuid: 'abandoned' });
    const path = box.write(records, 'folded.jsonl');
    const { entries } = box.json(['recover', path, `${id('x')}..${id('e')}`]);
    expect(entries.map(({ pointer }) => pointer)).toEqual(
      ['x', 'v', 'b', 'c', 'y', 'w', 'log1', 'd', 'e'].map(id),
    );
  });
});

test.each([id('none'), `${id('u')}.5`, `${id('u')}..${id('none')}`, 's000000000'])(
  '%s is no pointer',
  (pointer) =>
    expect(recover(pointer)).toMatchObject({
      status: 1,
      stdout: '',
      stderr: expect.stringContaining('no pointer'),
    }),
);

test("another session's record is not recovered", () => {
  box.write(new Session().say('secret').records, 'other.jsonl');
  expect(recover(id('secret'))).toMatchObject({ status: 1, stdout: '' });
});
