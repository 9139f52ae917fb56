// How the bill is split: by kind, by tool, and by session.
import fc from 'fast-check';
import { Models } from '../../lib/cost/models.ts';
import { explain } from '../../lib/replay/explanation.ts';
import { billOnlyRows } from '../../lib/replay/file-rows.ts';
import { summed } from '../../lib/replay/summary.ts';
import { tallyOf } from '../../lib/replay/tally.ts';
import { readTranscript } from '../../lib/transcript/read.ts';
import { attached, billedSession, calling, returned, said, words } from '../support/billed.js';
import { FIXTURES, scratch } from '../support/cli.js';
import { assistant, SESSION, usage } from '../support/records.js';
import { seeded } from '../support/scripts.js';

const home = scratch();
/** Opus 4.6, on the 5-minute cache. */
const [WRITE, READ] = [6.25e-6, 0.5e-6];
const sum = (items) => items.reduce((total, { usd }) => total + usd, 0);
const byName = (items, name) => Object.fromEntries(items.map((item) => [item[name], item.usd]));
const idle = (count) => Array.from({ length: count }, () => ({}));

function explained(records, scope = {}) {
  const rows = billOnlyRows(readTranscript(home.write(records)), { models: new Models() });
  const tally = tallyOf([summed(rows)], scope);
  const [session] = tally.sessions;
  const report = explain(tally);
  return { ...report, billUsd: session.amounts.usd, kinds: byName(report.spendByKind, 'kind') };
}

const thinking = { type: 'thinking', thinking: '', signature: 's'.repeat(400) };
const reply = (...content) => ({ message: { content } });

test.each([
  ['results', reply(calling('a', 'Bash')), [returned('a', words(10_000))]],
  [
    'tool inputs',
    { ...reply(calling('a', 'Write', { content: words(10_000) })), output: 10_000 },
    [returned('a', '')],
  ],
  ['thinking', { ...reply(thinking), output: 10_000 }, undefined],
  ['text', {}, [said(words(10_000))]],
  [
    'listings',
    {},
    [attached('deferred_tools_delta', { addedNames: [words(10_000)], addedLines: [words(10_000)] })],
  ],
  ['reminders', {}, [attached('edited_text_file', { snippet: words(10_000) })]],
  ['images', {}, [said(Array(8).fill({ type: 'image' }))]],
  ['unexplained', {}, undefined],
])('10,000 tokens of %s cost one write, and a read on each later request', (kind, first, input) => {
  const { kinds } = explained(billedSession([first, { input, grows: 10_000 }, ...idle(5)]));
  expect(kinds[kind] / (10_000 * (WRITE + 5 * READ))).toBeCloseTo(1, 1);
  expect(kinds['starting prefix'] / (20_000 * (WRITE + 6 * READ))).toBeCloseTo(1, 2);
  if (kind !== 'unexplained') expect(kinds.unexplained).toBeLessThan(0.001);
});

test('a result is not stretched over growth that it cannot account for', () => {
  const steps = [reply(calling('a', 'Bash')), { input: [returned('a', words(2000))], grows: 10_000 }];
  const { kinds } = explained(billedSession(steps));
  expect(kinds.results / WRITE).toBeLessThan(2600);
  expect(kinds.unexplained / WRITE).toBeGreaterThan(7300);
});

test('the tools that a search loads count as its result', () => {
  const steps = [
    reply(calling('a', 'ToolSearch')),
    { input: [returned('a', [{ type: 'tool_reference' }])], grows: 3000 },
  ];
  expect(
    byName(explained(billedSession(steps)).resultsByTool, 'tool').ToolSearch / (3000 * WRITE),
  ).toBeCloseTo(1, 1);
});

test('a history that the file does not hold is no starting prefix', () => {
  const { kinds } = explained(billedSession([{ grows: 150_000, read: 20_000 }]));
  expect(kinds['starting prefix']).toBeCloseTo(20_000 * READ, 4);
  expect(kinds.unexplained).toBeCloseTo(150_000 * WRITE, 3);
});

