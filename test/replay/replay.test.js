import fs from 'node:fs';
import { join } from 'node:path';
import { FIXTURES, scratch } from '../support/cli.js';
import { playOnMock, toJsonl } from '../support/play.js';
import { bash, filler, stepsOf } from '../support/scripts.js';

const id = (n) => `0000000${n}-0000-4000-8000-000000000000`;
const listings = (count) =>
  Array.from({ length: count }, (_, index) => bash(`ls ${index}`, filler(index, 9000)));
const session = (more, options) => playOnMock({ steps: stepsOf(listings(4)), ...more }, options);
const row = (report, policy) => report.policies.find((each) => each.id === policy);
const sum = (values) => values.reduce((a, b) => a + b, 0);

describe('the bill', () => {
  test('is what was charged, with subagents, and counts a repeated request once', async () => {
    const home = scratch();
    const main = await session({ sessionId: id(1) });
    const agent = await session({
      sessionId: id(1),
      agentId: 'a1',
      model: 'claude-haiku-4-5',
      ttl: '5m',
      steps: [{ prompt: 'Look around.', calls: listings(2) }, {}],
    });
    const path = home.write(main.records);
    home.write(agent.records, `${id(1)}/subagents/agent-a1.jsonl`);
    const alone = home.json(['replay', path]);
    home.write(main.records.slice(0, 9), `${id(2)}.jsonl`);

    const report = home.json(['replay']);
    const usages = [...main.api.requests, ...agent.api.requests].map(({ usage }) => usage);
    expect(report).toMatchObject({ sessions: 1, requests: usages.length, simulation: true });
    expect(report.tokens.cacheRead).toBe(sum(usages.map((usage) => usage.cache_read_input_tokens)));
    expect(report.billUsd).toBeCloseTo(main.api.billUsd() + agent.api.billUsd(), 9);
    expect(report.policies.map(({ netUsd }) => netUsd)).toEqual(
      alone.policies.map(({ netUsd }) => expect.closeTo(netUsd, 9)),
    );
    expect(sum(Object.values(report.spendUsd))).toBeCloseTo(report.billUsd, 9);
    expect(Math.min(...Object.values(report.spendUsd))).toBeGreaterThanOrEqual(0);
  });

  test('names a model without a price, and takes one from a file', async () => {
    const home = scratch();
    const { records, api } = await session();
    home.write(toJsonl(records).replaceAll('claude-opus-4-6', 'acme-1'), 'a.jsonl');
    expect(home.json(['replay'])).toMatchObject({
      billUsd: 0,
      unpriced: [{ model: 'acme-1', requests: 11 }],
    });
    expect(home.run(['replay']).stdout).toMatch(/Not priced.*acme-1/);

    fs.writeFileSync(join(home.root, 'prices.json'), '{"acme-1": {"input": 10, "output": 50, "beta": 0.1}}');
    expect(home.json(['replay', '--prices', 'prices.json']).billUsd).toBeCloseTo(2 * api.billUsd(), 9);
  });
});

describe('what-ifs', () => {
  const steps = stepsOf(listings(6)).map((step, index) => ({
    ...step,
    gapSeconds: [10, 10, 900, 10, 5000][index % 5],
  }));

  test.each([
    ['1h', '5m'],
    ['5m', '1h'],
  ])('from the %s cache to the %s one matches the mock', async (recorded, other) => {
    const home = scratch();
    const [before, after] = [await session({ steps, ttl: recorded }), await session({ steps, ttl: other })];
    home.write(before.records);
    const { cacheTtl } = home.json(['replay']);
    expect(cacheTtl.find(({ ttl }) => ttl === other).netUsd).toBeCloseTo(
      before.api.billUsd() - after.api.billUsd(),
      9,
    );
    expect(cacheTtl.find(({ ttl }) => ttl === recorded)).toMatchObject({
      netUsd: 0,
      setting: 'promptCacheTtl',
    });
    expect(home.json(['replay', '--ttl', other]).billUsd).toBeCloseTo(after.api.billUsd(), 9);
  });

  test('--as-model gives what that model would have recorded', async () => {
    const thoughtful = steps.map((step, index) => ({
      ...step,

      thinking: index % 3 ? undefined : 'Hmm. '.repeat(90),
    }));
    thoughtful.push({ prompt: 'Back.', gapSeconds: 9000 });
    const [older, newer] = [scratch(), scratch()];
    older.write((await session({ steps: thoughtful, model: 'claude-opus-4-8' })).records);
    newer.write((await session({ steps: thoughtful, model: 'claude-opus-5-6' })).records);
    const asNewer = older.json(['replay', '--as-model', 'claude-opus-5-6']);
    expect(asNewer.policies).toEqual(newer.json(['replay']).policies);
    expect(row(asNewer, 'filter').needsAllowBound).toBe(true);
    expect(row(asNewer, 'prune-CB').thinkingTokens).toBeGreaterThan(0);
    expect(row(older.json(['replay']), 'auto')).toMatchObject({ needsAllowBound: false, thinkingTokens: 0 });
  });

  test('--since, --until and --project choose requests', async () => {
    const home = scratch();
    home.write(
      (await session({ sessionId: id(1), cwd: '/home/dev/shop' }, { start: '2026-11-01T12:00Z' })).records,
    );
    home.write((await session({ sessionId: id(2), cwd: '/home/dev/blog' }, { start: new Date() })).records);
    const chosen = (...args) => home.json(['replay', ...args]).bySession.map((each) => each.id);
    expect(chosen('--since', '1d')).toEqual([id(2)]);
    expect(chosen('--since', '2026-11-01', '--until', '2026-11-01')).toEqual([id(1)]);
    expect(chosen('--project', 'dev/blog')).toEqual([id(2)]);
    expect(home.run(['replay', '--project', 'nowhere']).stdout).toMatch(/^No billed requests/);
    expect(home.run(['replay', '--since', '2026-02-30'])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('--since'),
    });
  });
});

