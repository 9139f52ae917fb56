// The rows for folds and for the client's own summary, through the built CLI.
import { scratch } from '../support/cli.js';
import { playOnMock } from '../support/play.js';
import { bash, filler } from '../support/scripts.js';

const MODEL = 'claude-opus-4-8';
/** On that model, a result of this size is 10,000 tokens. */
const TEN_K = 23_800;
const work = (count, more) =>
  Array.from({ length: count }, (_, index) => ({
    calls: [bash(`./step ${index}`, filler('x', TEN_K))],
    ...more,
  }));
const idle = (count) => Array.from({ length: count }, () => ({ calls: [bash('./wait', 'ok')] }));
const start = { prompt: 'Start.' };
const back = { prompt: 'Back.', gapSeconds: 9000 };

async function replay(steps, args = [], model = MODEL) {
  const home = scratch();
  const { records, api } = await playOnMock({ model, steps });
  const report = home.json(['replay', home.write(records), ...args]);
  return { ...report, api, row: (id) => report.policies.find((each) => each.id === id) };
}

describe('when the fold policy folds', () => {
  const warm = { prompt: 'More.' };
  test.each([
    ['a small context, cold', [...work(2), {}, back], false, false],
    ['a middling one, cold', [...work(7), {}, back], true, true],
    ['a middling one, warm', [...work(7), {}, warm], false, false],
    ['a large one, warm', [...work(14), {}, warm], true, false],
    ['a large one, with no prompt', work(14), false, false],
  ])('%s', async (_, steps, folds, foldsCold) => {
    const { row } = await replay([start, ...steps, ...idle(20)]);
    expect([row('fold').netUsd > 0, row('fold-cold').netUsd > 0]).toEqual([folds, foldsCold]);
    if (!folds) expect(row('fold')).toMatchObject({ netUsd: 0, removed: 0 });
  });

  test('a warm fold that the session does not outlast is a loss', async () => {
    const { row } = await replay([start, ...work(14), {}, warm]);
    expect(row('fold')).toMatchObject({ sessionsLost: 1, sessionsPaid: 0 });
  });
});

describe('needed later', () => {
  const NAME = 'retry_budget_ms';
  const use = { calls: [bash(`./set ${NAME}`, 'ok')] };
  const write = { name: 'Write', input: { file_path: '/a.txt', content: NAME }, result: 'ok' };
  const needs = async (early, late = []) => {
    const steps = [start, ...early, ...work(7), ...late, {}, back, use, use, {}];
    const { row, evidence, requests } = await replay(steps, ['--explain']);
    const { touchedShare, netUsd, netAfterRefetchUsd } = row('fold');
    const rules = evidence.filter(({ policy }) => policy === 'fold').map(({ rule }) => rule);
    expect(Math.round(touchedShare * requests)).toBe(rules.length);
    expect(netAfterRefetchUsd < netUsd).toBe(rules.length > 0);
    return rules;
  };

  test.each([
    ['a result that was folded', [{ calls: [bash('./show', NAME)] }], [], ['results']],
    ["the model's own tool input", [{ calls: [write] }], [], ['tool inputs']],
    ["the user's words, which the log keeps", [{ prompt: `Mind ${NAME}.` }], [], []],
    ['a command, which the log keeps', [{ calls: [bash(`./get ${NAME}`, 'ok')] }], [], []],
    ['a result in the tail', [{ calls: [write] }], [{ calls: [bash('./show', NAME)] }], []],
    ['nowhere', [], [], []],
  ])('a name that stood in %s', async (_, early, late, expected) =>
    expect(await needs(early, late)).toEqual(expected),
  );

  test('a name that the recording had lost as well is no need', async () => {
    expect(await needs([{ calls: [write] }, {}, { compact: 'So far.' }])).toEqual([]);
  });

  test("a summary keeps nothing that we know of, not even the user's words", async () => {
    const { row } = await replay([{ prompt: `Mind ${NAME}.` }, ...work(18), use, {}]);
    expect(row('compact-200k').rules.find(({ id }) => id === 'prompts').needed).toBe(1);
  });
});

