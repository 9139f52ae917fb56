// The client takes results and thinking out of the context by itself. Nobody can save those a second time.
import { readTranscript } from '../../lib/transcript/read.ts';
import { scratch } from '../support/cli.js';
import { callId, playOnMock } from '../support/play.js';
import { bash, filler, numbered, read, stepsOf } from '../support/scripts.js';

const home = scratch();
const listing = (tag, bytes = 9120) => bash(`ls ${tag}`, filler(tag, bytes));
const microcompaction = (...steps) => ({
  type: 'system',
  subtype: 'microcompact_boundary',
  microcompactMetadata: { compactedToolIds: steps.map((step) => callId({}, step)) },
});
const THINKING_STRIPPED = { type: 'attachment', attachment: { type: 'thinking_stripped', scope: 'all' } };

/** Plays a script in which the client clears as `notices` says, by step. If `silently`, it records none of that. */
async function played(script, notices, silently = false) {
  const rewrite = ({ messages }, step) => {
    for (const [from, notice] of Object.entries(notices).filter(([from]) => from <= step)) {
      const ids = notice.microcompactMetadata?.compactedToolIds ?? [];
      for (const block of messages.flatMap(({ content }) => content))
        if (ids.includes(block.tool_use_id)) block.content = '[cleared]';
      for (const message of notice === THINKING_STRIPPED ? messages.slice(0, 2 * from) : [])
        if (message.role === 'assistant')
          message.content = message.content.filter(({ type }) => type !== 'thinking');
    }
  };
  const { records, requests } = await playOnMock(script, { rewrite });
  for (const [step, notice] of silently ? [] : Object.entries(notices)) {
    const index = records.findIndex(({ requestId }) => requestId === requests[step].requestId);
    const { parentUuid, sessionId, timestamp } = records[index];
    records[index].parentUuid = `notice-${step}`;
    records.splice(index, 0, { ...notice, uuid: `notice-${step}`, parentUuid, sessionId, timestamp });
  }
  return home.write(records);
}

const row = (path, id) => home.json(['replay', path]).policies.find((each) => each.id === id);
const cutSteps = ({ stripped }) =>
  stripped.map(({ toolUseId }) => [...Array(99).keys()].find((step) => callId({}, step) === toolUseId));

test('many microcompactions keep one window, and prune takes only what they left', async () => {
  const steps = stepsOf(Array.from({ length: 40 }, (_, step) => listing(step)));
  const notices = Object.fromEntries(
    Array.from({ length: 37 }, (_, step) => [step + 3, microcompaction(step)]),
  );
  const path = await played({ steps }, notices);
  expect(readTranscript(path).conversations).toHaveLength(1);
  const report = home.json(['prune', path, '--dry-run', '--force']);
  expect(cutSteps(report)).toEqual([37, 38, 39]);
  expect(report.trade.D / 9000).toBeCloseTo(1, 1);
  expect(cutSteps(home.json(['prune', path, '--dry-run', '--free', '90%']))).toEqual([37, 38, 39]);
  const { parts } = home.json(['inspect', path]);
  expect(parts.find(({ name }) => name === 'results: Bash').tokens).toBeLessThan(11_000);
});

test('what was cleared after the last request is not counted in the context', async () => {
  const { records } = await playOnMock({ steps: stepsOf([listing(0), listing(1)]) });
  const size = (all) => home.json(['prune', home.write(all), '--dry-run', '--force']).contextTokens.before;
  const notice = { ...microcompaction(0), uuid: 'notice', parentUuid: records.at(-1).uuid };
  expect((size(records) - size([...records, notice])) / 3000).toBeCloseTo(1, 1);
});

test('many thinking_stripped records keep one window, and prune counts only the thinking after the last', async () => {
  const round = (index) => [
    { prompt: 'Go on.', thinking: 'Hmm. '.repeat(476), calls: [listing(index, 30_000)] },
    { text: 'Done.' },
  ];
  const steps = Array.from({ length: 20 }, (_, index) => round(index)).flat();
  const notices = Object.fromEntries(
    Array.from({ length: 18 }, (_, index) => [2 * index + 2, THINKING_STRIPPED]),
  );
  const path = await played({ model: 'claude-opus-5-6', steps }, notices);
  expect(readTranscript(path).conversations).toHaveLength(1);
  const { thinking, trade, contextTokens } = home.json(['prune', path, '--dry-run', '--force']);
  expect(thinking).toMatchObject({ blocks: 2, tokens: expect.closeTo(2000, -2) });
  expect(trade.D).toBeCloseTo(contextTokens.before - contextTokens.after, -1);
});

test('a read that the client has cleared supersedes nothing', async () => {
  const steps = stepsOf([read('/a.ts', numbered('old')), read('/a.ts', numbered('new'))]);
  const cutWith = async (notices) =>
    cutSteps(home.json(['prune', await played({ steps }, notices), '--dry-run', '--force']));
  expect([await cutWith({}), await cutWith({ 4: microcompaction(1) })]).toEqual([[0], []]);
});

test('dropped thinking earns nothing once the client has cleared it too', async () => {
  const steps = [
    ...stepsOf([listing(0, 23_800)]).map((step) => ({ ...step, thinking: 'Hmm. '.repeat(476) })),
    { prompt: 'Back.', gapSeconds: 5000, calls: [bash('./a', filler('new', 40_000))] },
  ];
  const netOver = async (later) => {
    const script = { model: 'claude-opus-5-6', steps: [...steps, ...Array(later).fill({})] };
    return row(await played(script, { 9: THINKING_STRIPPED }), 'prune-CB').netUsd;
  };
  // Twenty more reads of the result's 10,000 tokens, at $0.20 a million.
  expect((await netOver(22)) - (await netOver(2))).toBeCloseTo(0.04, 2);
});

test('a cut goes on earning where the context fell only because the model shed its thinking', async () => {
  const netOf = async (thinking) => {
    const steps = [...stepsOf([listing(0, 30_000)], 2), ...Array(20).fill({})];
    const { records, requests } = await playOnMock({ model: 'claude-sonnet-4-5', steps });
    for (const { requestId, message } of records)
      if (requestId === requests[3].requestId) message.usage.input_tokens = thinking;
    return row(home.write(records), 'filter').netUsd;
  };
  expect(await netOf(8000)).toBeCloseTo(await netOf(0), 4);
});

describe('a cut earns nothing once the client has cleared the same result', () => {
  const script = (later, next = 'ok') => ({
    steps: stepsOf([listing(0, 30_000), ...Array(3).fill(bash('./a', 'ok')), bash('./b', next)], later),
  });

  test.each([
    ['where the transcript says so', false, undefined],
    ['where new results hide the fall in size', false, filler('new', 40_000)],
    ['where only the fall in size shows it', true, undefined],
  ])('%s', async (_, silently, next) => {
    const netOver = async (later, notices) =>
      row(await played(script(later, next), notices, silently), 'filter').netUsd;
    const gain = async (notices) => (await netOver(40, notices)) - (await netOver(5, notices));
    const uncleared = await gain({});
    expect(uncleared).toBeGreaterThan(0.1);
    expect(Math.abs(await gain({ 5: microcompaction(0) }))).toBeLessThan(0.02 * uncleared);
  });
});
