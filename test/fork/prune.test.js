// `prune`, as a user runs it.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { dirname, join } from 'node:path';
import { readRecords, scratch } from '../support/cli.js';
import { callId, toJsonl } from '../support/play.js';
import { assistant } from '../support/records.js';
import { bash, filler, glob, read } from '../support/scripts.js';
import { BINDING, blocksIn, CALLS, ID, recorded, REMINDER, TEXTS } from './sessions.js';

let box;
beforeEach(() => (box = scratch()));

const session = async (options) => box.write(await recorded(options));
const prune = (...args) => box.json(['prune', ID, ...args]);
const rulesOf = ({ stripped }) => stripped.map(({ rule }) => rule).join();
const files = () => fs.readdirSync(box.project).sort();

describe('a fork', () => {
  test('lies beside its source, for its owner only, and the source is as it was', async () => {
    const path = await session();
    const [bytes, { mtimeMs }] = [fs.readFileSync(path), fs.statSync(path)];
    const { status, fork, stripped } = prune();
    expect(status).toBe('written');
    expect(stripped).toMatchObject([
      { toolUseId: callId({}, 0), rule: 'C1', bytes: Buffer.byteLength(TEXTS[0]) },
      { toolUseId: callId({}, 1), rule: 'B2', bytes: Buffer.byteLength(TEXTS[1]) },
    ]);
    expect(files()).toEqual([`${ID}.jsonl`, `${fork.id}.jsonl`].sort());
    expect(fs.statSync(fork.path).mode & 0o777).toBe(0o600);
    expect([fs.readFileSync(path).equals(bytes), fs.statSync(path).mtimeMs]).toEqual([true, mtimeMs]);

    const records = readRecords(fork.path);
    expect(new Set(records.map(({ sessionId }) => sessionId))).toEqual(new Set([fork.id]));
    const [, { content }] = blocksIn(records, 'tool_result');
    expect(content).toMatch(/^\[winnow: Bash output cut, B2, \d+ bytes, sha256 [\da-f]{8}; /);
    expect(content.split('; ')[1]).toBe(`see winnow recover ${fork.id} ${stripped[1].pointer}]${REMINDER}`);
  });

  test('is the same every time and everywhere, and is never overwritten', async () => {
    const records = await recorded();
    box.write(records);
    const { fork } = prune();
    const other = scratch();
    const twin = other.json(['fork', other.write(records)]).fork;
    expect([twin.id, readRecords(twin.path)]).toEqual([fork.id, readRecords(fork.path)]);
    expect(prune().fork).toEqual({ ...fork, reused: true });

    fs.appendFileSync(fork.path, '{"type":"resumed"}\n');
    const second = prune().fork;
    expect(second.id).not.toBe(fork.id);
    expect(readRecords(fork.path).at(-1)).toEqual({ type: 'resumed' });
    expect(prune().fork).toEqual({ ...second, reused: true });
    expect(box.json(['prune', second.id])).toMatchObject({ status: 'nothing', stripped: [] });
  });

  test('has its own title, which does not pile up', async () => {
    await session({ title: 'Fix the\ncart' });
    const first = prune('--tier', 'C').fork;
    for (const [tier, { id, path }] of Object.entries({ C: first, CB: box.json(['prune', first.id]).fork })) {
      const customTitle = `Fix the cart (winnow prune ${tier} ${id.slice(0, 8)})`;
      expect(readRecords(path).at(-1)).toEqual({ type: 'custom-title', customTitle, sessionId: id });
    }
  });

  test('gets copies of the task list and the file history', async () => {
    await session();
    const paths = (id) => ['tasks', 'file-history'].map((kind) => join(box.config, kind, id, 'item'));
    for (const path of paths(ID)) {
      fs.mkdirSync(dirname(path), { recursive: true });
      fs.writeFileSync(path, 'before');
    }
    const { id } = prune().fork;
    for (const path of paths(ID)) fs.writeFileSync(path, 'after');
    expect(paths(id).map((path) => fs.readFileSync(path, 'utf8'))).toEqual(['before', 'before']);
  });

  test('keeps numbers that a double cannot hold', async () => {
    const numbers = '"big":12345678901234567890,"far":1e999';
    box.write(toJsonl(await recorded()).replaceAll('"gitBranch":"main"', numbers), `${ID}.jsonl`);
    const lines = fs.readFileSync(prune().fork.path, 'utf8').split('\n').slice(0, -3);
    expect(lines.filter((line) => !line.includes(numbers))).toEqual([]);
  });

  test('changes every copy of a record that was written twice', async () => {
    const records = await recorded();
    box.write([...records, ...records]);
    const contents = blocksIn(readRecords(prune().fork.path), 'tool_result').map(({ content }) => content);
    expect(contents.filter((text) => text.startsWith('[winnow:'))).toHaveLength(4);
  });
});

describe('thinking and usage', () => {
  test.each([
    [BINDING, 1],
    ['claude-unheard-of-9', 1],
    ['claude-opus-4-6', 10],
  ])('on %s, %i of 10 thinking blocks stay, and the rest are stored', async (model, staying) => {
    const thinking = blocksIn(readRecords(await session({ model })), 'thinking');
    const report = prune();
    const records = readRecords(report.fork.path);
    expect(blocksIn(records, 'thinking')).toEqual(thinking.slice(0, staying));
    const stored = records.flatMap(({ winnow }) => winnow?.record ?? []);
    expect(blocksIn(stored, 'thinking')).toEqual(thinking.slice(staying));
    expect(report.thinking.blocks).toBe(10 - staying);
    // The mock counts 2.38 bytes a token and 3 a block, and each thought has 330 bytes.
    expect(Math.abs(report.thinking.tokens - (10 - staying) * (330 / 2.38 + 3))).toBeLessThan(10);
  });

  test('thinking that shares a record with other blocks leaves it', async () => {
    const records = await recorded({ model: BINDING });
    const content = [
      { type: 'redacted_thinking', data: 'sealed' },
      { type: 'text', text: 'More.' },
    ];
    const last = assistant('z', records.at(-1).uuid, { model: BINDING, content });
    box.write([...records, last]);
    expect(readRecords(prune().fork.path).at(-3)).toMatchObject({
      message: { content: [content[1]] },
      winnow: { thinking: [content[0]] },
    });
  });

  test.each([BINDING, 'claude-opus-4-6'])('on %s, the lowered usage is never a bill', async (model) => {
    const path = await session({ model });
    const bill = () => {
      const { requests, billUsd, tokens } = box.json(['replay', box.project]);
      return { requests, billUsd: billUsd.toFixed(9), tokens };
    };
    const alone = bill();
    const { fork, contextTokens } = prune('--tier', 'C');
    const { message, winnow } = readRecords(fork.path).findLast(({ type }) => type === 'assistant');
    expect(message.usage).toMatchObject({ input_tokens: 0, iterations: [], winnow_estimate: true });
    const lowered = message.usage.cache_read_input_tokens + message.usage.output_tokens;
    expect(Math.abs(lowered - contextTokens.after)).toBeLessThan(5);
    expect(winnow.usage).toEqual(readRecords(path).at(-1).message.usage);

    const again = box.json(['prune', fork.id]);
    expect(Math.abs(again.contextTokens.before - contextTokens.after)).toBeLessThan(5);
    expect(bill()).toEqual(alone);
    for (const older of [path, fork.path]) fs.rmSync(older);
    expect(bill()).toEqual(alone);
  });
});

describe('what is cut', () => {
  test.each([
    ['--tier C', 'C1'],
    ['--no-rule C1', 'B2'],
    ['--rule M1 --age 3', 'C1,B2,M1'],
    ['--keep-last 8', 'C1'],
    ['--min-bytes 15k', 'C1'],
    ['--policy auto', 'C1,B2,M1'],
    ['--policy auto --no-rule M1', 'C1,B2'],
    ['--free 5%', 'C1'],
    ['--free 8k', 'C1,B2'],
  ])('%s takes %s', async (args, rules) => {
    await session();
    const report = prune('--dry-run', ...args.split(' '));
    expect([report.status, rulesOf(report), files()]).toEqual(['dry-run', rules, [`${ID}.jsonl`]]);
  });

  test('--explain gives a verdict on every result', async () => {
    await session({ calls: [...CALLS, bash('ls', 'few'), bash('npm test', `${filler(1)}Tests: 1 failed`)] });
    expect(prune('--explain').explained.map(({ verdict }) => verdict)).toEqual([
      ...['cut: C1', 'cut: B2', 'kept: no rule', 'kept: G2 small', 'kept: G3 failure'],
      ...Array(6).fill('kept: G1 tail'),
    ]);
  });

  test('--free says when it falls short', async () => {
    await session();
    expect(box.run(['prune', ID, '--free', '90%']).stdout).toMatch(/asked for 90% .* but only 50%/);
  });

  test('with nothing to prune, it says what auto would free', async () => {
    await session({ calls: [read('/src/a.ts', filler('a', 30_000))] });
    const { status, autoWouldFreeTokens } = prune();
    expect([status, files()]).toEqual(['nothing', [`${ID}.jsonl`]]);
    expect(autoWouldFreeTokens).toBe(prune('--policy', 'auto').trade.D);
  });

  test('the report fits 80 columns, but for paths, and names what to run', async () => {
    await session({ model: BINDING });
    const { stdout, stderr } = box.run(['prune', 'latest', '--explain']);
    expect(stderr).toMatch(/^winnow: "latest" is session \S+\n$/);
    expect(stdout).toMatch(
      /Context: [\d,]+ → [\d,]+ tokens[^]*9 thinking blocks[^]*cold[^]*S = [^]*D = [^]*T\* = /,
    );
    expect(stdout).toContain(`  claude --resume ${prune().fork.id}\n`);
    expect(stdout.split('\n').filter((line) => line.length > 80 && !line.includes(box.root))).toEqual([]);
  });
});

describe('gates', () => {
  const little = [glob(filler('glob', 2500)), read('/src/a.ts', filler('a', 90_000))];

  test.each([
    ['warm', { warm: true }, /cache expires in (59|60) min, at \d\d:\d\d/],
    ['thinking', { model: BINDING }, /under 5%/],
  ])('a bad trade (%s) is refused with a command that works', async (reason, options, message) => {
    await session({ calls: little, ...options });
    const { refusal, ...report } = box.json(['prune', ID], 3);
    expect(report).toMatchObject({ status: 'refused', stripped: [] });
    expect(refusal).toMatchObject({ reason, message: expect.stringMatching(message) });
    expect(box.run(['prune', ID, '--print-id'])).toMatchObject({ status: 0, stdout: `${ID}\n` });
    expect(files()).toEqual([`${ID}.jsonl`]);
    expect(JSON.parse(box.run(refusal.commands[0].split(' ').slice(1)).stdout).status).toBe('written');
  });

  test('T* is the formula on the S and D shown, and --max-break-even is its limit', async () => {
    await session({ calls: little, warm: true });
    const { S, D, breakEvenTurns } = box.json(['prune', ID], 3).trade;
    expect(breakEvenTurns / ((19 * S) / D - 20)).toBeCloseTo(1, 2);
    box.json(['prune', ID, '--max-break-even', String(Math.floor(breakEvenTurns))], 3);
    expect(prune('--max-break-even', String(Math.ceil(breakEvenTurns))).status).toBe('written');
  });

  test('--free passes the money gate, and gives the cost', async () => {
    await session({ calls: little, warm: true });
    expect(box.run(['prune', ID, '--free', '1%']).stdout).toMatch(/The cut costs \$0\.\d+ once[^]*Wrote /);
  });

  test('auto waits for a cold cache when the cut is small, however soon it would pay', async () => {
    await session({ calls: [glob(filler('glob', 9000))], warm: true });
    expect(box.json(['prune', ID, '--policy', 'auto'], 3).refusal.message).toMatch(/auto finds no cut/);
  });

  describe('a client that has the session open', () => {
    async function openIn(client) {
      await session();
      fs.mkdirSync(join(box.config, 'sessions'));
      fs.writeFileSync(join(box.config, 'sessions', 'torn.json'), '{"pid":');
      fs.writeFileSync(join(box.config, 'sessions', '1.json'), JSON.stringify({ sessionId: ID, ...client }));
    }

    test('stops all but --allow-running and --dry-run', async () => {
      await openIn({ pid: process.pid });
      expect(box.json(['prune', ID, '--force'], 3).refusal).toMatchObject({
        reason: 'running',
        commands: [`winnow prune ${ID} --force --json --allow-running`],
      });
      expect(box.run(['prune', ID, '--print-id'])).toMatchObject({ status: 3, stdout: '' });
      expect([prune('--dry-run').status, prune('--allow-running').status]).toEqual(['dry-run', 'written']);
    });

    test.each([
      ['has exited', () => ({ pid: spawnSync('true').pid })],
      ['runs another session', () => ({ pid: process.pid, sessionId: 'other' })],
      ...(fs.existsSync('/proc/self/stat')
        ? [['has left its process id to another', () => ({ pid: process.pid, procStart: '1' })]]
        : []),
    ])('is none if it %s', async (_, client) => {
      await openIn(client());
      expect(prune().status).toBe('written');
    });
  });
});

describe('naming things', () => {
  test('--print-id prints the id to resume and nothing else', async () => {
    await session();
    const { stdout, status } = box.run(['prune', ID.slice(0, 6), '--print-id']);
    expect([status, stdout]).toEqual([0, `${prune().fork.id}\n`]);
    expect(box.run(['prune', stdout.trim(), '--print-id']).stdout).toBe(stdout);
  });

  test('--out takes a folder or a file, and overwrites neither', async () => {
    await session();
    const { fork, copyTo } = prune('--out', 'new/é f');
    expect(fork.path).toBe(join(box.root, 'new/é f', `${fork.id}.jsonl`));
    expect(copyTo).toBe(join(box.project, `${fork.id}.jsonl`));
    expect(prune('--out', 'f.jsonl').fork).toEqual({ ...fork, path: join(box.root, 'f.jsonl') });
    const source = join(box.project, `${ID}.jsonl`);
    const before = fs.readFileSync(source, 'utf8');
    expect(box.run(['prune', ID, '--out', source])).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('never overwrites'),
    });
    expect(fs.readFileSync(source, 'utf8')).toBe(before);
  });

  test('the resume line changes folder only for a session of another project', async () => {
    const cwd = join(box.root, 'other place');
    fs.mkdirSync(cwd);
    const records = await recorded({ cwd });
    const elsewhere = box.json(['prune', box.write(records, `../other/${ID}.jsonl`)]);
    expect(elsewhere.resume).toBe(`cd '${cwd}' && claude --resume ${elsewhere.fork.id}`);
    box.write(records);
    expect(prune().resume).toBe(`claude --resume ${elsewhere.fork.id}`);
  });

  test.each([
    ['missing', 1, /no session "missing"/],
    ['missing.jsonl', 1, /no such file/],
    ['0000', 1, /matches 2 sessions/],
    ['./config', 1, /not a transcript file/],
    ['00001', 1, /not a Claude Code transcript/],
    ['agent', 1, /no session/],
    ['latest --tier Z', 2, /--tier/],
    ['latest --rule Z9', 2, /--rule/],
    ['latest --free 20', 2, /--free/],
    ['latest --policy auto --tier C', 2, /--tier/],
    ['latest --print-id --dry-run', 2, /--print-id/],
  ])('prune %s exits %i with one line', (args, status, message) => {
    for (const name of ['00001', '00002', 'agent-1']) box.write('notes\n', `${name}.jsonl`);
    const result = box.run(['prune', ...args.split(' ')]);
    expect(result).toMatchObject({ status, stdout: '', stderr: expect.stringMatching(/^winnow: .*\n$/) });
    expect(result.stderr).toMatch(message);
  });
});
