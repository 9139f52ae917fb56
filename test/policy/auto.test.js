import { auto } from '../../lib/policy/auto.ts';
import { scratch } from '../support/cli.js';
import { callId, playOnMock } from '../support/play.js';
import { bash, filler, read } from '../support/scripts.js';
import { applyState, runPolicy } from '../support/simulation.js';

const home = scratch();
const names = (tag, count = 100) =>
  Array.from({ length: count }, (_, index) => `${tag}_name${index}`).join('\n');
const idle = (count, more) =>
  Array.from({ length: count }, (_, index) => ({ calls: [bash(`./step ${index}`, 'ok')], ...more }));
const page = (tag) => ({
  name: 'WebFetch',
  input: { url: 'https://example.com' },
  result: filler(tag, 30_000),
});

async function run(steps, more) {
  const script = { steps: [{ prompt: 'Start.', ...steps[0] }, ...steps.slice(1)], ...more };
  const outcome = runPolicy(home.write((await playOnMock(script)).records), auto);
  return {
    ...outcome,
    script,
    goneAt: (step) => outcome.states.findIndex(({ pointers }) => pointers[callId({}, step)]),
  };
}

test.each([
  ['plain output of any command', bash('cd app && ./report', filler('x')), 2],
  ['a passing test run, however many names it holds', bash('npm test', names('test')), 2],
  ['a listing full of new names', bash('ls', names('file')), -1],
  ['a document', read('/docs/plan-of-work.txt', filler('x')), -1],
  ["a subagent's report", { name: 'Agent', input: {}, result: filler('x') }, -1],
])('on arrival: %s', async (_, call, expected) => {
  expect((await run([{ calls: [call] }, ...idle(3)])).goneAt(0)).toBe(expected);
});

test('once the cache is cold, it cuts everything eligible but what steers the work', async () => {
  const answer = { name: 'AskUserQuestion', input: {}, result: filler('answer') };
  const { goneAt } = await run([
    { calls: [bash('ls', names('file'))] },
    { calls: [answer] },
    ...idle(8),
    { gapSeconds: 4000 },
  ]);
  expect([goneAt(0), goneAt(1)]).toEqual([10, -1]);
});

test('a warm cut waits for the spare breakpoint, and so reads its head from the cache', async () => {
  const { states, script, goneAt, netUsd } = await run([
    ...idle(30, { text: filler('talk') }),
    { calls: [page('a')] },
    ...idle(50),
  ]);
  const cutAt = goneAt(30);
  expect(states.slice(cutAt - 2, cutAt + 1).map(({ spareBreakpoint }) => spareBreakpoint)).toEqual([
    null,
    31,
    31,
  ]);
  const { api } = await playOnMock(script, { rewrite: (body, step) => applyState(body, states[step]) });
  expect(api.requests[cutAt].usage.cache_creation_input_tokens).toBeLessThan(1000);
  expect(netUsd).toBeGreaterThan(0);
});

test('it leaves a warm cache alone where too much would be written again', async () => {
  const { goneAt } = await run([{ calls: [page('a')] }, ...idle(12, { text: filler('talk', 30_000) })]);
  expect(goneAt(0)).toBe(-1);
});

test('where thinking is bound, it waits for the open call to close, and drops only the later thinking', async () => {
  const thinking = 'Hmm. '.repeat(40);
  const steps = [
    { thinking, calls: [page('a')] },
    ...idle(10, { thinking }),
    { text: 'Done.' },
    { prompt: 'More.' },
  ];
  const bound = await run(steps, { model: 'claude-opus-5-6' });
  expect(bound.goneAt(0)).toBe(12);
  expect(bound.states.at(-1).thinkingDropped).toEqual([1, 2, 3, 4, 5, 6, 7, 8, 9, 10]);

  const older = await run(steps, { model: 'claude-opus-4-8' });
  expect(older.goneAt(0)).toBe(8);
  expect(older.states.at(-1).thinkingDropped).toEqual([]);
});