test('an older model stops paying for its thinking at the next prompt', () => {
  const first = { ...reply(thinking, calling('a', 'Bash')), output: 10_000 };
  const steps = [
    first,
    { input: [returned('a', '')], grows: 10_020 },
    { grows: -9930, read: 20_000 },
    ...idle(20),
  ];
  for (const step of steps) step.message = { ...step.message, model: 'claude-sonnet-4-5' };
  expect(explained(billedSession(steps)).kinds.thinking / (10_000 * 3.75e-6)).toBeCloseTo(1, 1);
});

test('each tool pays for the requests that carried its results, within the dates asked for', () => {
  const records = billedSession([
    reply(calling('a', 'Read')),
    { input: [returned('a', words(10_000))], grows: 10_070 },
    ...idle(9),
    { ...reply(calling('b', '__proto__')), gapSeconds: 86_400 },
    { input: [returned('b', words(4000))], grows: 4070 },
  ]);
  const tools = (scope) => explained(records, scope).resultsByTool.map(({ tool, usd }) => [tool, usd]);
  const second = ['__proto__', expect.closeTo(4000 * WRITE, 3)];
  expect(tools()).toEqual([['Read', expect.closeTo(10_000 * (WRITE + 11 * READ), 3)], second]);
  expect(tools({ since: Date.parse('2026-12-02') })).toEqual([
    second,
    ['Read', expect.closeTo(10_000 * 2 * READ, 3)],
  ]);
});

test('abandoned branches, advisors and searches have kinds of their own', () => {
  const pass = { type: 'message', ...usage(20_010, 4), input_tokens: 0 };
  const advisor = {
    type: 'advisor_message',
    model: 'claude-haiku-4-5',
    input_tokens: 50_000,
    output_tokens: 0,
  };
  const extras = { iterations: [advisor, pass], server_tool_use: { web_search_requests: 2 } };
  const records = billedSession([{}, { usage: extras }]);
  records.splice(1, 0, assistant('retried', records[0].uuid, { usage: usage(40_000) }));
  const { kinds, spendByModel } = explained(records);
  expect(kinds['abandoned branches']).toBeCloseTo(40_000 * READ, 4);
  expect(kinds['server tools']).toBeCloseTo(0.07, 9);
  expect(byName(spendByModel, 'model')['claude-haiku-4-5']).toBeCloseTo(0.05, 9);
});

function expectToAddUp(report, billUsd) {
  for (const list of ['spendByKind', 'spendByModel', 'spendByDay', 'spendByContext']) {
    expect([list, sum(report[list])]).toEqual([list, expect.closeTo(billUsd, 9)]);
    expect(Math.min(...report[list].map(({ usd }) => usd))).toBeGreaterThan(-1e-12);
  }
  const kinds = byName(report.spendByKind, 'kind');
  expect(sum(report.resultsByTool)).toBeCloseTo(kinds.results, 9);
  expect(sum(report.missCauses)).toBeCloseTo(kinds.misses, 9);
}

