// What replay predicts for the fold policy, against the mock's bill for a session that is really folded and resumed.
import { join } from 'node:path';
import fc from 'fast-check';
import { readRecords, ROOT, scratch } from '../support/cli.js';
import { playOnMock } from '../support/play.js';
import { bash, filler, seeded } from '../support/scripts.js';

const step = fc.record({
  bytes: fc.constantFrom(300, 4000, 12_000, 25_000),
  thoughtBytes: fc.constantFrom(0, 600, 5000),
});
const task = fc.record({
  gapSeconds: fc.constantFrom(20, 200, 900, 9000),
  steps: fc.array(step, { minLength: 4, maxLength: 14 }),
});
const sessions = fc.record({
  model: fc.constantFrom('claude-opus-5-6', 'claude-opus-4-6'),
  ttl: fc.constantFrom('5m', '1h'),
  tasks: fc.array(task, { minLength: 7, maxLength: 9 }),
});

function scriptOf({ model, ttl, tasks }) {
  // A fork keeps its tail's thinking where that is not bound. The plugin, which replay simulates, never does.
  const thinks = model === 'claude-opus-5-6';
  const steps = tasks.flatMap(({ gapSeconds, steps }, number) => [
    ...steps.map(({ bytes, thoughtBytes }, index) => ({
      ...(index === 0 && { prompt: `Now do task ${number}.`, gapSeconds }),
      ...(thinks && thoughtBytes > 0 && { thinking: filler('hmm', thoughtBytes) }),
      calls: [bash(`./step ${number} ${index}`, filler(index, bytes))],
    })),
    { text: `Task ${number} is done.` },
  ]);
  return { model, ttl, steps };
}

test('the simulated bill is within 1% of the real one', async () => {
  let folds = 0;
  await fc.assert(
    fc.asyncProperty(sessions, async (session) => {
      const home = scratch();
      const script = scriptOf(session);
      const plain = await playOnMock(script);
      const { billUsd, policies } = home.json(['replay', home.write(plain.records, 'plain.jsonl')]);

      function beforePrompt(records, nowMs) {
        const env = {
          NODE_OPTIONS: `--require "${join(ROOT, 'test/support/fixed-clock.cjs')}"`,
          FIXED_NOW: nowMs,
        };
        const path = home.write(records, `${records.at(-1).sessionId}.jsonl`);
        const { fork } = JSON.parse(home.run(['fold', path, '--if-pays', '--json'], env).stdout);
        if (fork) folds++;
        return fork && readRecords(fork.path);
      }
      const folded = await playOnMock(script, { beforePrompt });
      const predicted = billUsd - policies.find(({ id }) => id === 'fold').netUsd;
      expect(Math.abs(predicted / folded.api.billUsd() - 1)).toBeLessThan(0.01);
    }),
    { ...seeded(4), endOnFailure: true },
  );
  expect(folds).toBeGreaterThan(8);
});
