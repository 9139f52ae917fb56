// What `prune` and `sessions` make of sessions in awkward states.
import fs from 'node:fs';
import { playFiltered } from '../proxy/support.js';
import { scratch } from '../support/cli.js';
import { playOnMock, toJsonl } from '../support/play.js';
import { bash, filler, read, stepsOf } from '../support/scripts.js';
import { BINDING, ID, recorded } from './sessions.js';

let box;
beforeEach(() => (box = scratch()));

const listings = (count, bytes) =>
  Array.from({ length: count }, (_, index) => bash(`ls ${index}`, filler(index, bytes)));
const thoughtful = async (calls, bytes) =>
  (
    await playOnMock({
      model: BINDING,
      steps: stepsOf(calls).map((step) => ({ ...step, thinking: filler('hm', bytes) })),
    })
  ).records;

test('a filtered session gets its fork even where a new cut is refused', async () => {
  const steps = stepsOf([...listings(2, 9000), read('/a.ts'), read('/a.ts')]).map((step, index) => ({
    ...step,
    thinking: index > 3 ? filler('hm', 20_000) : undefined,
  }));
  const { records, filter } = await playFiltered({ model: BINDING, steps }, { allowBound: true });
  filter.home.write(records);
  const { stderr } = filter.home.run(['prune', ID]);
  expect(stderr).toContain('no new cut is made');
  expect(filter.home.json(['prune', ID])).toMatchObject({
    status: 'written',
    stripped: [],
    carried: 2,
    thinking: { blocks: 0 },
  });
});

test('--free starts late where the thinking after a cut goes too', async () => {
  box.write(await thoughtful(listings(20, 9000), 3000));
  const { contextTokens, stripped, thinking } = box.json(['prune', ID, '--free', '10%', '--dry-run']);
  expect([stripped.length, thinking.blocks]).toEqual([2, 8]);
  expect(contextTokens.after / contextTokens.before).toBeLessThan(0.9);
});

test('sessions offers no cut that prune would refuse for its thinking', async () => {
  box.write(await thoughtful(listings(1, 3000), 20_000));
  expect(box.json(['prune', ID], 3).refusal.reason).toBe('thinking');
  expect(box.json(['sessions']).sessions).toMatchObject([{ freesTokens: 0, autoFreesTokens: 0 }]);
});

test('a fork that was never resumed has no cache to lose', async () => {
  box.write(await recorded({ warm: true }));
  const { fork } = box.json(['prune', ID, '--force']);
  expect(box.json(['prune', fork.id, '--rule', 'M1', '--age', '1'])).toMatchObject({
    status: 'written',
    cold: true,
  });
});

test('latest passes over a file with no messages', async () => {
  fs.utimesSync(box.write(await recorded()), 1, 1);
  box.write('{"type":"custom-title","customTitle":"Empty"}\n', 'newer.jsonl');
  expect(box.json(['prune', 'latest', '--dry-run']).source.id).toBe(ID);
});

test('after a last compaction, the context still has its starting prefix', async () => {
  const { records } = await playOnMock({ steps: [{ prompt: 'Go.' }, { compact: 'In brief.' }] });
  box.write(records.slice(0, records.findIndex((record) => record.isCompactSummary) + 1));
  const { contextTokens, recorded: isRecorded } = box.json(['inspect', ID]);
  expect([contextTokens / 10_000, isRecorded]).toEqual([expect.closeTo(1, 1), false]);
});

test('the dollars of a cut follow fast mode', async () => {
  const text = toJsonl(await recorded({ model: 'claude-opus-4-8' }));
  const earned = (content) =>
    box.json(['prune', box.write(content, 'a.jsonl'), '--dry-run']).trade.earnedPerTurnUsd;
  expect(earned(text.replaceAll('"usage":{', '"usage":{"speed":"fast",'))).toBeCloseTo(2 * earned(text), 9);
});

test('--project . is this project, not one whose name starts the same', async () => {
  box.write(await recorded({ cwd: box.root }));
  fs.mkdirSync(`${box.project}-old`);
  fs.writeFileSync(`${box.project}-old/b.jsonl`, toJsonl(await recorded({ cwd: `${box.root}-old` })));
  expect(box.json(['sessions']).sessions).toHaveLength(2);
  expect(box.json(['sessions', '--project', '.']).sessions).toHaveLength(1);
});

test('token counts that are text are named', async () => {
  box.write(toJsonl(await recorded()).replace(/_tokens":(\d+)/g, '_tokens":"$1"'), 'a.jsonl');
  expect(box.run(['replay']).stderr).toMatch(/a\.jsonl:\d+: token counts are text/);
});

test('--explain calls a marked result that --free did not take spared', async () => {
  box.write(await recorded());
  const { explained } = box.json(['prune', ID, '--free', '1k', '--dry-run', '--explain']);
  expect(explained.slice(0, 2).map(({ verdict }) => verdict)).toEqual(['cut: C1', 'kept: spared']);
});
