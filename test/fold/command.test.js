import fs from 'node:fs';
import { join } from 'node:path';
import { readRecords, scratch } from '../support/cli.js';
import { SESSION } from '../support/records.js';
import { BYTES_PER_TOKEN, lines, PREFIX_TOKENS, Script } from './script.js';

const long = (options) => new Script(options).say('Fix the login page.').work(20);
const logIn = (path) =>
  readRecords(path).findLast(({ isCompactSummary }) => isCompactSummary).message.content;

function setUp(script = long()) {
  const box = scratch();
  return { box, path: box.write(script.records) };
}

test('a fold leaves its source alone, and gives the same fork each time', () => {
  const { box, path } = setUp();
  fs.mkdirSync(join(box.config, 'tasks', SESSION), { recursive: true });
  fs.writeFileSync(join(box.config, 'tasks', SESSION, '1.json'), '{}');
  const before = fs.readFileSync(path);
  expect(box.json(['fold', SESSION, '--dry-run']).status).toBe('dry-run');
  expect(fs.readdirSync(box.project)).toHaveLength(1);

  const { status, fork } = box.json(['fold', SESSION]);
  expect([status, fork.reused]).toEqual(['written', false]);
  expect(box.json(['fold', SESSION]).fork).toEqual({ ...fork, reused: true });
  expect(fs.readFileSync(path).equals(before)).toBe(true);
  expect(fs.readdirSync(join(box.config, 'tasks', fork.id))).toEqual(['1.json']);
  expect(readRecords(fork.path).at(-1).customTitle).toBe(
    `Fix the login page. (winnow fold ${fork.id.slice(0, 8)})`,
  );
});

test('the fork is what the report said, bills as its source, and has nothing more to fold', () => {
  const { box, path } = setUp(long().attach({ type: 'date', date: 'today' }));
  const { fork, contextTokens } = box.json(['fold', SESSION]);
  const listed = Object.fromEntries(box.json(['sessions']).sessions.map((row) => [row.id, row]));
  expect(listed[SESSION].foldFreesTokens).toBe(contextTokens.before - contextTokens.after);
  expect(listed[fork.id]).toMatchObject({ foldFreesTokens: 0, cold: true });
  expect(listed[fork.id].contextTokens / contextTokens.after).toBeCloseTo(1, 2);
  expect(box.json(['fold', fork.id]).status).toBe('nothing');
  expect(box.json(['replay', fork.path]).billUsd).toBe(box.json(['replay', path]).billUsd);

  const { usage } = readRecords(fork.path).findLast(({ type }) => type === 'assistant').message;
  expect(usage.cache_read_input_tokens / contextTokens.after).toBeCloseTo(1, 2);
});

test("the log's commands and ids work with the source deleted", () => {
  const { box, path } = setUp();
  const { fork } = box.json(['fold', SESSION]);
  fs.rmSync(path);
  const log = logIn(fork.path);
  expect(log).toContain(`winnow recover ${fork.id} <id>`);
  const [, id] = /^(r\w+) Bash make part1$/m.exec(log);
  expect(box.run(['recover', fork.id, id]).stdout).toContain(lines('OUTPUT', 600));
});

test('it states what it costs, beside /compact', () => {
  const { box } = setUp(long({ start: Date.now() - 5000 }));
  const { cold, contextTokens, trade, compact } = box.json(['fold', SESSION, '--dry-run']);
  // Opus 5.6 costs $4 a million input tokens, 1.25 times that to write to the cache and 0.05 times to read.
  const usd = (tokens) => (tokens * 4) / 1e6;
  const { before, after } = contextTokens;
  expect(cold).toBe(false);
  expect(trade.earnedPerTurnUsd).toBeCloseTo(usd(0.05 * (before - after)), 6);
  expect(trade.paidOnceUsd).toBeCloseTo(
    usd(1.25 * (after - PREFIX_TOKENS) - 0.05 * (before - PREFIX_TOKENS)),
    3,
  );
  expect(compact.paidOnceUsd).toBeGreaterThan(trade.paidOnceUsd + 0.1);
  const text = box.run(['fold', SESSION]).stdout.replace(/\s+/g, ' ');
  expect(text).toMatch(
    /^Context: [\d,]+ → [\d,]+ tokens.* 1 message of yours word for word.*The fold costs \$.*\/compact would leave.*claude --resume/,
  );
});

