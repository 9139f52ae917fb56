import { supersededRead } from '../../rules/b1-superseded-read.ts';
import { edit, numbered, read, STUB } from '../support/scripts.js';
import { failed, marksOf } from './support.js';

const whole = (last = 200, path = '/a') => read(path, numbered('x', 1, last));
const part = (first, last) =>
  read('/a', numbered('x', first, last), { offset: first, limit: last - first + 1 });

test.each([
  ['the whole file again', [whole(), whole()], 2],
  ['the whole file after a part', [part(50, 60), whole()], 2],
  ['a wider part', [part(50, 60), part(50, 90)], 2],
  ['a part that holds all the lines', [whole(20), part(1, 20)], 2],
  ['the whole file after an edit', [part(50, 60), edit('/a'), whole()], 3],
  ['a wider part after a failed edit', [part(50, 60), failed(edit('/a')), part(40, 70)], 3],
  ['the first Read that covers it', [part(50, 60), part(1, 55), whole(), whole()], 3],
  ['lines numbered with arrows', [part(1, 2), read('/a', '     1→a\n     2→b\n\n(end of file)')], 2],
])('a Read is superseded by %s', (_, calls, turn) => expect(marksOf(supersededRead, calls)[0]).toBe(turn));

test.each([
  ['another file', [whole(), whole(200, '/b')]],
  ['a part', [whole(), part(1, 199)]],
  ['an overlapping part', [part(50, 60), part(51, 90)]],
  ['a whole-file Read that was cut short', [part(2500, 2600), whole(2000)]],
  ['a wider part after an edit moved the lines', [part(50, 60), edit('/a'), part(40, 70)]],
  ['a failed Read', [whole(), failed(whole())]],
  ['a stub', [whole(), read('/a', STUB)]],
  ['a pointer', [whole(), read('/a', '[winnow: Read output cut]')]],
  ['anything, if it has no numbered lines', [read('/a', 'a notebook'), whole()]],
])('a Read is not superseded by %s', (_, calls) => {
  expect(marksOf(supersededRead, calls)).toEqual(calls.map(() => null));
});
