// What `savings` says, against the mock's bills for the same script with and without winnow.
import { playOnMock } from '../support/play.js';
import { bash, filler } from '../support/scripts.js';
import { chores, listings, page, plainUsd, playAided, routeIn, task } from './support.js';

const BINDING = 'claude-opus-5-6';
const COLD = { gapSeconds: 5000 };
const PRUNE = 'prune --force';
const FOLD = 'fold --force';
const START = [...task([page('a'), ...listings('a', 9)]), ...task(chores(8))];
const thinks = { thinking: filler('hmm', 1500) };

const expectWithin = (share, usd, expectedUsd) => expect(Math.abs(usd / expectedUsd - 1)).toBeLessThan(share);

/** `without` is the script as it would have gone without winnow, if that differs. */
async function checked(script, without = script) {
  const aided = await playAided(script);
  const report = aided.home.json(['savings']);
  expect(report.billUsd).toBeCloseTo(aided.billUsd, 6);
  const differenceUsd = (await plainUsd(without)) - aided.billUsd;
  return { ...aided, report, differenceUsd };
}

describe.each([
  ['plugin', 'plugin'],
  ['fold', FOLD],
  ['prune', PRUNE],
])('by %s', (route, before) => {
  test.each([
    ['a warm cache', 1, { steps: [...START, ...task(chores(40), { before })] }],
    ['a cold cache', 1, { ttl: '5m', steps: [...START, ...task(chores(5), { before, ...COLD })] }],
    ['too few requests after it', -1, { steps: [...START, { prompt: 'Thanks.', before }] }],
    [
      'signed thinking, a second time and a later expiry',
      1,
      {
        model: BINDING,
        steps: [
          ...task(listings('a', 10), {}, thinks),
          ...task(chores(8), {}, thinks),
          ...task([...listings('b', 10), ...chores(8)], { before }, thinks),
          ...task(chores(9), { before }, thinks),
          ...task(chores(4), COLD),
        ],
      },
    ],
  ])('with %s', async (_, sign, script) => {
    const { report, differenceUsd } = await checked(script);
    expect(Math.sign(differenceUsd)).toBe(sign);
    expectWithin(0.01, report.savedUsd, differenceUsd);
    const count = script.steps.filter((step) => step.before).length;
    expect(routeIn(report, route)).toMatchObject({ count, savedUsd: report.savedUsd, refetches: 0 });
  });

  test('less what was fetched again', async () => {
    const search = bash("winnow search latest 'plain'", filler('found', 6000));
    const [again, beside] = listings('a', 2);
    const [first, ...rest] = chores(40);
    const steps = (calls) => [...START, ...task([first, ...calls], { before }), ...task(rest, COLD)];
    const { report, differenceUsd } = await checked(
      { steps: steps([search, again, [beside, first], again]) },
      // The last one was in the context again, so asking for it was not winnow's doing.
      { steps: steps([first, again]) },
    );
    expectWithin(0.01, report.savedUsd, differenceUsd);
    expect(routeIn(report, route).refetches).toBe(3);
  });
});

test('a file that is read again after a fold costs its request and its tokens', async () => {
  const steps = (calls) => [...START, ...task([...chores(2), ...calls, ...chores(40)], { before: FOLD })];
  const { report, differenceUsd, billUsd } = await checked(
    { steps: steps([page('a')]) },
    { steps: steps([]) },
  );
  expectWithin(0.01, report.savedUsd, differenceUsd);
  expectWithin(
    0.01,
    routeIn(report, 'fold').refetchUsd,
    billUsd - (await playAided({ steps: steps([]) })).billUsd,
  );
});

test('a prune and then a fold share what they saved together', async () => {
  const steps = [
    ...START,
    ...task([...listings('b', 6), ...chores(20)], { before: PRUNE }),
    ...task(chores(30), { before: 'plugin' }),
  ];
  const { report, differenceUsd } = await checked({ steps });
  expectWithin(0.01, report.savedUsd, differenceUsd);
  for (const route of ['prune', 'plugin']) expect(routeIn(report, route).savedUsd).toBeGreaterThan(0);
});

