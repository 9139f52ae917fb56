// Sessions that a plugin compacted in place.
import { wholeTimeline, windowsUpTo } from '../../lib/engine/timeline.ts';
import { readTranscript } from '../../lib/transcript/read.ts';
import { scratch } from '../support/cli.js';
import { summary } from '../support/records.js';
import { editedInPlace, foldedTwice, LOG, Session } from './in-place.js';

const box = scratch();
const read = ({ records }) => readTranscript(box.write(records, 'session.jsonl'));

/** Written as in shapes.js. */
function outline({ turns }, name = ({ record }) => record) {
  return turns
    .map(({ input, reply }) =>
      [...input.map(name), ...(reply.length ? ['>'] : []), ...reply.map(name)].join(' '),
    )
    .filter(Boolean)
    .join(' | ');
}

describe('a session that winnow folded twice', () => {
  const session = foldedTwice();
  const { current, requests } = read(session);

  test('has the copies as its context', () => {
    const copies = "u'' env'' log2 > y'' | w'' > d' | rd' > e' | re' on > z";
    expect(outline(current, ({ origin }) => session.records[origin - 1].uuid)).toBe(copies);
    expect(outline(current, ({ copy, record }) => copy ?? record)).toBe(copies);
  });

  test('has every window, with parallel results', () => {
    expect(windowsUpTo(current).map((window) => outline(window))).toEqual([
      'u env > a | ra > x | v > b c | rb rc > y | w',
      'u env log1 v > b c | rb rc > y | w > d | rd > e | re',
      'u env log2 > y | w > d | rd > e | re on > z',
    ]);
  });

  test('has each block once in its whole timeline, and only the real prompts', () => {
    const whole = wholeTimeline(current);
    expect(outline(whole)).toBe(
      'u env > a | ra > x | v > b c | rb rc > y | w log1 > d | rd > e | re log2 on > z',
    );
    expect(whole.turns.map(({ prompted }) => Number(prompted)).join('')).toBe('10101000');
    expect(whole.turns.at(-2).input.map(({ kind }) => kind)).toEqual(['output', 'summary', 'attachment']);
    expect(whole.turns.flatMap(({ compaction }) => compaction?.by ?? [])).toEqual(['winnow', 'winnow']);
  });

  test('counts each request once', () => {
    const sent = windowsUpTo(current).flatMap(({ turns }) => turns.flatMap(({ request }) => request ?? []));
    expect(sent).toEqual(requests);
    expect(requests).toHaveLength(7);
    expect(box.json(['replay', box.write(session.records, 'session.jsonl')]).requests).toBe(7);
  });
});

test('a copied reply is no request, so it does not keep the cache warm', () => {
  const session = new Session().say('u').answer('x').say('v').answer('y').compact('k').hook('log', LOG);
  const { turns } = read(session.copy('x').say('w').answer('z')).current;
  expect(turns.at(-2).previousAt).toBe(Date.parse(session.records[2].timestamp));
});

test('a prompt that repeats an old one after a fold is new', () => {
  const session = new Session().say('u', 'go').answer('x').compact('k').hook('log', LOG).say('v', 'go');
  expect(outline(wholeTimeline(read(session).current))).toBe('u > x | log v');
});

test("copies of what the client's summary preserved are known too", () => {
  const session = new Session().say('u').answer('x').compact('k1');
  session.records.at(-1).compactMetadata.preservedMessages = { uuids: ['x'], anchorUuid: 's' };
  session.add(summary('s', 'k1')).say('v').compact('k2').hook('log', LOG).copy('x', 'v');
  const { current } = read(session);
  expect(outline(wholeTimeline(current))).toBe('u > x | s v log');
  expect([current.previous.compaction.by, current.compaction.by]).toEqual(['client', 'winnow']);
});

test("another plugin's edit is in the context, and the original in the whole timeline", () => {
  const { current } = read(editedInPlace());
  expect(outline(current)).toBe('u > a | cut > b | rb > z');
  expect(outline(wholeTimeline(current))).toBe('u > a | ra > b | rb > z');
  expect(current.compaction.by).toBe('plugin');
});

test.each([
  ['by their age alone', (record) => delete record.copyOf],
  [
    'by their mark, after the clock was set back',
    (record) => record.subtype && (record.timestamp = '2020-01-01T00:00:00Z'),
  ],
])('copies are known %s', (_, change) => {
  const session = foldedTwice();
  session.records.forEach(change);
  expect(outline(wholeTimeline(read(session).current))).toBe(
    outline(wholeTimeline(read(foldedTwice()).current)),
  );
});
