import { exactDuplicate } from '../../rules/c2-exact-duplicate.ts';
import { bash, read, STUB } from '../support/scripts.js';
import { marksOf, tool } from './support.js';

const same = bash('./report', 'same');
const picture = tool('Read', {}, [{ type: 'text', text: 'same' }, { type: 'image' }]);

test.each([
  ['the earlier of two, once the later arrives', [same, bash('./x', 'other'), same], [3, null, null]],
  ['all but the last of three', [same, same, same], [2, 3, null]],
  ['the same output of another command', [same, bash('./other', 'same')], [2, null]],
  ['one of two parallel calls', [[same, same]], [1, null]],
  ['the same text as a block', [same, bash('./x', [{ type: 'text', text: 'same' }])], [2, null]],
  [
    'the same but for a reminder',
    [same, bash('./x', 'same\n\n<system-reminder>Hi</system-reminder>')],
    [2, null],
  ],
])('marks %s', (_, calls, marks) => expect(marksOf(exactDuplicate, calls)).toEqual(marks));

test.each([
  ['a difference of one byte', [same, bash('./report', 'same\n')]],
  ['the same text from another tool', [same, read('/a', 'same')]],
  ['two stubs', [read('/a', STUB), read('/b', STUB)]],
  ['pictures with the same caption', [picture, picture]],
])('leaves %s', (_, calls) => expect(marksOf(exactDuplicate, calls)).toEqual([null, null]));
