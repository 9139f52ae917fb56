import fc from 'fast-check';
import fs from 'node:fs';
import { blocksOf, isThinking } from '../mock-api/blocks.js';
import { callId, playOnMock } from '../support/play.js';
import { scripts, seeded } from '../support/scripts.js';
import {
  BINDING,
  bodyOf,
  createFilter,
  listing,
  OLDER,
  playFiltered,
  pointersIn,
  reply,
  result,
  text,
  thinking,
  use,
  user,
  work,
} from './support.js';

/** Starts every result with its call's id, so that the cache can be searched for it. */
const withUniqueResults = (script) => ({
  ...script,
  steps: script.steps.map((step, index) => ({
    ...step,
    calls: step.calls.map((call, position) =>
      call.result.length < 200
        ? call
        : { ...call, result: `<${callId(script, index, position)}>\n${call.result}` },
    ),
  })),
});

const cached = ({ usage }) => usage.cache_read_input_tokens + usage.cache_creation_input_tokens;

/** The requests that did not read all that the one before had cached, though it was there to be read. */
const misses = ({ steps, ttl }, { requests }) =>
  requests.filter(
    ({ usage }, index) =>
      index > 0 &&
      !steps[index].compact &&
      steps[index].gapSeconds < (ttl === '1h' ? 3600 : 300) &&
      usage.cache_read_input_tokens < cached(requests[index - 1]),
  );

/** Restarts the filter before some steps, and loses the first try of others. */
const mishaps = fc
  .tuple(fc.integer({ min: 2, max: 40 }), fc.integer({ min: 2, max: 9 }))
  .map(([restartEvery, retryEvery]) => (step, filter, body, headers) => {
    if (step % retryEvery === 1) filter.rewrite(body, headers);
    if (step % restartEvery === 1) filter.restart();
  });

test('the filter caches no dropped result, breaks no prefix, is never rejected and never costs more', async () => {
  let dropped = 0;
  const property = fc.asyncProperty(scripts().map(withUniqueResults), mishaps, async (script, before) => {
    const { api, filter } = await playFiltered(script, { allowBound: true, before });
    for (const { tool_use_id: id } of filter.decided('drop')) {
      expect(api.everCached(`<${id}>`)).toBe(false);
      dropped++;
    }
    expect(misses(script, api)).toEqual([]);
    if (script.model !== BINDING)
      expect(api.billUsd()).toBeLessThanOrEqual((await playOnMock(script)).api.billUsd());
  });
  await fc.assert(property, seeded(80));
  expect(dropped).toBeGreaterThan(100);
});

test('auto is never rejected, and changes what was cached only by a cut in its ledger', async () => {
  const seen = new Set();
  const thoughtsIn = ({ messages }) =>
    messages.flatMap(({ content }) => blocksOf(content)).filter(isThinking).length;
  const property = fc.asyncProperty(
    scripts({ minSteps: 20, maxSteps: 60 }),
    mishaps,
    async (script, before) => {
      const { api, filter, requests } = await playFiltered(script, {
        policy: 'auto',
        allowBound: true,
        before,
      });
      const cuts = filter.decided('cut');
      const cutTimes = new Set(cuts.map(({ at }) => Date.parse(at)));
      const start = filter.clock.now() - 1000 * script.steps.reduce((sum, step) => sum + step.gapSeconds, 0);
      let [time, gone] = [start, []];
      const missed = misses(script, api);
      for (const [index, request] of api.requests.entries()) {
        time += 1000 * script.steps[index].gapSeconds;
        if (missed.includes(request)) expect(cutTimes).toContain(time);
        const pointers = pointersIn(request.body);
        if (!script.steps[index].compact) expect(pointers).toEqual(expect.arrayContaining(gone));
        gone = pointers;
        if (script.model !== BINDING) expect(thoughtsIn(request.body)).toBe(thoughtsIn(requests[index].body));
      }
      for (const { cold, bound } of cuts) seen.add(`${cold ? 'cold' : 'warm'}${bound ? ' bound' : ''}`);
    },
  );
  await fc.assert(property, seeded(60));
  expect([...seen].sort()).toEqual(['cold', 'cold bound', 'warm', 'warm bound']);
});

// Later thinking may be signed over these bytes: if they change, the ledger needs a new version.
test.each([OLDER, BINDING])('the bytes emitted for %s are pinned', (model) => {
  const filter = createFilter({ allowBound: true });
  const exchanges = [
    listing('a'),
    [reply(text('Both.'), use('b', 'npm test'), use('c', './run')), user(result('c', 'é'), result('b'))],
    [reply(thinking('d'), use('d', 'git diff')), user(result('d'))],
    work('e'),
  ];
  const system = [text('Write code.')];
  const sent = exchanges.map((_, index) => {
    const rewrite = filter.rewrite(bodyOf(exchanges.slice(0, index + 1), { model, system }));
    rewrite.accepted();
    return rewrite.bytes;
  });
  const golden = new URL(`golden/${model}.txt`, import.meta.url);
  if (process.env.UPDATE_GOLDEN) fs.writeFileSync(golden, `${sent.join('\n')}\n`);
  expect(`${sent.join('\n')}\n`).toBe(fs.readFileSync(golden, 'utf8'));
});
