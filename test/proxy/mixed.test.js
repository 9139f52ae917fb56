// Sessions that go through the filter only some of the time: resumed without it, switched off, moved between models.
import fs from 'node:fs';
import fc from 'fast-check';
import { createApi } from '../mock-api/index.js';
import { readRecords } from '../support/cli.js';
import { play, playOnMock, replyFor, sendTo } from '../support/play.js';
import { bash, filler, read, seeded } from '../support/scripts.js';
import { BINDING, createFilter, OLDER, pointersIn, SESSION } from './support.js';

const THINKING = 'Let me think about this. '.repeat(20);
const RUNS = Number(process.env.MIXED_RUNS ?? 25);

/** As a gateway that calls every call `call_0` would pass a request on. */
function withOwnIds(body) {
  let uses = 0;
  return JSON.parse(JSON.stringify(body).replaceAll('"call_0"', () => `"call_${uses++ >> 1}"`));
}

/** A step's `way` holds from there on: `filter`, `plain` (no proxy) or `off` (the off switch). */
async function playMixed(
  script,
  { stripsThinking = 'recorded', requestIds = true, isChecked = true, ...options } = {},
) {
  const filter = createFilter(options);
  const api = createApi({ now: filter.clock.now, reply: replyFor(script) });
  // The API does not check the signatures of older accounts, as it checks none on Opus 5.
  const deliver = async (body, headers) => {
    const sent = { ...withOwnIds(body), ...(!isChecked && { model: 'claude-opus-5' }) };
    const { message, requestId } = await sendTo(api)(sent, headers);
    return { message: { ...message, model: body.model }, requestId };
  };
  let way = 'filter';
  const send = async (body, headers) => {
    const next = script.steps[headers['x-play-step']].way ?? way;
    if (way === 'plain' && next !== way) filter.restart();
    way = next;
    if (way === 'off') fs.writeFileSync(filter.offSwitch, '');
    else fs.rmSync(filter.offSwitch, { force: true });
    const rewrite = way === 'plain' ? undefined : filter.rewrite(body, headers);
    if (!rewrite) return deliver(body, headers);
    try {
      const answer = await deliver(JSON.parse(rewrite.bytes), headers);
      rewrite.accepted(requestIds ? answer.requestId : undefined);
      return answer;
    } catch {
      // As the server does after a 400.
      const answer = await deliver(body, headers);
      rewrite.bypass();
      return answer;
    }
  };
  const { records } = await play(script, { send, clock: filter.clock, stripsThinking });
  const transcript = filter.home.write(records);
  return { api, home: filter.home, transcript, lastSent: api.requests.at(-1).body };
}

/** The request with which the client would resume a file. */
function resumed(path, { system, tools }) {
  let messages = [];
  for (const { message, attachment, subtype } of readRecords(path)) {
    if (subtype === 'compact_boundary') messages = [];
    if (attachment?.type === 'thinking_stripped')
      for (const each of messages) each.content = each.content.filter(({ type }) => type !== 'thinking');
    if (!message) continue;
    const content =
      typeof message.content === 'string' ? [{ type: 'text', text: message.content }] : message.content;
    if (messages.at(-1)?.role === message.role) messages.at(-1).content.push(...content);
    else messages.push({ role: message.role, content: [...content] });
  }
  messages.push({ role: 'user', content: [{ type: 'text', text: 'Go on.' }] });
  return { model: BINDING, max_tokens: 1000, thinking: { type: 'adaptive' }, system, tools, messages };
}

const thinkingIn = ({ messages }) =>
  messages.flatMap(({ content }) => content).filter(({ type }) => type === 'thinking');
const refusalOf = (body) => createApi().handle(body).body.error?.message;

const listing = (tag, bytes = 9000) => ({ calls: [bash('ls', filler(tag, bytes))] });
const work = (more) => ({ calls: [bash('./work', 'ok')], ...more });
const works = (count) => Array.from({ length: count }, () => work());
const FILTERED = [listing('a'), listing('b', 20_000), ...works(2), { text: 'Done.' }];

const rarely = (oneIn, ...values) =>
  fc.nat(oneIn * values.length - 1).map((roll) => values[oneIn * values.length - 1 - roll]);
