// One case for each judgement that a policy makes, and for each thing that it is told.
import { CUT_POLICIES } from '../../lib/policy/index.ts';
import { scratch } from '../support/cli.js';
import { callId, playOnMock } from '../support/play.js';
import { bash, filler, numbered, read, stepsOf, STUB } from '../support/scripts.js';
import { applyState, runPolicy } from '../support/simulation.js';

const home = scratch();
const policyOf = (id) => CUT_POLICIES.find((entry) => entry.id === id).policy;
const idle = (count, more) =>
  Array.from({ length: count }, (_, index) => ({ calls: [bash(`./step ${index}`, 'ok')], ...more }));
const names = (count) => Array.from({ length: count }, (_, index) => `file_name${index}`).join('\n');
const listing = (tag, bytes) => ({ calls: [bash(`ls ${tag}`, filler(tag, bytes))] });
const BACK = [{ text: 'Done.' }, { prompt: 'Back.', gapSeconds: 5000 }];
const thinking = 'Hmm. '.repeat(40);
const record = async (script) => home.write((await playOnMock(script)).records);

/** The request from which the result of the first step is a pointer; -1 if it never is. */
async function firstCutAt(id, script) {
  const { states } = runPolicy(await record(script), policyOf(id));
  return states.findIndex(({ pointers }) => pointers[callId(script, 0)]);
}

async function toldAtEnd(script, ask) {
  let answer;
  runPolicy(await record(script), (known) => ((answer = ask(known)), {}));
  return answer;
}

describe('what a policy is told', () => {
  test('thinking stays bound on an older model, once some has been signed', async () => {
    const binds = (first) =>
      toldAtEnd(
        { model: 'claude-opus-5-6', steps: [first, { model: 'claude-opus-4-8' }] },
        (known) => known.bindsThinking,
      );
    expect([await binds({ thinking }), await binds({})]).toEqual([true, false]);
  });

  test('a warm cut beyond the look-back writes the whole conversation again', async () => {
    const rewritten = (after) =>
      toldAtEnd(
        { steps: [listing('a', 30_400), ...idle(1), listing('b', 3040), ...idle(after)] },
        (known) => known.turn > 3 && known.weigh(3, 1000, 'warm').S,
      );
    expect(await rewritten(3)).toBeLessThan(2000);
    expect(await rewritten(15)).toBeGreaterThan(11_000);
  });
});

test('a subagent cannot be resumed, so it is never pruned', async () => {
  const steps = [listing('a'), ...idle(7), ...BACK];
  expect(await firstCutAt('prune-CB', { steps })).toBe(9);
  expect(await firstCutAt('prune-CB', { steps, agentId: 'a1' })).toBe(-1);
});

test('a result that could be cut stays once a stub refers to it', async () => {
  const steps = (again) => [
    { calls: [bash('sed -n 1,200p /a.ts', filler('a'))] },
    ...idle(12, { text: filler('talk', 9000) }),
    { text: 'Done.' },
    { prompt: 'Still warm.', calls: [read('/a.ts', again)] },
    ...BACK,
  ];
  expect(await firstCutAt('prune-CB', { steps: steps('1\tchanged') })).toBe(16);
  expect(await firstCutAt('prune-CB', { steps: steps(STUB) })).toBe(-1);
});

test('the notes on stubs whose text was cut are paid for', async () => {
  const stubs = Array(20).fill({ calls: [read('/a.ts', STUB)] });
  const script = { steps: [{ calls: [bash('sed -n 1,200p /a.ts', filler('a'))] }, ...idle(2), ...stubs, {}] };
  const { billUsd, netUsd, states } = runPolicy(await record(script), policyOf('filter'));
  const { api } = await playOnMock(script, { rewrite: (body, step) => applyState(body, states[step]) });
  expect(Object.values(states.at(-1).notes)).toEqual(Array(20).fill(expect.stringContaining('winnow')));
  expect(Math.abs((billUsd - netUsd) / api.billUsd() - 1)).toBeLessThan(0.01);
});

test('where thinking is bound, the filter gives up once nearly every reply thinks', async () => {
  const defers = async (more) => {
    const script = { model: 'claude-opus-5-6', steps: [...idle(60, more), listing('a', 9000), {}] };
    return runPolicy(await record(script), policyOf('filter')).states.at(-1).deferred.length;
  };
  expect([await defers({}), await defers({ thinking })]).toEqual([1, 0]);
});

describe('auto', () => {
  const risky = { calls: [bash('ls', names(3000))] };

  test('leaves a result full of new names while the cache is warm', async () => {
    expect(await firstCutAt('auto', { steps: [risky, ...idle(20)] })).toBe(-1);
  });

  test('takes a change of model for a cold cache', async () => {
    const steps = [risky, ...idle(9), ...idle(1, { model: 'claude-opus-4-5' })];
    expect(await firstCutAt('auto', { steps })).toBe(10);
  });
});

describe('the published baselines', () => {
  test('masking cuts a result once ten more requests have carried it', async () => {
    expect(await firstCutAt('mask-10', { steps: [listing('a'), ...idle(15)] })).toBe(12);
  });

  test.each([
    [15_000, 7],
    [12_000, -1],
  ])('Self-GC cuts while warm only at 30%% of the context: %d bytes', async (bytes, expected) => {
    expect(await firstCutAt('self-gc', { steps: [listing('a', bytes), ...idle(9)] })).toBe(expected);
  });
});

describe('prune --free', () => {
  const cutSteps = async (script, tokens) =>
    home
      .json(['prune', await record(script), '--dry-run', '--free', tokens])
      .stripped.map(({ toolUseId }) => script.steps.findIndex((_, step) => callId({}, step) === toolUseId));

  test('goes by the risk of the rule, then by how little is new in a result', async () => {
    const steps = stepsOf([
      read('/a.ts', numbered('a', 1, 900)),
      bash('ls a', names(700)),
      bash('ls b', filler('b', 9000)),
    ]);
    expect(await cutSteps({ steps }, '2000')).toEqual([2]);
    expect(await cutSteps({ steps }, '5000')).toEqual([1, 2]);
  });

  test('cuts as late as it can, where that spares thinking', async () => {
    const steps = stepsOf([
      bash('ls a', filler('a', 20_000)),
      bash('./run', 'ok'),
      bash('ls b', filler('b', 9000)),
    ]);
    steps[1].thinking = thinking;
    expect(await cutSteps({ steps, model: 'claude-opus-4-8' }, '2000')).toEqual([0]);
    expect(await cutSteps({ steps, model: 'claude-opus-5-6' }, '2000')).toEqual([2]);
  });
});