test('undoing a fold costs what had to be cached again', async () => {
  const steps = [...START, ...task(chores(25), { before: FOLD }), ...task(chores(3), { before: 'unfold' })];
  const { home, records, report, differenceUsd } = await checked({ steps });
  expectWithin(0.01, report.savedUsd, differenceUsd);
  // The unfolded fork no longer shows the fold, so it must not claim those requests by being found first.
  home.write(records, '0.jsonl');
  expect(routeIn(home.json(['savings']), 'fold')).toMatchObject({
    count: 1,
    savedUsd: expect.closeTo(routeIn(report, 'fold').savedUsd, 9),
  });
});

test('an unfold has a row of its own, and a loss is a share of what was paid', async () => {
  const steps = [
    ...START,
    ...task(chores(25), { before: 'plugin' }),
    { prompt: 'Thanks.', before: 'unfold' },
  ];
  const { home, report } = await checked({ steps });
  const used = report.byRoute.filter(({ count, savedUsd }) => count > 0 || savedUsd !== 0);
  expect(used.map(({ route, count, savedUsd }) => [route, count, Math.sign(savedUsd)])).toEqual([
    ['plugin', 1, 1],
    ['unfold', 1, -1],
  ]);
  const { savedUsd, billUsd, savedShare } = report.bySession.at(-1);
  expect(savedShare).toBeLessThan(-0.5);
  expect(savedShare).toBeCloseTo(savedUsd / billUsd, 9);
  expect(home.run(['savings']).stdout).toMatch(/^Unfold +1 unfold +-\$/m);
});

describe("the client's own summary", () => {
  /** At $5 and $25 a million: it reads the context, is asked in 2,000 tokens, and answers in 5,000. */
  const summaryUsd = (readTokens) => (5 * (0.1 * readTokens + 2000) + 25 * 5000) / 1e6;
  const sizeOf = ({ message: { usage } }) =>
    usage.cache_read_input_tokens + usage.cache_creation_input_tokens;
  /** With the session's first request, this makes the usual size of a context after a summary. */
  const compact = filler('summary', 15_000 * 3.04);

  test('is saved by a fold that answered /compact', async () => {
    const steps = (first) => [...START, ...task(chores(20), first)];
    const { report, differenceUsd } = await checked(
      { steps: steps({ before: '/compact' }) },
      { steps: steps({ compact }) },
    );
    const { requests } = await playOnMock({ steps: START });
    const { summariesUsd } = routeIn(report, 'plugin');
    expectWithin(0.01, summariesUsd, summaryUsd(sizeOf(requests.at(-1))));
    expectWithin(0.01, report.savedUsd, differenceUsd + summariesUsd);
  });

  test('would have kept the session from growing past its window', async () => {
    const steps = [
      ...START,
      ...['b', 'c', 'd'].flatMap((tag) => task([...listings(tag, 9), ...chores(8)], { before: 'plugin' })),
    ];
    const { requests } = await playOnMock({ steps });
    const full = requests.findIndex((request) => sizeOf(request) >= 167_000);
    const { report, differenceUsd } = await checked(
      { steps },
      { steps: steps.with(full, { ...steps[full], compact }) },
    );
    const { requestsUsd, summariesUsd } = routeIn(report, 'plugin');
    expectWithin(0.01, requestsUsd, differenceUsd);
    const newTokens = sizeOf(requests[full]) - sizeOf(requests[full - 1]);
    expectWithin(0.01, summariesUsd, summaryUsd(sizeOf(requests[full - 1]) + 20 * newTokens));
  });

  test('would not have come in a session that had shown a wider window', async () => {
    const steps = [...task(listings('a', 30)), ...task(chores(8)), ...task(chores(10), { before: FOLD })];
    const { report, differenceUsd } = await checked({ steps });
    expectWithin(0.01, report.savedUsd, differenceUsd);
  });

  test('is not saved by a prune that only put it off', async () => {
    const steps = [...START, ...task(listings('b', 23), { before: PRUNE }), ...task(chores(5), { compact })];
    const { home, records } = await playAided({ steps });
    records.findLast(({ compactMetadata }) => compactMetadata).compactMetadata.trigger = 'auto';
    home.write(records);
    expect(Math.abs(routeIn(home.json(['savings']), 'prune').summariesUsd)).toBeLessThan(0.1);
  });

  test('ends what a fold saves', async () => {
    const folded = [...START, ...task(chores(30), { before: FOLD })];
    const saved = async (later) =>
      (await checked({ steps: [...folded, ...task(chores(later), { compact })] })).report.savedUsd;
    expect(await saved(30)).toBeCloseTo(await saved(1), 9);
  });
});
