// How the proxy tells `auto` whether the cache is cold.
import fs from 'node:fs';
import { join } from 'node:path';
import { filler } from '../support/scripts.js';
import {
  BINDING,
  bodyOf,
  createFilter,
  listing,
  marksIn,
  pointersIn,
  reply,
  result,
  SESSION,
  text,
  thinking,
  use,
  user,
  work,
} from './support.js';

let filter;
beforeEach(() => (filter = createFilter({ policy: 'auto', allowBound: true })));

const page = (id, bytes) => [reply({ ...use(id), name: 'WebFetch' }), user(result(id, filler(id, bytes)))];
const session = (length, bytes = 3000) => [
  page('a', bytes),
  ...Array.from({ length }, (_, index) => work(`w${index}`)),
];

test.each([
  ['within the TTL', 3500, 9, {}, []],
  ['past the TTL', 3700, 9, {}, ['a']],
  ['on another model', 10, 9, { model: 'claude-opus-4-8' }, ['a']],
  [
    'past the new TTL but within the one that it was written with',
    900,
    9,
    { mark: { type: 'ephemeral' } },
    [],
  ],
  ['long after, when other requests went some other way', 3700, 12, {}, []],
])('an old result on a request %s', (_, seconds, length, options, cut) => {
  filter.pass(bodyOf(session(8)));
  filter.clock.advance(seconds);
  expect(pointersIn(filter.pass(bodyOf(session(length), options)))).toEqual(cut);
});

test('a warm cut waits until the spare breakpoint has stood ahead of it, and a retry does not hurry it', () => {
  const sent = [6, 6, 7, 7].map((length) => filter.pass(bodyOf(session(length, 60_000))));
  expect(sent.map(pointersIn)).toEqual([[], [], ['a'], ['a']]);
  expect(sent.map((body) => marksIn(body)[0])).toEqual(Array(4).fill('1.0 1h'));
});

test('a deferred result that had to stay and is cut at once stays cut, without the thinking that saw it', () => {
  const ids = [...'abcdefg'];
  const batch = [reply(...ids.map((id) => use(id))), user(...ids.map((id) => result(id, filler(id, 9000))))];
  const exchanges = [batch, [reply(thinking('a'), text('Seen.')), user(text('Go on.'))], work('z')];
  const sent = [1, 2, 3].map((length) => {
    filter.clock.advance(length === 2 ? 5000 : 10);
    return filter.pass(bodyOf(exchanges.slice(0, length), { model: BINDING }));
  });
  expect(sent.map(pointersIn)).toEqual([[], ['a'], ['a']]);
  expect(sent[2].messages[3]).toEqual(reply(text('Seen.')));
});

test('an unreadable transcript does not cost a request its pointers', () => {
  fs.mkdirSync(join(filter.home.project, `${SESSION}.jsonl`));
  filter.pass(bodyOf([listing('a')]));
  expect(pointersIn(filter.pass(bodyOf([listing('a'), work('b')])))).toEqual(['a']);
});
