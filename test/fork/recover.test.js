// `recover`, as a user or the model runs it.
import fs from 'node:fs';
import { readRecords, scratch } from '../support/cli.js';
import { glob } from '../support/scripts.js';
import { blocksIn, ID, recorded, TEXTS } from './sessions.js';

/** The arguments of each pointer's command, as the model reads them. */
const commandsIn = (path) =>
  blocksIn(readRecords(path), 'tool_result').flatMap(({ content }) => {
    const [, command] = /see winnow (recover \S+ \w+)\]/.exec(content[0].text ?? content) ?? [];
    return command ? [command.split(' ')] : [];
  });

describe('with the source deleted', () => {
  const box = scratch();
  let fork, stripped;
  beforeAll(async () => {
    const path = box.write(await recorded());
    ({ fork, stripped } = box.json(['prune', ID, '--policy', 'auto']));
    fs.rmSync(path);
  });
  const recover = (...args) => box.run(['recover', ...args]);

  test("each pointer's command prints exactly its text, without the reminder", () => {
    expect(commandsIn(fork.path).map((args) => box.run(args).stdout)).toEqual(TEXTS);
  });

  test('the session may be a path or latest, and the pointer a call id or the hash shown', () => {
    const [, sha256] = /sha256 (\w+)/.exec(fs.readFileSync(fork.path, 'utf8'));
    expect(recover(fork.path, stripped[0].toolUseId).stdout).toBe(TEXTS[0]);
    expect(recover('latest', sha256).stdout).toBe(TEXTS[0]);
  });

  test.each([
    ['2-3', '2\tkept some code\n3\tkept some code\n'],
    ['7', '7\tkept some code\n'],
    ['200-', '200\tkept some code'],
    ['200-900', '200\tkept some code'],
  ])('--lines %s', (range, text) => {
    expect(recover(fork.id, stripped[2].pointer, '--lines', range).stdout).toBe(text);
  });

  test.each(['0-3', '5-2', 'x', '201'])('--lines %s is bad usage', (range) => {
    expect(recover(fork.id, stripped[2].pointer, '--lines', range)).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('--lines'),
    });
  });

  test.each([
    ['latest', /\nwinnow: no pointer "0123456789" in .*\n$/],
    ['missing', /^winnow: no session "missing" .*\n$/],
  ])('an unknown pointer in %s fails with one line', (session, stderr) => {
    expect(recover(session, '0123456789')).toMatchObject({
      status: 1,
      stdout: '',
      stderr: expect.stringMatching(stderr),
    });
  });
});

test('the older pointers of a fork of a fork recover, also once the first is deleted', async () => {
  const box = scratch();
  const source = box.write(await recorded());
  const first = box.json(['prune', ID, '--tier', 'C']).fork;
  const second = box.json(['prune', first.id]).fork;
  const commands = commandsIn(second.path);
  expect(commands.map(([, session]) => session)).toEqual([first.id, second.id]);
  for (const gone of [source, first.path]) {
    fs.rmSync(gone);
    expect(commands.map((args) => box.run(args).stdout)).toEqual(TEXTS.slice(0, 2));
  }
});

test('the text that was cut comes back, not an abandoned result of the same call', async () => {
  const box = scratch();
  const records = await recorded();
  const at = records.findIndex((record) => blocksIn([record], 'tool_result').length > 0);
  const content = [{ ...records[at].message.content[0], content: 'Interrupted.' }];
  box.write(records.toSpliced(at, 0, { ...records[at], uuid: 'abandoned', message: { content } }));
  const [command] = commandsIn(box.json(['prune', ID]).fork.path);
  expect(box.run(command).stdout).toBe(TEXTS[0]);
});

test('text blocks stay blocks, and control characters reach a pipe as they were', async () => {
  const box = scratch();
  const text = `\u001b[31m\r\n\0${TEXTS[0]}`;
  box.write(await recorded({ calls: [glob([{ type: 'text', text }])] }));
  const { path } = box.json(['prune', ID]).fork;
  expect(blocksIn(readRecords(path), 'tool_result')[0].content).toMatchObject([{ type: 'text' }]);
  expect(box.run(commandsIn(path)[0]).stdout).toBe(text);
});

test('a fork in a newer format is not guessed at', async () => {
  const box = scratch();
  box.write(await recorded());
  const { path } = box.json(['prune', ID]).fork;
  fs.writeFileSync(path, fs.readFileSync(path, 'utf8').replaceAll('"winnow":{"v":1', '"winnow":{"v":2'));
  expect(box.run(commandsIn(path)[0])).toMatchObject({ status: 1, stderr: expect.stringMatching(/upgrade/) });
});
