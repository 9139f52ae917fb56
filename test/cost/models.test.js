import fs from 'node:fs';
import { join } from 'node:path';
import { Models } from '../../lib/cost/models.ts';
import { readPrices } from '../../lib/cost/price-file.ts';
import { usdOf } from '../../lib/cost/usage.ts';
import { scratch } from '../support/cli.js';

const models = new Models();

test.each([
  ['fable-5-2 mythos-5-2', 8, 40, 0.025, true],
  ['fable-5-1 mythos-5-1', 10, 50, 0.025, true],
  ['fable-5 mythos-5', 10, 50, 0.1, false],
  ['opus-5-6 opus-5-5', 4, 20, 0.05, true],
  ['opus-5 opus-4-5 opus-4-6 opus-4-7 opus-4-8', 5, 25, 0.1, false],
  ['opus-4 opus-4-1', 15, 75, 0.1, false],
  ['sonnet-5-6 sonnet-5-5', 2, 10, 0.05, true],
  ['sonnet-5', 2, 10, 0.1, false],
  ['3-7-sonnet sonnet-4 sonnet-4-5 sonnet-4-6', 3, 15, 0.1, false],
  ['haiku-5-5', 0.1, 0.5, 0.1, true],
  ['haiku-4-5', 1, 5, 0.1, false],
  ['3-5-haiku', 0.8, 4, 0.1, false],
])('the prices of %s', (names, input, output, beta, bindsThinking) => {
  for (const name of names.split(' '))
    expect(models.get(`claude-${name}`)).toMatchObject({ price: { input, output }, beta, bindsThinking });
});

test.each([
  ['us.anthropic.claude-opus-4-1-20250805-v1:0', 'opus-4-1'],
  ['global.anthropic.claude-opus-4-6-v1[1m]', 'opus-4-6'],
  ['claude-sonnet-4-5@20250929', 'sonnet-4-5'],
  ['claude-haiku-4-5-20251001', 'haiku-4-5'],
  ['claude-opus-4-20250514', 'opus-4'],
  ['claude-opus-4-0', 'opus-4'],
  ['claude-opus-5-6[1m]', 'opus-5-6'],
  ['claude-3-5-haiku-latest', '3-5-haiku'],
  ['anthropic/claude-4.5-sonnet-20250929', 'sonnet-4-5'],
  ['openrouter/anthropic/claude-3.7-sonnet:thinking', '3-7-sonnet'],
  ['anthropic--claude-4-opus', 'opus-4'],
  ['anthropic/claude-sonnet-4.5:online', 'sonnet-4-5'],
  ['anthropic.claude-sonnet-4-5-20250929-v1:0:200k', 'sonnet-4-5'],
  ['databricks-claude-sonnet-3-7', '3-7-sonnet'],
  ['vertex_ai/claude-opus-4-5@20251101[1m]', 'opus-4-5'],
  ['claude_haiku_4_5-2025-10-01', 'haiku-4-5'],
  ['anthropic/Claude-Opus-4.7', 'opus-4-7'],
])('%s is %s', (id, name) => {
  expect(models.get(id).price).toBeDefined();
  expect(models.get(id).price).toBe(models.get(name).price);
});

test('the preview of Mythos does not bind thinking', () => {
  expect(models.get('claude-mythos-preview').bindsThinking).toBe(false);
});

test.each([
  'claude-opus-5-9',
  'claude-4.5-opus-distilled',
  'claude-opus-4-50',
  'claude-opus',
  'gpt-5',
  'constructor',
  '',
])('%j has no price, and is taken to bind thinking', (id) => {
  expect(models.get(id)).toMatchObject({ price: undefined, bindsThinking: true });
});

