import { locator } from '../../rules/c1-locator.ts';
import { marksOf, tool } from './support.js';

test.each([
  ['Glob', { pattern: '**/*.ts' }],
  ['LS', { path: '/src' }],
  ['Grep', { pattern: 'x' }],
  ['Grep', { output_mode: 'files_with_matches' }],
  ['Grep', { output_mode: 'count' }],
])('marks %s %j on arrival', (name, input) => expect(marksOf(locator, [tool(name, input)])).toEqual([1]));

test.each([
  ['Grep', { output_mode: 'content' }],
  ['Grep', { output_mode: 'some_later_mode' }],
  ['Read', { file_path: '/a.ts' }],
  ['Bash', { command: 'ls' }],
  ['mcp__files__Glob', {}],
])('leaves %s %j', (name, input) => expect(marksOf(locator, [tool(name, input)])).toEqual([null]));
