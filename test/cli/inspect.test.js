import { scratch } from '../support/cli.js';
import { playOnMock, toJsonl } from '../support/play.js';
import { bash, filler, read, stepsOf } from '../support/scripts.js';

const home = scratch();

test('the parts of the context add up to its recorded size', async () => {
  const steps = stepsOf([bash('ls', filler('a', 30_400)), read('/a.ts')]).map((step) => ({
    ...step,
    thinking: 'Hmm.',
  }));
  const { records, api } = await playOnMock({ steps, systemBytes: 30_400 });
  const { parts, contextTokens, billUsd, misses } = home.json(['inspect', home.write(records)]);
  const { usage } = api.requests.at(-1);
  expect(contextTokens).toBe(
    usage.input_tokens + usage.cache_read_input_tokens + usage.cache_creation_input_tokens,
  );
  expect(parts.reduce((total, { tokens }) => total + tokens, 0)).toBe(contextTokens);

  const tokens = Object.fromEntries(parts.map((part) => [part.name, part.tokens]));
  expect(Object.keys(tokens).sort()).toEqual([
    'results: Bash',
    'results: Read',
    'starting prefix',
    'text',
    'thinking',
    'tool inputs',
  ]);
  expect(tokens['results: Bash'] / 10_000).toBeCloseTo(1, 1);
  expect(tokens['starting prefix'] / 10_000).toBeCloseTo(1, 1);
  expect([billUsd, misses]).toEqual([expect.closeTo(api.billUsd(), 9), []]);
});

test('each miss has its cost and, where the transcript shows one, its cause', async () => {
  const steps = Array.from({ length: 10 }, () => ({ calls: [bash('./run', filler('x', 9000))] }));
  steps[2].gapSeconds = 4000;
  steps[6].compact = filler('summary', 9000);
  const { records, api } = await playOnMock(
    { steps },
    {
      rewrite(body, step) {
        if (step >= 4) body.system[0].text += ' Changed.';
        if (step >= 8) body.model = 'claude-opus-4-5';
      },
    },
  );
  const { misses } = home.json(['inspect', home.write(records)]);
  expect(misses.map(({ turn, cause }) => [turn, cause])).toEqual([
    [3, 'expiry'],
    [5, 'unknown'],
    [7, 'compaction'],
    [9, 'model change'],
  ]);
  const { usage } = api.requests[1];
  expect(misses[0].usd).toBeCloseTo(
    ((usage.cache_read_input_tokens + usage.cache_creation_input_tokens) * 1.9 * 5) / 1e6,
    9,
  );
});

test.each(['inspect', 'sessions', 'replay'])(
  '%s fits 80 columns and passes on no control sequence',
  async (command) => {
    const title = `\x1b]0;owned\x07\x9b2J ${'幅の広い題名'.repeat(20)}`;
    const { records } = await playOnMock({
      title,
      steps: stepsOf([{ name: `\x1b[31m${'long'.repeat(30)}`, result: filler('x') }]),
    });
    const path = home.write(toJsonl(records), 'hostile.jsonl');
    const { stdout, status } = home.run([command, path]);
    expect([status, stdout]).toEqual([0, expect.stringContaining('owned')]);
    expect(stdout + home.run([command, path, '--json']).stdout).not.toMatch(/[^\P{Cc}\n]/u);
    expect(stdout.split('\n').filter((line) => line.replace(/[\u3040-\u9fff]/g, '..').length > 80)).toEqual(
      [],
    );
  },
);