test('a pruner row does what prune does at the same boundary', async () => {
  const home = scratch();
  const before = stepsOf(listings(3));
  const { records } = await playOnMock({ steps: [...before, { prompt: 'Back.', gapSeconds: 9000 }, {}, {}] });
  const { cut } = home.json(['replay', home.write(records)]).bySession[0];
  const { trade } = home.json([
    'prune',
    home.write((await playOnMock({ steps: before })).records),
    '--dry-run',
  ]);
  expect({ ...cut, S: Math.round(cut.S), D: Math.round(cut.D) }).toEqual({
    S: trade.S,
    D: trade.D,
    breakEvenTurns: 0,
    turnsFollowed: 2,
    cold: true,
    made: true,
  });
});

describe('the report', () => {
  const home = scratch();

  test('has a range around each net, the same on every run', () => {
    const report = home.json(['replay', FIXTURES]);
    for (const {
      netShare,
      netShareRange: [low, high],
    } of report.policies.filter(({ netUsd }) => netUsd !== 0)) {
      expect(low).toBeLessThan(netShare);
      expect(high).toBeGreaterThan(netShare);
    }
    expect(home.json(['replay', FIXTURES])).toEqual(report);
  });

  test('says when nothing is worth doing', async () => {
    const { records } = await playOnMock({ ttl: '5m', steps: stepsOf([]) });
    expect(home.run(['replay', home.write(records)]).stdout).toContain('Nothing is worth doing');
  });

  test('advises the cache setting where that saves the most', async () => {
    const { records } = await playOnMock({
      ttl: '5m',
      steps: stepsOf([]).map((step) => ({ ...step, gapSeconds: 600 })),
    });
    expect(home.json(['replay', home.write(records)]).verdict[0].commands).toEqual([
      '"promptCacheTtl": "1h"',
    ]);
  });
});

describe('trouble', () => {
  test('one bad file stops nothing, and is named', async () => {
    const home = scratch();
    const text = toJsonl((await session()).records);
    home.write(`${text.replace('\n', '\n{"type":\n')}{"torn`, 'damaged.jsonl');
    home.write('a,b\n1,2\n', 'table.jsonl');
    fs.symlinkSync('nowhere', join(home.project, 'gone.jsonl'));
    fs.symlinkSync('.', join(home.project, 'loop'));
    const { status, stdout, stderr } = home.run(['replay']);
    expect([status, stdout.split(':')[0]]).toEqual([0, '1 session, 11 requests']);
    for (const named of ['damaged.jsonl:2: damaged', 'torn last line', 'table.jsonl is not', 'gone.jsonl'])
      expect(stderr).toContain(named);
  });

  test.each([
    [[], /no transcripts/],
    [['missing'], /no such file or folder: missing/],
    [['notes.txt'], /not a Claude Code transcript/],
    [['--ledger', 'missing'], /--ledger/],
  ])('replay %j fails in one line', (args, message) => {
    const home = scratch();
    fs.writeFileSync(join(home.root, 'notes.txt'), 'hello\n');
    const { status, stderr } = home.run(['replay', ...args]);
    expect([status, stderr.trimEnd().split('\n')]).toEqual([1, [expect.stringMatching(message)]]);
  });

  test('--html never replaces a transcript', async () => {
    const home = scratch();
    const path = home.write((await session()).records);
    const before = fs.readFileSync(path);
    expect(home.run(['replay', '--html', path]).status).toBe(2);
    expect(fs.readFileSync(path)).toEqual(before);
  });
});

test('any number of workers gives the same output', async () => {
  const home = scratch();
  const text = toJsonl((await session()).records);
  // Unknown records make each file a batch of its own, at little cost.
  const ballast = `${JSON.stringify({ type: 'note', text: 'x'.repeat(5e6) })}\n`;
  for (let copy = 0; copy < 8; copy++)
    home.write(text.replace(/"(msg|req)_/g, `"$1_${copy >> 1}`) + ballast, `${id(copy)}.jsonl`);
  const [one, three] = ['1', '3'].map((workers) => home.json(['replay', '--workers', workers]));
  expect(one.requests).toBe(44);
  expect(three).toEqual(one);
});
