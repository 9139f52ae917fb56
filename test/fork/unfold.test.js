// `winnow unfold`. test/client/unfold.test.js holds its forks against the real client.
import fs from 'node:fs';
import { readTranscript } from '../../lib/transcript/read.ts';
import { Script } from '../fold/script.js';
import { readRecords, scratch } from '../support/cli.js';
import { summary } from '../support/records.js';
import { editedInPlace, foldedTwice, Session } from '../transcript/in-place.js';
import { blocksIn } from './sessions.js';

const box = scratch();
const unfold = (path, ...args) => box.json(['unfold', path, ...args]);

function contextOf(path) {
  const uuids = readRecords(path).map(({ uuid }) => uuid);
  const blocks = readTranscript(path).current.turns.flatMap(({ input, reply }) => [...input, ...reply]);
  return blocks.map(({ origin }) => uuids[origin - 1]).join(' ');
}

test('folds in place are undone one at a time, and the source is only read', () => {
  const path = box.write(foldedTwice().records);
  const bytes = fs.readFileSync(path);
  const once = unfold(path);
  expect(once).toMatchObject({ status: 'written', compactedBy: 'winnow', requestsSince: 1 });
  expect(contextOf(once.fork.path)).toBe("u' env' log1 v' b' c' rb' rc' y' w' d rd e re z");
  const twice = unfold(once.fork.path);
  expect(contextOf(twice.fork.path)).toBe('u env a ra x v b c rb rc y w d rd e re z');
  expect(unfold(twice.fork.path)).toMatchObject({ status: 'nothing' });
  expect(box.run(['unfold', twice.fork.path]).stdout).toContain('no part of this conversation is folded');
  expect(unfold(path).fork).toEqual({ ...once.fork, reused: true });
  expect(fs.readFileSync(path)).toEqual(bytes);
  expect(box.json(['replay', twice.fork.path]).billUsd).toBe(box.json(['replay', path]).billUsd);
  expect(box.json(['search', twice.fork.path, 'output of']).matches).toEqual([]);
});

test("another plugin's edits are undone", () => {
  const { fork } = unfold(box.write(editedInPlace().records));
  expect(contextOf(fork.path)).toBe('u a ra b rb z');
});

test("the client's summary is left alone, and a dry run writes nothing", () => {
  const summarised = new Session().say('u').answer('x').compact('k').add(summary('s', 'k'));
  const folded = box.write(foldedTwice().records, 'dry/folded.jsonl');
  expect(box.run(['unfold', box.write(summarised.records, 'dry/summarised.jsonl')])).toMatchObject({
    status: 0,
    stdout: expect.stringContaining("client's own"),
  });
  expect(unfold(folded, '--dry-run').status).toBe('dry-run');
  expect(fs.readdirSync(`${box.project}/dry`)).toHaveLength(2);
});

test('what the client announced again after the fold is sent once, unless it had changed', () => {
  const announced = (script, date) =>
    script.attach({ type: 'skill_listing', content: '- tidy: Tidies' }).attach({ type: 'date', date });
  const script = announced(new Script().say('Start.'), '2026-12-01').work();
  announced(script.fold(box).say('Go on.'), '2026-12-02').answer('Yes.');
  const { fork } = unfold(box.write(script.records));
  expect(readRecords(fork.path).flatMap(({ attachment }) => attachment ?? [])).toEqual([
    { type: 'skill_listing', content: '- tidy: Tidies' },
    { type: 'date', date: '2026-12-01' },
    { type: 'date', date: '2026-12-02' },
  ]);
});

describe('with a prune', () => {
  const worked = () => {
    const script = new Script().say('Start.').work();
    for (const size of [10, 9000, 10]) script.use('Glob', {}, 'x'.repeat(size), { thinking: `Of ${size}.` });
    return box.write(script.answer('Done.').records);
  };
  const prune = (path, ...args) => box.json(['prune', path, '--keep-last', '0', '--force', ...args]);

  test('after the fold, thinking comes back only as far as the first result that it cut', () => {
    const pruned = prune(box.json(['fold', worked()]).fork.path);
    const thoughts = blocksIn(readRecords(unfold(pruned.fork.path).fork.path), 'thinking');
    expect(thoughts.map(({ thinking }) => thinking).slice(-3)).toEqual(['THOUGHT', 'Of 10.', 'Of 9000.']);
  });

  test('before the fold, the client is told the pruned size', () => {
    const pruned = prune(worked(), '--free', '30%');
    const { fork } = unfold(box.json(['fold', pruned.fork.path]).fork.path);
    const [ours, theirs] = [fork, pruned.fork].map(
      ({ path }) =>
        readRecords(path).findLast(({ type }) => type === 'assistant').message.usage.cache_read_input_tokens,
    );
    expect(ours / theirs).toBeCloseTo(1, 2);
  });
});
