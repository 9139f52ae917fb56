import fc from 'fast-check';
import { auto } from '../../lib/policy/auto.ts';
import { scratch } from '../support/cli.js';
import { sessionId } from '../support/dialogue.js';
import { playOnMock } from '../support/play.js';
import { assistant, boundary, call, result, summary, usage, user } from '../support/records.js';
import { bash, filler, scripts, seeded, stepsOf } from '../support/scripts.js';
import { applyState, runPolicy } from '../support/simulation.js';

const home = scratch();
const row = (report, id) => report.policies.find((each) => each.id === id);
const idle = (count, more) =>
  Array.from({ length: count }, (_, index) => ({ calls: [bash(`./step ${index}`, 'ok')], ...more }));

describe('autoWithoutHead is what auto nets where a breakpoint inside a read prefix writes no entry', () => {
  async function netsOf(script) {
    const path = home.write((await playOnMock(script)).records);
    const { states, billUsd } = runPolicy(path, auto);
    const rewrite = (body, step) => applyState(body, states[step]);
    const { api } = await playOnMock(script, { rewrite, writesInsideRead: false });
    const report = home.json(['replay', path]);
    expect(Math.abs(report.autoWithoutHead.netUsd - (billUsd - api.billUsd())) / billUsd).toBeLessThan(0.005);
    return [row(report, 'auto').netShare, report.autoWithoutHead.netShare];
  }
  const page = { name: 'WebFetch', input: { url: 'https://example.com' }, result: filler('page', 30_000) };
  const talk = idle(30, { text: filler('talk') });

  test('hardly less, where the spare breakpoint looks back to a live entry', async () => {
    const [sure, cautious] = await netsOf({ steps: [...talk, { calls: [page] }, ...idle(50)] });
    expect(cautious).toBeGreaterThan(0);
    expect(sure - cautious).toBeLessThan(0.005);
  });

  test('much less, where those entries have expired', async () => {
    const slow = idle(50, { gapSeconds: 200 });
    const [sure, cautious] = await netsOf({ ttl: '5m', steps: [...talk, { calls: [page] }, ...slow] });
    expect(sure - cautious).toBeGreaterThan(0.03);
  });

  test('on any session', () =>
    fc.assert(
      fc.asyncProperty(
        scripts({ minSteps: 40, maxSteps: 70 }),
        async (script) => void (await netsOf(script)),
      ),
      { ...seeded(10), endOnFailure: true },
    ));
});

test('a cut result that a compaction keeps goes on saving, and is counted once', () => {
  const filterRow = (kept) => {
    const records = [
      user('u', null),
      call('a', 'u', { usage: usage(20_000) }),
      result('a', filler('x', 30_400)),
      assistant('b', 'ra', { usage: usage(20_000, 10, { cache_creation_input_tokens: 10_050 }) }),
      user('v', 'b'),
      assistant('c', 'v', { usage: usage(30_050, 10, { cache_creation_input_tokens: 20 }) }),
      boundary('k', 'c', { trigger: 'manual', preservedMessages: { uuids: kept, anchorUuid: 's' } }),
      summary('s', 'k'),
    ];
    for (let turn = 0; turn < 10; turn++) {
      records.push(user(`p${turn}`, records.at(-1).uuid));
      records.push(assistant(`q${turn}`, `p${turn}`, { usage: usage(31_000 + 20 * turn) }));
    }
    return row(home.json(['replay', home.write(records)]), 'filter');
  };
  const [keeping, leaving] = [filterRow(['a', 'ra', 'b', 'v', 'c']), filterRow([])];
  expect([keeping.removed, leaving.removed]).toEqual([1, 1]);
  // Ten reads of 10,000 tokens, at $0.50 a million.
  expect(keeping.netUsd - leaving.netUsd).toBeCloseTo(0.05, 2);
});

test('a saving that rests on one session of many is not advised', async () => {
  const advised = async (gaps) => {
    const other = scratch();
    for (const [index, gapSeconds] of gaps.entries()) {
      const calls = index === 0 ? Array(12).fill(bash('./a', 'ok')) : [bash('./a', 'ok')];
      const steps = stepsOf(calls, 1).map((step) => ({ ...step, gapSeconds }));
      other.write((await playOnMock({ sessionId: sessionId(index + 1), ttl: '5m', steps })).records);
    }
    const { cacheTtl, verdict } = other.json(['replay']);
    expect(cacheTtl.find(({ ttl }) => ttl === '1h').netShare).toBeGreaterThan(0.05);
    return JSON.stringify(verdict.map(({ commands }) => commands)).includes('promptCacheTtl');
  };
  expect(await advised([600, 600, 600, 600, 600])).toBe(true);
  expect(await advised([600, 10, 10, 10, 10])).toBe(false);
});