const mixes = ({ models, thinking }) =>
  fc
    .array(
      fc.record({
        way: rarely(4, 'filter', 'filter', 'plain', 'off'),
        model: rarely(8, ...models),
        gapSeconds: rarely(10, 5000),
        thinking: rarely(3, thinking),
        kind: fc.constantFrom('listing', 'listing', 'page', 'work', 'answer'),
        bytes: fc.constantFrom(400, 3000, 12_000),
      }),
      { minLength: 6, maxLength: 30, size: 'max' },
    )
    .map((steps) =>
      steps.map(({ kind, bytes, ...step }, index) => ({
        ...step,
        // The client cannot drop the thinking of an open call, so a change comes with a prompt.
        prompt: (step.way ?? step.model) && 'Go on.',
        ...{
          listing: listing(index, bytes),
          page: { calls: [read(`/docs/${index}.md`, filler(index, bytes))] },
          work: work(),
          answer: { text: 'So far, so good.' },
        }[kind],
      })),
    );

describe('a fork', () => {
  test('is accepted by the API after any mix of ways and models', async () => {
    const seen = { forks: 0, carried: 0, stale: 0, kept: 0 };
    const options = fc.record({
      policy: fc.constantFrom('filter', 'auto'),
      allowBound: fc.constantFrom(true, true, false),
      stripsThinking: fc.constantFrom('recorded', 'unrecorded'),
      requestIds: fc.constantFrom(true, true, false),
    });
    const steps = mixes({ models: [OLDER, BINDING], thinking: THINKING });
    await fc.assert(
      fc.asyncProperty(fc.constantFrom(OLDER, BINDING), steps, options, async (model, mix, how) => {
        const script = { model, systemBytes: 6000, steps: [...mix, { model: BINDING, prompt: 'Finish.' }] };
        const { home, lastSent } = await playMixed(script, how);
        const report = home.json(['prune', SESSION, '--force', '--keep-last', '3']);
        if (!report.fork) return;
        const body = resumed(report.fork.path, lastSent);
        expect(refusalOf(body)).toBeUndefined();
        seen.forks++;
        seen.carried += Math.sign(report.carried);
        seen.stale += Math.sign(report.staleThinking?.blocks ?? 0);
        seen.kept += Math.sign(thinkingIn(body).length);
      }),
      { ...seeded(RUNS), endOnFailure: true },
    );
    for (const count of Object.values(seen)) expect(count).toBeGreaterThan(1);
  }, 600_000);

  test('keeps all its thinking where the filter was on throughout, cold starts included', async () => {
    const thought = work({ thinking: THINKING });
    const steps = [...FILTERED, thought, { ...thought, gapSeconds: 5000 }, thought, { text: 'Done.' }];
    const { home, lastSent } = await playMixed({ model: BINDING, steps }, { allowBound: true });
    const report = home.json(['prune', SESSION]);
    const body = resumed(report.fork.path, lastSent);
    expect([report.carried, thinkingIn(body).length, refusalOf(body)]).toEqual([2, 3, undefined]);
  });

  test('drops the thinking of a plain stretch from behind the pointers, and says so', async () => {
    const plain = [work({ way: 'plain', model: BINDING, thinking: THINKING }), { text: 'Done.' }];
    const steps = [...FILTERED, ...plain, work({ way: 'filter', model: OLDER }), { text: 'Done.' }];
    const { home, lastSent } = await playMixed({ steps });
    const report = home.json(['prune', SESSION]);
    expect(report).toMatchObject({ carried: 2, thinking: { blocks: 1 }, staleThinking: { blocks: 1 } });
    expect(refusalOf(resumed(report.fork.path, lastSent))).toBeUndefined();
    expect(home.run(['prune', SESSION]).stdout).toMatch(/1 thinking block .* had to go/);
  });
});

test.each(['plain', 'off'])(
  'results that went out whole again (%s) are not taken for pointers',
  async (way) => {
    const { home, transcript, lastSent } = await playMixed({
      steps: [...FILTERED, work({ way }), ...works(6), {}],
    });
    expect(pointersIn(lastSent)).toEqual([]);
    const report = home.json(['prune', SESSION, '--dry-run', '--force']);
    expect([report.carried, report.stripped.length]).toEqual([0, 2]);
    const empty = home.write('', '../../empty-ledger');
    for (const command of ['inspect', 'replay'])
      expect(home.json([command, transcript])).toEqual(home.json([command, transcript, '--ledger', empty]));
  },
);

