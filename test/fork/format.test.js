// A fork that a release wrote must open, whole, in every later one. The golden file is never written again.
import fs from 'node:fs';
import { scratch } from '../support/cli.js';
import { filler } from '../support/scripts.js';

const stored = fs.readFileSync(new URL('golden/format-1.jsonl', import.meta.url), 'utf8');
const home = scratch();

test('a fork of format 1 recovers its text and shows its original bill', () => {
  const path = home.write(stored, 'format-1.jsonl');
  expect(home.run(['recover', path, '10c60b2ff4']).stdout).toBe(filler('listing', 400));
  expect(home.json(['replay', path])).toMatchObject({ requests: 3, billUsd: expect.closeTo(0.0192318, 9) });
});

test('a later format is refused, not misread', () => {
  const path = home.write(stored.replaceAll('"v":1', '"v":2'), 'format-2.jsonl');
  expect(home.run(['prune', path])).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('newer winnow'),
  });
});
