// What the built program makes of the commands that a session ran.
import { scratch } from '../support/cli.js';
import { assistant, result, user } from '../support/records.js';
import { filler } from '../support/scripts.js';

const PASSED = '';
const FAILED = 'Error: the migration was rolled back\n';
const SESSION_AND_POINTER = '11111111-2222-4333-8444-555555555555 0123456789';

/** For each `[tool, command, first line of output]`, the rule that cuts it, or null. */
function rulesFor(cases, options) {
  const records = cases.flatMap(([name, command, verdict], index) => [
    assistant(`c${index}`, index ? `rc${index - 1}` : 'u', {
      content: [{ type: 'tool_use', id: `c${index}`, name, input: { command } }],
    }),
    result(`c${index}`, verdict + filler(index)),
  ]);
  const home = scratch();
  const end = [assistant('a', records.at(-1).uuid), user('v', 'a'), assistant('b', 'v')];
  const path = home.write([user('u', null), ...records, ...end]);
  const { stripped } = home.json(['prune', path, '--dry-run', '--keep-last', '0', ...options]);
  return cases.map((_, index) => stripped.find(({ toolUseId }) => toolUseId === `c${index}`)?.rule ?? null);
}

function check(cases, ...options) {
  const rules = rulesFor(cases, options);
  expect(cases.map((each, index) => [...each.slice(0, 3), rules[index]])).toEqual(cases);
}

test('the default rules go by what really ran', () =>
  check([
    ['Bash', 'ls | python x', PASSED, 'B2'],
    ['Bash', 'echo "== files =="; ls', PASSED, 'B2'],
    ['Bash', 'echo "== release =="; ./release', PASSED, null],
    ['Bash', 'echo "$(./release)"', PASSED, null],
    ['Bash', 'cat notes && ./release', FAILED, null],
    ['Bash', 'cat error.log', FAILED, 'B2'],
    ['Bash', 'rtk git show', PASSED, 'B2'],
    ['Bash', '/c/tools/cargo.exe test', PASSED, 'C3'],
    ['PowerShell', 'Get-Content .\\error.log | Select-Object -Last 90', FAILED, 'B2'],
    ['PowerShell', '$env:CI = 1; .\\gradlew.bat test', PASSED, 'C3'],
    ['PowerShell', 'dir; .\\release.ps1', 'Copy-Item: Cannot find path\r\n', null],
  ]));

test('age takes no failure, but takes a file that mentions one', () =>
  check(
    [
      ['Bash', './release | tail', FAILED, null],
      ['Bash', 'git status; git push', ' ! [rejected] main\n', null],
      ['BashOutput', undefined, FAILED, null],
      ['Bash', './release', PASSED, 'M1'],
      ['Bash', 'cd logs && grep -r Error . | cut -c 1-80', FAILED, 'M1'],
      ['Read', undefined, FAILED, 'M1'],
    ],
    ...['--rule', 'M1', '--age', '0'],
  ));

test('no rule takes recovered text for an inspection or a check', () =>
  check([
    ['Bash', `pwd; winnow recover ${SESSION_AND_POINTER} | head`, PASSED, null],
    ['Bash', 'npm test; npx winnow-sessions search latest total', PASSED, null],
    ['Bash', 'grep -r "winnow recover" docs', PASSED, 'B2'],
  ]));

test('a rule can be given by its name', () =>
  check(
    [
      ['Bash', 'ls', PASSED, 'B2'],
      ['Bash', 'npm test', PASSED, null],
    ],
    ...['--tier', 'C', '--rule', 'Bash-Inspection', '--no-rule', 'locator,passing-verification'],
  ));