test('the part of a fold that is dropped thinking is reported', async () => {
  const thinking = filler('thought', TEN_K / 10);
  const { row } = await replay([start, ...work(7, { thinking }), {}, back, ...idle(9)]);
  expect(row('fold').thinkingTokens).toBeCloseTo(7021, -2);
  // One write at twice the input price, then nine reads at a tenth.
  expect(row('fold').thinkingUsd).toBeCloseTo((row('fold').thinkingTokens * (2 + 0.9) * 5) / 1e6, 3);
});

describe("the client's summary", () => {
  // 12.7k tokens to start with, so the request that would hold the sixteenth result passes 167k.
  const steps = [{ ...start, ...work(1)[0] }, ...work(15), ...idle(30)];

  test('is charged for its request and its output, and otherwise as the mock bills a real compaction', async () => {
    const summary = filler('summary', 1.5 * TEN_K);
    const compacted = await playOnMock({
      model: MODEL,
      steps: steps.with(16, { ...steps[16], compact: summary }),
    });
    const { row, api } = await replay(steps);
    const read =
      api.requests[15].usage.cache_read_input_tokens + api.requests[15].usage.cache_creation_input_tokens;
    const summaryUsd = ((0.1 * read + 2 * 10_000 + 2000) * 5 + 5000 * 25) / 1e6;
    const expected = api.billUsd() - compacted.api.billUsd() - summaryUsd;
    expect(row('compact-200k').netUsd / expected).toBeCloseTo(1, 2);
    expect(row('compact-300k').netUsd).toBe(0);
  });

  describe('where the recording compacted by itself at 167k', () => {
    const recorded = async (model, args) => {
      const home = scratch();
      const size = model === MODEL ? TEN_K : 30_400;
      const sized = steps.map((step, index) =>
        index < 16 ? { ...step, calls: [bash('./a', filler('x', size))] } : step,
      );
      const { records } = await playOnMock({
        model,
        steps: sized.with(16, { ...sized[16], compact: 'So far.' }),
      });
      records.find(({ compactMetadata }) => compactMetadata).compactMetadata.trigger = 'auto';
      const report = home.json(['replay', home.write(records), ...args]);
      return { ...report, net: (id) => report.policies.find((each) => each.id === id).netUsd };
    };

    test('the same window changes nothing, a wider one costs, and a fold spares the summary', async () => {
      const { net } = await recorded(MODEL, []);
      expect(net('compact-200k')).toBe(0);
      expect(net('compact-300k')).toBeLessThan(-1);
      expect(net('fold')).not.toBe(0);
    });

    test('an older model keeps its window', async () => {
      expect((await recorded('claude-opus-4-6', [])).net('compact-300k')).toBe(0);
    });

    test("today's default model would not have compacted there", async () => {
      const { tokens } = await recorded(MODEL, ['--as-model', 'claude-opus-5-6']);
      const { tokens: unbroken } = await replay(steps);
      expect(tokens.cacheRead / unbroken.cacheRead).toBeCloseTo(1, 2);
    });
  });

  test("today's default model compacts at 367k, and every row starts from that", async () => {
    const long = [start, ...work(40), ...idle(10)];
    const [asRecorded, asToday] = [await replay(long), await replay(long, ['--as-model', 'claude-opus-5-6'])];
    expect(asToday.requests).toBe(asRecorded.requests);
    expect(asRecorded.tokens.cacheRead - asToday.tokens.cacheRead).toBeGreaterThan(13 * 330_000);
    expect(asToday.row('filter').netUsd).toBe(0);
    // The plugin answers that compaction with a fold.
    expect(asToday.row('fold').removed).toBeGreaterThan(0);
  });
});
