// What the other commands make of a filtered session and its ledger.
import fs from 'node:fs';
import { join } from 'node:path';
import { readRecords } from '../support/cli.js';
import { callId, playOnMock, toJsonl } from '../support/play.js';
import { bash, filler, read, stepsOf, STUB } from '../support/scripts.js';
import { BINDING, playFiltered, pointersIn, resultsIn, SESSION } from './support.js';

const listings = (count) =>
  Array.from({ length: count }, (_, index) => bash('ls', filler(index, 6000 + index * 100)));
const withStep = (steps, index, more) => steps.with(index, { ...steps[index], ...more });
const STEPS = stepsOf([
  ...listings(4),
  [bash('git log', filler('log', 9000)), bash('./run', filler('run', 900))],
]);
const PAGES = stepsOf(
  Array.from({ length: 14 }, (_, index) => read(`/docs/${index}.md`, filler(index, 9000))),
  12,
);

async function filtered(script, options) {
  const played = await playFiltered(script, options);
  const { home } = played.filter;
  return { ...played, home, transcript: home.write(played.records), savings: () => home.json(['savings']) };
}

describe('savings', () => {
  const auto = { policy: 'auto', allowBound: true };
  const thinking = 'Let me think. '.repeat(200);
  test.each([
    ['on the 1-hour cache', { steps: STEPS }],
    ['on the 5-minute cache, with an expiry', { ttl: '5m', steps: withStep(STEPS, 7, { gapSeconds: 900 }) }],
    [
      'with a wasted deferral',
      { model: BINDING, steps: withStep(STEPS, 2, { thinking }) },
      { allowBound: true },
      'wastedUsd',
    ],
    ['with a warm cut', { steps: PAGES }, auto, 'rewriteUsd'],
    [
      'with a cold cut that takes thinking',
      { model: BINDING, steps: withStep(withStep(PAGES, 3, { thinking }), 12, { gapSeconds: 5000 }) },
      auto,
      'thinkingUsd',
    ],
  ])(
    "is the difference between the mock's bills %s",
    async (_, script, options = {}, part = 'avoidedWriteUsd') => {
      const { api, savings } = await filtered(script, options);
      const savedUsd = (await playOnMock(script)).api.billUsd() - api.billUsd();
      const report = savings();
      expect(report.netUsd / savedUsd).toBeCloseTo(1, 2);
      expect(report[part]).toBeGreaterThan(0);
    },
  );

  test('shows avoided writes and reads apart, and says that it is modelled', async () => {
    const { home, savings } = await filtered({ steps: stepsOf([bash('ls', 'x'.repeat(30_400))], 4) });
    // 10,000 tokens at $5 a million: a write of 2 became 1, and four later requests read nothing at 0.1.
    const [avoidedWriteUsd, avoidedReadUsd] = [0.05, 0.02].map((usd) => expect.closeTo(usd, 6));
    expect(savings()).toMatchObject({
      results: 1,
      avoidedWriteUsd,
      avoidedReadUsd,
      unjoined: 0,
      unpriced: 0,
    });
    expect(home.run(['savings']).stdout).toMatch(
      /1 result\n[^]*writes.*0\.05[^]*reads[^]*modelled,\s+not\s+billed/,
    );
  });

  test('counts the read that a compaction makes, which no transcript shows', async () => {
    const steps = [...stepsOf([bash('ls', 'x'.repeat(30_400))], 4), { compact: 'So far.' }];
    expect((await filtered({ steps })).savings().avoidedReadUsd).toBeCloseTo(0.025, 3);
  });

  test('counts once what is repeated: lines, lines without tool_use_id, and transcripts', async () => {
    const { home, filter, records, savings } = await filtered({ steps: STEPS });
    const once = savings();
    expect(once.results).toBe(5);
    const lines = filter.lines().map((line) => ({ ...line, tool_use_id: undefined }));
    fs.writeFileSync(filter.path, toJsonl([...lines, ...lines]));
    home.write(records, 'copy.jsonl');
    expect(savings()).toEqual(once);
  });

  test('joins a request that was accepted, broke off and was retried', async () => {
    const before = (step, filter, body, headers) => {
      filter.rewrite(body, headers)?.accepted(`broken_${step}`);
      if (step === 2) filter.restart();
    };
    const [clean, retried] = [await filtered({ steps: STEPS }), await filtered({ steps: STEPS }, { before })];
    expect(retried.savings()).toEqual(clean.savings());
  });

  test('claims nothing for the time that the filter was off', async () => {
    const before = (step, { offSwitch }) => step === 2 && fs.writeFileSync(offSwitch, '');
    const { savings } = await filtered({ steps: STEPS }, { before });
    expect(savings()).toMatchObject({ results: 0, avoidedWriteUsd: 0, avoidedReadUsd: 0 });
  });

  test('names the lines that it cannot price, join or read', async () => {
    const { home, filter, transcript, savings } = await filtered(
      { model: 'some-new-model', steps: stepsOf(listings(1)) },
      { allowBound: true },
    );
    expect(savings()).toMatchObject({
      unpriced: 1,
      unpricedLines: [2],
      unpricedModels: ['some-new-model'],
      netUsd: 0,
    });
    fs.rmSync(transcript);
    fs.appendFileSync(filter.path, '{"v":1,');
    expect(savings()).toMatchObject({ results: 0, unjoined: 1, unjoinedLines: [2], damagedLines: [6] });
    expect(home.run(['savings']).stdout).toMatch(/in no transcript: line 2\.\s+Torn.*line 6\./);
  });
});

test('after a restart, auto learns from the transcript that the cache is cold', async () => {
  const steps = withStep(PAGES, 9, { gapSeconds: 5000 });
  const { records } = await playOnMock({ steps: steps.slice(0, 9) });
  const before = (step, filter) => step === 9 && [filter.home.write(records), filter.restart()];
  const { filter } = await playFiltered({ steps: steps.slice(0, 10) }, { policy: 'auto', before });
  expect(filter.decided('cut').map(({ cold }) => cold)).toEqual([true, true, true]);
});

describe('a filtered session', () => {
  const script = { steps: stepsOf([...listings(3), bash('sed -n 1,90p /x.ts'), read('/x.ts', STUB)]) };
  let session;
  beforeAll(async () => (session = await filtered(script)));

  test('is not claimed again by replay', () => {
    const { home, transcript } = session;
    const empty = join(home.root, 'empty.jsonl');
    fs.writeFileSync(empty, '');
    const row = (...args) =>
      home.json(['replay', transcript, ...args]).policies.find(({ id }) => id === 'filter');
    expect(row('--ledger', empty).reach).toBeGreaterThan(0.5);
    expect(row()).toMatchObject({ reach: 0, netUsd: 0 });
  });

  test('is not claimed again by prune, whose fork holds what the model saw', () => {
    const { fork, stripped } = session.home.json(['prune', SESSION]);
    const sent = session.api.requests.at(-1).body;
    expect([stripped, pointersIn(sent).length]).toEqual([[], 4]);
    expect(resultsIn({ messages: readRecords(fork.path).flatMap(({ message }) => message ?? []) })).toEqual(
      resultsIn(sent),
    );
  });

  test("gives a dropped result back by its pointer's command", () => {
    const pointer = resultsIn(session.api.requests.at(-1).body)[callId(script, 1)];
    const args = /winnow (recover .*)]/.exec(pointer)[1].split(' ');
    expect(session.home.run(args).stdout).toBe(script.steps[1].calls[0].result);
  });
});