describe('savings', () => {
  async function compared(script, options) {
    const { api, home } = await playMixed(script, options);
    const plainUsd = (await playOnMock(script, { rewrite: withOwnIds })).api.billUsd();
    return { report: home.json(['savings']), savedUsd: plainUsd - api.billUsd(), plainUsd };
  }

  test.each([
    ['a plain resume', [work({ way: 'plain' }), ...works(20)], -1],
    ['a plain resume on a cold cache', [work({ way: 'plain', gapSeconds: 5000 }), ...works(20)], 1],
    ['the off switch', [work({ way: 'off' }), ...works(20)], -1],
    [
      'the off switch, and back',
      [work({ way: 'off' }), ...works(25), work({ way: 'filter' }), ...works(3)],
      -1,
    ],
    ['a plain resume, and back', [work({ way: 'plain' }), work(), work({ way: 'filter' }), ...works(40)], 1],
    ['a move to a model that binds thinking', [work({ model: BINDING }), ...works(20)], 1],
  ])("is the difference between the mock's bills after %s", async (_, rest, sign) => {
    const { report, savedUsd } = await compared({ steps: [...FILTERED, ...rest] });
    expect(Math.sign(savedUsd)).toBe(sign);
    expect(Math.abs(report.netUsd - savedUsd)).toBeLessThan(0.001);
  });

  test("is the difference between the mock's bills after any mix of ways", async () => {
    const steps = mixes({ models: [OLDER, BINDING], thinking: THINKING });
    const options = fc.record({
      policy: fc.constantFrom('filter', 'auto'),
      stripsThinking: fc.constantFrom('recorded', 'unrecorded'),
    });
    await fc.assert(
      fc.asyncProperty(fc.constantFrom(OLDER, BINDING), steps, options, async (model, mix, how) => {
        const script = { model, systemBytes: 6000, steps: [...FILTERED, ...mix, {}] };
        const { report, savedUsd, plainUsd } = await compared(script, { ...how, allowBound: true });
        expect(Math.abs(report.netUsd - savedUsd) / plainUsd).toBeLessThan(0.005);
      }),
      { ...seeded(Math.ceil(RUNS / 2)), endOnFailure: true },
    );
  }, 600_000);

  test.each(['recorded', 'unrecorded'])(
    'counts the thinking that the client had to strip (%s)',
    async (stripsThinking) => {
      const thought = work({ thinking: THINKING.repeat(20) });
      const steps = [...FILTERED, thought, { text: 'Done.' }, work({ way: 'plain' }), ...works(20)];
      const { report, savedUsd } = await compared(
        { model: BINDING, steps },
        { allowBound: true, stripsThinking },
      );
      expect(report.thinkingUsd).toBeGreaterThan(0.01);
      expect(Math.abs(report.netUsd - savedUsd)).toBeLessThan(0.001);
    },
  );

  test('counts no thinking where the API let it pass', async () => {
    const steps = [
      ...FILTERED,
      work({ thinking: THINKING }),
      { text: 'Done.' },
      work({ way: 'plain' }),
      work(),
    ];
    const { home, lastSent } = await playMixed(
      { model: BINDING, steps },
      { allowBound: true, isChecked: false },
    );
    expect(thinkingIn(lastSent)).toHaveLength(1);
    expect(home.json(['savings'])).toMatchObject({ results: 2, thinkingUsd: 0 });
  });

  test('takes off what the model recovered', async () => {
    const recover = { calls: [bash('winnow recover latest 0123456789', filler('a', 9000))] };
    const steps = (more) => [...FILTERED, work(), ...more, ...works(10)];
    const { api, home } = await playMixed({ steps: steps([recover]) });
    const savedUsd = (await playOnMock({ steps: steps([]) })).api.billUsd() - api.billUsd();
    const report = home.json(['savings']);
    expect(report.byRoute).toContainEqual(expect.objectContaining({ route: 'filter', refetches: 1 }));
    expect(Math.abs(report.savedUsd / savedUsd - 1)).toBeLessThan(0.01);
  });

  test('tells apart results that share a call id', async () => {
    const steps = FILTERED.map((step) => ({
      ...step,
      calls: step.calls?.map((call) => ({ ...call, id: 'call_0' })),
    }));
    const { report, savedUsd } = await compared({ steps });
    expect(report.results).toBe(2);
    expect(report.netUsd).toBeCloseTo(savedUsd, 3);
  });
});
