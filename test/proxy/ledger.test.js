import fs from 'node:fs';
import { dirname, join } from 'node:path';
import { Ledger } from '../../lib/ledger/ledger.ts';
import { bodyOf, createFilter, listing, pointersIn, work } from './support.js';

let filter;
beforeEach(() => (filter = createFilter()));

const [FIRST, SECOND] = [bodyOf([listing('a')]), bodyOf([listing('a'), work('b')])];
const THIRD = bodyOf([listing('a'), work('b'), work('c')]);

test('is owner-only, even if it was not', () => {
  fs.chmodSync(filter.path, 0o644);
  filter.restart();
  expect([filter.path, dirname(filter.path)].map((path) => fs.statSync(path).mode & 0o777)).toEqual([
    0o600, 0o700,
  ]);
});

test('a line holds a version, ids, sizes and a hash', () => {
  filter.rewrite(FIRST).accepted('req_1');
  expect(filter.lines().at(-1)).toEqual({
    v: 2,
    event: 'defer',
    at: '2026-12-01T09:00:00.000Z',
    session: expect.any(String),
    model: 'claude-opus-4-6',
    tool_use_id: 'a',
    tool: 'Bash',
    rule: 'B2',
    bytes: 3000,
    sha256: expect.stringMatching(/^[\da-f]{64}$/),
    trimmed_sha256: expect.stringMatching(/^[\da-f]{64}$/),
    accepted: true,
    request_id: 'req_1',
  });
});

test.each(['{', '{"v":1,"event":"dr', '\0\0\0', '[1]\n'])('survives the damaged line %j', (damage) => {
  filter.pass(FIRST);
  fs.appendFileSync(filter.path, damage);
  for (const body of [SECOND, THIRD]) {
    filter.restart();
    expect(pointersIn(filter.pass(body))).toEqual(['a']);
  }
});

test('survives a torn first line', () => {
  fs.writeFileSync(filter.path, '{"');
  filter.restart();
  filter.pass(FIRST);
  expect(pointersIn(filter.pass(SECOND))).toEqual(['a']);
});

test('is shared by two proxies', () => {
  const other = createFilter({ home: filter.home });
  filter.pass(FIRST);
  expect(pointersIn(other.pass(SECOND))).toEqual(['a']);
  expect(pointersIn(filter.pass(THIRD))).toEqual(['a']);
  expect(filter.lines().flatMap(({ event, accepted }) => (accepted ? [] : event))).toEqual([
    'start',
    'defer',
    'drop',
  ]);
});

test('grows with results, not with requests or retries', () => {
  const exchanges = [
    listing('a'),
    listing('b'),
    ...Array.from({ length: 30 }, (_, index) => work(`w${index}`)),
  ];
  for (let length = 1; length <= exchanges.length; length++)
    filter.rewrite(bodyOf(exchanges.slice(0, length))).accepted(`req_${length}`);
  expect(filter.lines()).toHaveLength(1 + 2 * 4);
  for (let retry = 0; retry < 30; retry++)
    filter.rewrite(bodyOf([...exchanges, listing('c')])).accepted(`retry_${retry}`);
  expect(filter.lines()).toHaveLength(1 + 2 * 4 + 4);
});

test('a decision that cannot be recorded does not take effect', () => {
  fs.rmSync(dirname(filter.path), { recursive: true });
  expect(filter.rewrite(FIRST)).toBeUndefined();
});

test('a newer format is refused, and some other file is left as it is', () => {
  const path = join(filter.home.root, 'other');
  fs.writeFileSync(path, '{"v":3}\n', { mode: 0o644 });
  expect(() => new Ledger(path)).toThrow('newer winnow');
  fs.writeFileSync(path, '\n{"type":"user"}\n');
  expect(() => new Ledger(path).prepare()).toThrow('not a winnow ledger');
  expect(fs.statSync(path).mode & 0o777).toBe(0o644);
  expect(() => new Ledger(filter.home.config).prepare()).toThrow(/not a/);
});
