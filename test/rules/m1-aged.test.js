import { aged } from '../../rules/m1-aged.ts';
import { bash, read } from '../support/scripts.js';
import { marksOf, tool } from './support.js';

test.each([
  [0, [2, 3]],
  [10, [12, 13]],
])('marks results once they are older than %i requests', (age, marks) => {
  expect(marksOf(aged, [bash('./a'), bash('./b')], age)).toEqual(marks);
});

test.each([
  tool('WebFetch'),
  tool('mcp__db__query'),
  read('/README.md'),
  read('/plans/a.ts'),
  read('/MYPLAN.md'),
])('marks $name $input', (call) => expect(marksOf(aged, [call])).toEqual([12]));

test.each([
  ...'AskUserQuestion ExitPlanMode TodoWrite Task TaskList Agent Skill ToolSearch'
    .split(' ')
    .map((name) => tool(name)),
  ...['/x/CLAUDE.md', 'AGENTS.md', '/x/plans/next.md', 'C:\\x\\skills\\a\\b.md', '/x/tasks/a.output'].map(
    (path) => read(path),
  ),
  bash('cat docs/PLAN.md'),
])('leaves $name $input, which steers the work', (call) => expect(marksOf(aged, [call])).toEqual([null]));