test('--if-pays folds a long session, and leaves a small gain to --force', () => {
  expect(setUp().box.json(['fold', SESSION, '--if-pays']).status).toBe('written');
  const { box } = setUp(new Script().say('Fix it.').work(3));
  expect(box.json(['fold', SESSION, '--if-pays'], 3)).toMatchObject({
    status: 'refused',
    refusal: { reason: 'small' },
  });
  expect(box.run(['fold', SESSION, '--if-pays', '--print-id'])).toMatchObject({
    status: 0,
    stdout: `${SESSION}\n`,
  });
  expect(box.json(['fold', SESSION, '--if-pays', '--force']).status).toBe('written');
});

test('a running session is refused', () => {
  const { box } = setUp();
  fs.mkdirSync(join(box.config, 'sessions'));
  fs.writeFileSync(
    join(box.config, 'sessions', `${process.pid}.json`),
    JSON.stringify({ pid: process.pid, sessionId: SESSION }),
  );
  expect(box.json(['fold', SESSION], 3).refusal.reason).toBe('running');
  expect(box.json(['fold', SESSION, '--allow-running']).status).toBe('written');
});

test('prune points to a fold only where that frees much more', () => {
  const hint = (script) => setUp(script).box.run(['prune', SESSION, '--dry-run']).stdout;
  const talk = new Script().say('Tell me.');
  for (let count = 0; count < 20; count++) talk.answer(lines('Words', 600)).say('More.');
  expect(hint(talk)).toContain('winnow fold ');
  expect(hint(new Script().say('Fix it.').work(1))).not.toContain('winnow fold ');
});

test('a file saved with CRLF, a byte-order mark and other key order gives the same log', () => {
  const script = long();
  const { box } = setUp(script);
  const reordered = script.records.map((record) =>
    JSON.stringify(Object.fromEntries(Object.entries(record).reverse())),
  );
  const other = scratch();
  other.write(`\ufeff${reordered.join('\r\n')}\r\n`, `${SESSION}.jsonl`);
  expect(logIn(other.json(['fold', SESSION]).fork.path)).toBe(logIn(box.json(['fold', SESSION]).fork.path));
});

const times = (count, step) => (script) => {
  for (let index = 0; index < count; index++) step(script, index);
};
const EXTREMES = {
  'huge pastes': times(8, (script) => script.say(lines('Paste', 4000)).answer('Read.')),
  'huge skills': times(8, (script, index) => script.skill(`skill${index}`, lines('Step', 4000))),
  'many files': times(2500, (script, index) =>
    script.use('Write', { file_path: `/code/app/deep/folder/file${index}.ts`, content: lines('Code', 7) }),
  ),
  'thousands of prompts': times(3000, (script, index) =>
    script.say(lines(`Ask ${index}`, 4)).answer(lines('Reply', 4)),
  ),
  'huge last results': (script) => script.use('Read', { file_path: '/a' }, lines('Output', 25_000)),
  'a huge last prompt': (script) => script.answer('Yes.').say(lines('Paste', 25_000)),
};
EXTREMES['all of those'] = (
  (steps) => (script) =>
    steps.forEach((step) => step(script))
)(Object.values(EXTREMES));

test.each(Object.keys(EXTREMES))(
  'with %s, a fold leaves at most 45k tokens above the starting prefix',
  (name) => {
    const script = new Script().say('Start.').answer('Yes.');
    EXTREMES[name](script);
    const { fork, contextTokens } = setUp(script).box.json(['fold', SESSION]);
    expect(contextTokens.before).toBeGreaterThan(250_000);
    expect(contextTokens.after).toBeLessThanOrEqual(PREFIX_TOKENS + 45_000);

    // The same from the file's own bytes.
    const records = readRecords(fork.path);
    const kept = new Set(
      records.findLast(({ compactMetadata }) => compactMetadata).compactMetadata.preservedMessages?.uuids,
    );
    const tail = records.filter(({ uuid }) => kept.has(uuid)).map(({ message }) => message?.content);
    expect(Buffer.byteLength(logIn(fork.path) + JSON.stringify(tail)) / BYTES_PER_TOKEN).toBeLessThanOrEqual(
      45_000,
    );
  },
);
