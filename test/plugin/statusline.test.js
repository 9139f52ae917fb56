import fs from 'node:fs';
import { join } from 'node:path';
import { scratch } from '../support/cli.js';

const box = scratch();
const MINUTE_MS = 60_000;
let count = 0;

const reply = (tokens, minutesAgo, { model = 'claude-opus-5-6', ttl = '5m' } = {}) => ({
  type: 'assistant',
  timestamp: new Date(Date.now() - minutesAgo * MINUTE_MS).toISOString(),
  message: {
    id: `msg_${++count}`,
    model,
    content: [],
    usage: {
      cache_creation_input_tokens: tokens,
      cache_creation: { [`ephemeral_${ttl}_input_tokens`]: tokens },
      output_tokens: tokens && 10,
    },
  },
});
const BOUNDARY = { type: 'system', subtype: 'compact_boundary' };

function line(records, input = {}) {
  const path = join(box.root, `${++count}.jsonl`);
  if (records) fs.writeFileSync(path, records.map((record) => `${JSON.stringify(record)}\r\n`).join(''));
  const sent = JSON.stringify({ transcript_path: path, ...input });
  const { status, stdout, stderr } = box.run(['statusline'], {}, { input: sent });
  expect([status, stderr]).toEqual([0, '']);
  return stdout;
}

// 205k, less a start of 20k and 25k for the log and the tail, is 160k. At $4 a million, a read is 5% and a write 125%.
// A warm fold writes those 25k for 120% more than reading them, and spares one read of the 160k.
test.each([
  [
    [reply(20_000, 90), reply(205_000, 1)],
    'cache expires in 4 min · a fold would free about 160k and save $0.03 a request, for $0.09 once',
  ],
  [
    [reply(20_000, 90), reply(205_000, 6)],
    'cache cold · a fold would free about 160k and save $0.80 at once',
  ],
  [
    [reply(20_000, 90), reply(205_000, 61, { ttl: '1h' })],
    'cache cold · a fold would free about 160k and save $1.28 at once',
  ],
  [
    [reply(20_000, 90), reply(205_000, 6, { model: 'unheard-of' })],
    'cache cold · a fold would free about 160k',
  ],
  [
    [reply(20_000, 90), BOUNDARY, reply(0, 9), reply(200_000, 8), reply(205_000, 6)],
    'cache cold · nothing to fold yet',
  ],
])('from the transcript alone: %#', (records, rest) => expect(line(records)).toBe(`205k tokens · ${rest}\n`));

test("the client's own figures go before the transcript's", () => {
  const cache = { warm: true, ttl: '1h', expires_at: (Date.now() + 40 * MINUTE_MS) / 1000 };
  const input = { context_window: { total_input_tokens: 245_000 }, prompt_cache: cache };
  expect(line([reply(20_000, 90), reply(205_000, 20)], input)).toMatch(
    /^245k tokens · cache expires in 40 min · .* 200k/,
  );
  expect(line(undefined, input)).toMatch(/^245k tokens · cache expires in 40 min/);
});

test('before the first request, and just after a compaction, there is no size to give', () => {
  expect(line(undefined)).toBe('context not measured yet\n');
  expect(line([reply(205_000, 1), BOUNDARY, reply(0, 1)])).toBe('context not measured yet\n');
});

test.each(['', 'hello', '[]'])('the input %j gets the setting to add', (input) => {
  const { status, stderr } = box.run(['statusline'], {}, { input });
  expect([status, stderr]).toEqual([2, expect.stringContaining('"statusLine": {"type": "command"')]);
});
