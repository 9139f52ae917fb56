import { readThenWritten } from '../../rules/a1-read-then-written.ts';
import { bash, edit, read } from '../support/scripts.js';
import { failed, marksOf, tool } from './support.js';

test.each(['Edit', 'MultiEdit', 'Write'])('marks the Reads before a successful %s', (name) => {
  const write = tool(name, { file_path: '/a' });
  expect(marksOf(readThenWritten, [read('/a'), read('/a'), write, write])).toEqual([3, 3, null, null]);
});

test.each([
  ['a failed edit', [read('/a'), failed(edit('/a'))]],
  ['an edit of another file', [read('/a'), edit('/b')]],
  ['a Read after the edit', [edit('/a'), read('/a')]],
  ['a change from Bash', [read('/a'), bash('sed -i s/a/b/ /a')]],
  ['calls without a path', [tool('Read'), tool('Edit')]],
])('leaves %s', (_, calls) => expect(marksOf(readThenWritten, calls)).toEqual([null, null]));