test.each([
  ['opus-5', { input: 1e6, write5m: 1e6, write1h: 1e6, read: 1e6, output: 1e6 }, 5 * 4.35 + 25],
  ['sonnet-4-5', { input: 200_000, output: 1e6 }, 0.6 + 15],
  ['sonnet-4-5', { input: 100_000, read: 200_000, output: 1e6 }, 2 * 0.36 + 22.5],
  ['opus-4-6', { input: 1e6, at: Date.parse('2026-03-12') }, 10],
  ['opus-4-6', { input: 1e6, at: Date.parse('2026-03-13') }, 5],
  ['haiku-5-5', { input: 100_000 }, 0.01],
  ['haiku-5-5', { input: 1e6, output: 1e6 }, 3],
  ['opus-4-8', { output: 1e6, fast: true }, 50],
  ['opus-4-7', { input: 1e6, fast: true }, 30],
  ['opus-5-5', { input: 1e6, fast: true, usOnly: true }, 8.8],
  ['opus-5-6', { input: 1e6, fast: true }, 8],
  ['opus-4-6', { input: 1e6, fast: true, at: Date.parse('2026-06-28') }, 30],
  ['opus-4-6', { input: 1e6, fast: true, at: Date.parse('2026-06-29') }, 5],
  ['sonnet-5-5', { read: 1e6, at: Date.parse('2026-10-06') }, 0.2],
  ['sonnet-5-5', { read: 1e6, at: Date.parse('2026-10-07') }, 0.1],
  ['eu.anthropic.claude-opus-4-5-20251101-v1:0', { input: 1e6, usOnly: true }, 5.5],
  ['arn:aws:bedrock:us-east-1:1:inference-profile/us.anthropic.claude-opus-5', { input: 1e6 }, 5.5],
  ['global.anthropic.claude-opus-5', { input: 1e6 }, 5],
  ['us.anthropic.claude-sonnet-4-20250514-v1:0', { output: 1e6 }, 15],
  ['opus-5', { webSearches: 300, usOnly: true }, 3],
])('%s bills %j at $%d', (name, given, usd) => {
  const usage = { at: NaN, input: 0, write5m: 0, write1h: 0, read: 0, output: 0, webSearches: 0, ...given };
  expect(usdOf(models.get(name).price, usage)).toBeCloseTo(usd, 9);
});

describe('the prices file', () => {
  const path = join(scratch().root, 'prices.json');
  const from = (text) => {
    fs.writeFileSync(path, text);
    return new Models(readPrices(path));
  };
  const entry = (fields) => `{"m": {"input": 1, "output": 2, "beta": 0.1, ${fields}}}`;

  test('adds and overrides models, under any spelling', () => {
    const price = { input: 0, output: 2, beta: 0.5 };
    const mine = from(
      `\ufeff${JSON.stringify({ local: { ...price, bindsThinking: false }, 'claude-opus-5-6': price })}`,
    );
    expect(mine.get('local')).toMatchObject({ price, beta: 0.5, bindsThinking: false });
    expect(mine.get('claude-opus-5-6[1m]')).toMatchObject({ price, bindsThinking: true });
    expect(mine.get('claude-opus-5').price.input).toBe(5);
  });

  test.each([
    ['{', 'JSON'],
    ['[]', 'not a JSON object'],
    ['{"m": 3}', '"m" is not an object'],
    ['{"m": {"input": 1, "output": 2}}', 'needs a "beta"'],
    [entry('"input": "3"'), 'needs an "input"'],
    [entry('"input": 1e999'), 'needs an "input"'],
    [entry('"output": -1'), 'needs an "output"'],
    [entry('"beta": 0'), 'needs a "beta"'],
    [entry('"beta": 1.5'), 'needs a "beta"'],
    [entry('"bindsThinking": 1'), 'not true or false'],
    ['{"m": {"inputs": 1, "output": 2, "beta": 0.1}}', 'unknown key "inputs"'],
    [entry('"read": 1'), 'unknown key "read"'],
  ])('refuses %s', (text, why) => expect(() => from(text)).toThrow(new RegExp(`^--prices .*${why}`)));
});
