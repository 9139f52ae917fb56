import { bashInspection } from '../../rules/b2-bash-inspection.ts';
import { bash } from '../support/scripts.js';
import { marksOf, tool } from './support.js';

const markOf = (command) => marksOf(bashInspection, [bash(command)])[0];

test.each([
  ...'ls cat head tail find grep rg wc tree pwd which type file stat du df env printenv echo jq'.split(' '),
  ...'awk sort uniq column nl realpath basename dirname'.split(' '),
  ...'status log diff show branch remote ls-files'.split(' ').map((action) => `git ${action}`),
  ...['git -C web --no-pager log -5', 'git branch -vv', 'git branch --contains main', 'git remote -v'],
  ...['sed -n 1,40p a.ts', 'sed -En /x/p a.ts', 'find . -exec grep x {} +', '/bin/ls', 'LC_ALL=C sort -n a'],
  ...['ls | python x', 'git status && git push', 'ls 2>/dev/null', 'ls 2>errors', '# look\nls', 'grep ">" a'],
  ...['echo "== a =="; ls', 'printf "a\\n" && git diff', 'cat $(find . -name a)', 'echo "$(git log)"'],
  ...['rtk git diff', 'rtk read a', 'rtk proxy ls', 'git.exe status', 'sh -c "ls -l"', 'cmd //c dir'],
])('marks %j', (command) => expect(markOf(command)).toBe(1));

test.each([
  ...['python x | head', 'cd d && ls', 'lsof', 'env X=1 python x', 'git push', 'git', ''],
  ...['git branch topic', 'git branch -D topic', 'git branch --move a b', 'git remote add origin x'],
  ...['sed s/a/b/ a', 'sed -ni s/a/b/p a', 'sed -n -i.bak p a', 'sort -o a a', 'awk -i inplace 1 a'],
  ...[
    'find . -delete',
    'find . -exec rm {} +',
    'cat a > b',
    'echo x >> b',
    'cat <<EOF > b\nx\nEOF',
    'ls &>b',
  ],
  ...['echo a; ./run', 'echo a && echo b && ./run', 'echo a | ./run', 'echo a; cd d && ls', 'echo a > f; ls'],
  ...['echo "$(./run)"', 'cat `./run`', 'X=$(./run); cat a', 'cat <(./run)', 'cat <<EOF\n$(./run)\nEOF'],
  ...['./run $(ls)', 'X=$(ls); ./run', 'rtk git push', 'rtk gain', 'gp', 'ls; winnow recover a b'],
])('leaves %j', (command) => expect(markOf(command)).toBeNull());

test.each([
  ['Get-ChildItem -Recurse | Where-Object { $_.Length -gt 1 }', 1],
  ['Write-Host "== a =="; GC .\\a.txt', 1],
  ['(Get-Content a.txt)[0..40]', 1],
  ['& "C:\\Program Files\\Git\\git.exe" log', 1],
  ['"== a =="; .\\run.ps1', null],
  ['$out = .\\run.ps1; Write-Output $out', null],
  ['Get-Content (.\\run.ps1)', null],
  ['Get-Content a > b', null],
  ['Remove-Item a', null],
])('in PowerShell, %j is marked at %j', (command, mark) => {
  expect(marksOf(bashInspection, [tool('PowerShell', { command })])).toEqual([mark]);
});

test('leaves other tools that take a command', () => {
  expect(marksOf(bashInspection, [tool('Monitor', { command: 'ls' })])).toEqual([null]);
});
