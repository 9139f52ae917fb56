import fc from 'fast-check';
import { CUT_POLICIES } from '../../lib/policy/index.ts';
import { scratch } from '../support/cli.js';
import { playOnMock } from '../support/play.js';
import { scripts, seeded } from '../support/scripts.js';
import { applyState, runPolicy } from '../support/simulation.js';

const home = scratch();
const record = async (script) => {
  const { records, api } = await playOnMock(script);
  return { records, api, path: home.write(records) };
};
const each = test.each(CUT_POLICIES.map(({ id, policy }) => [id, policy]));

test('a policy that cuts nothing nets exactly 0, on the bill that the mock charged', () =>
  fc.assert(
    fc.asyncProperty(scripts(), async (script) => {
      const { path, api } = await record(script);
      const { netUsd, billUsd } = runPolicy(path, () => ({}));
      expect(netUsd).toBe(0);
      expect(billUsd).toBeCloseTo(api.billUsd(), 9);
    }),
    seeded(20),
  ));

each('%s is billed by the mock within 1%% of its simulated bill', async (_, policy) => {
  let moved = 0;
  await fc.assert(
    fc.asyncProperty(scripts({ minSteps: 20, maxSteps: 60 }), async (script) => {
      const { billUsd, netUsd, states } = runPolicy((await record(script)).path, policy);
      const { api } = await playOnMock(script, { rewrite: (body, step) => applyState(body, states[step]) });
      expect(Math.abs((billUsd - netUsd) / api.billUsd() - 1)).toBeLessThan(0.01);
      moved = Math.max(moved, Math.abs(netUsd / billUsd));
    }),
    seeded(12),
  );
  // Otherwise doing nothing would pass too.
  expect(moved).toBeGreaterThan(0.015);
});

each('%s never takes a failure, a stub, or what is no longer than its pointer', (_, policy) =>
  fc.assert(
    fc.asyncProperty(scripts({ minSteps: 20 }), async (script) => {
      const { records, path } = await record(script);
      const pointers = Object.assign({}, ...runPolicy(path, policy).states.map((state) => state.pointers));
      for (const block of records.flatMap(({ message }) => message?.content ?? [])) {
        const pointer = pointers[block.tool_use_id];
        if (!pointer) continue;
        expect(block.is_error).toBeUndefined();
        expect(block.content).not.toMatch(/1 failed|^Wasted call/);
        expect(block.content.length).toBeGreaterThan(pointer.length);
      }
    }),
    seeded(6),
  ),
);