test('whatever the usage says, every split adds up to the bill and nothing is negative', () => {
  const step = fc.record({
    tokens: fc.nat(8000),
    change: fc.double({ min: -0.9, max: 1, noNaN: true }),
    readShare: fc.constantFrom(0, 0.5, 1, 1, 1),
    input_tokens: fc.constantFrom(0, 3, 5000),
    output: fc.constantFrom(1, 80, 9000),
    model: fc.constantFrom('claude-opus-4-6', 'claude-sonnet-4-5', 'claude-opus-5-6', 'unpriced'),
    gapSeconds: fc.constantFrom(5, 400, 90_000),
    before: fc.constantFrom('result', 'result', 'prompt', 'microcompact'),
  });
  const property = fc.property(fc.array(step, { minLength: 1, maxLength: 12 }), (drawn) => {
    let context = 20_000;
    const steps = drawn.map(({ tokens, change, readShare, input_tokens, model, before, ...rest }, index) => {
      const grows = Math.round(context * change);
      const read = Math.floor(Math.min(context, context + grows) * readShare);
      context += grows;
      const input = [returned(`c${index - 1}`, words(tokens))];
      if (before === 'prompt') input.push(said(words(tokens)));
      const microcompactMetadata = { compactedToolIds: ['c0', `c${index - 1}`] };
      if (before === 'microcompact')
        input.push({ type: 'system', subtype: 'microcompact_boundary', microcompactMetadata });
      const message = { model, content: [thinking, calling(`c${index}`, `Tool${index % 3}`)] };
      return { ...rest, input, grows, read, usage: { input_tokens }, message };
    });
    const report = explained(billedSession(steps));
    expectToAddUp(report, report.billUsd);
  });
  fc.assert(property, seeded(150));
});

test.each([[[]], [['--as-model', 'claude-opus-5-6']], [['--ttl', '5m']]])(
  'so it does in replay %j',
  (flags) => {
    const report = home.json(['replay', FIXTURES, ...flags]);
    expectToAddUp(report, report.billUsd);
    expect(sum(report.spendByProject)).toBeCloseTo(report.billUsd, 9);
    for (const session of report.costlySessions) {
      expectToAddUp(session, session.totalUsd);
      expect(session.curve.points.at(-1).totalUsd).toBeCloseTo(session.totalUsd, 9);
    }
  },
);

test("days are the user's own", () => {
  const path = home.write(billedSession([{}, { gapSeconds: 8 * 3600 }]));
  const days = (TZ) =>
    JSON.parse(home.run(['replay', path, '--json'], { TZ }).stdout).spendByDay.map(({ day }) => day);
  expect([days('UTC'), days('Asia/Tokyo')]).toEqual([['2026-12-01'], ['2026-12-01', '2026-12-02']]);
});

test("a long session's curve is bounded, and keeps its peak and its costliest miss", () => {
  const steps = idle(2000).map((_, index) => (index % 20 === 5 ? { read: 15_000 } : {}));
  steps[1001] = { grows: 90_000 };
  steps[1002] = { grows: -60_000, read: 0 };
  const [{ curve, why }] = explained(billedSession(steps)).costlySessions;
  expect([curve.points.length <= 240, curve.marks.length]).toEqual([true, 40]);
  expect(curve.points).toContainEqual(
    expect.objectContaining({ turn: 1002, contextTokens: why.peakContextTokens }),
  );
  expect(curve.marks.map(({ turn }) => turn)).toContain(1003);
  expect(why).toMatchObject({ turns: 2000, peakContextTokens: 120_010 });
});

test('inspect covers every window and subagent, and agrees with replay', () => {
  const own = scratch();
  const compaction = [
    { type: 'system', subtype: 'compact_boundary' },
    said('So far.', { isCompactSummary: true }),
  ];
  const path = own.write(
    billedSession([{}, { grows: 80_000 }, { input: compaction, grows: -75_000, read: 9000 }, {}]),
  );
  const agent = billedSession([{}, { read: 0 }, { message: { model: 'acme' } }], {
    tag: 'a',
    isSidechain: true,
    agentId: 'a',
  });
  own.write(agent, `${SESSION}/subagents/agent-a.jsonl`);
  const inspected = own.json(['inspect', path]);
  const { project, requests, ...story } = own.json(['replay']).costlySessions[0];
  expect(inspected).toMatchObject(story);
  expect([project, requests, inspected.requests, inspected.subagents.requests]).toEqual(['shop', 7, 4, 3]);
  expect(inspected.billUsd + inspected.subagents.billUsd).toBeCloseTo(story.totalUsd, 9);
  expect(story.curve.marks).toMatchObject([{ turn: 3, kind: 'compaction' }]);
  expect(inspected.unpriced).toEqual(['acme']);
});
