import { POWERSHELL } from '../../lib/engine/shell-syntax.ts';
import { commandsOf } from '../../lib/engine/shell.ts';

const shown = (script, syntax) =>
  commandsOf(script, syntax).map(
    ({ words, writes, captured }) => (captured ? '=' : '') + words.join(',') + (writes ? ' >' : ''),
  );

test.each([
  ['', []],
  ['a 1 && b | c || d; e &\nf', ['a,1', 'b', 'c', 'd', 'e', 'f']],
  [`a "x; y" 'p | q' m"n o"`, ['a,x; y,p | q,mn o']],
  ['a "say \\"; b"; c', ['a,say "; b', 'c']],
  ['a \\\n  -x', ['a,-x']],
  ['a x#y # b; c\nd', ['a,x#y', 'd']],
  ['a $(b; c) `d; e`', ['=b', '=c', '=d', '=e', 'a,$(…),$(…)']],
  ['X="$(a "$(b ")")")"; c', ['=b,)', '=a,$(…)', 'c']],
  ['a <(b) <<< "$( (c); d)"', ['=b', '=c', '=d', 'a,$(…)']],
  [`a '$(b)' "\\$(c)" $((1+2))`, ['a,$(b),$(c),$((1+2))']],
  ['a <<END | b\n$(c) \\$(d)\nEND\ne', ['=c', 'a', 'b', 'e']],
  ["a <<'END'\n$(c)\nEND", ['a']],
  ['bash -lc "a; b" > f; cmd.exe /c C', ['a >', 'b >', 'c']],
  ['"C:\\Program Files\\Git.EXE" x; ./a.bat; rtk -v proxy b; rtk read f', ['git,x', 'a', 'b', 'cat,f']],
  ['(a; b) && { c; }', ['a', 'b', 'c', '}']],
  ['if a; then b; fi', ['a', 'b', 'fi']],
  ['X=1 env Y=2 timeout -k 5 60s /usr/bin/a -x', ['a,-x']],
  ['X=1', []],
  ['env', ['env']],
  ['command -v a', ['type,a']],
  ['a > f; b >>f; c &>f; d 1> "f g"', ['a >', 'b >', 'c >', 'd >']],
  ['a 2>&1 >/dev/null; b 2>f <g; c >&2; d <<<"x; y"', ['a', 'b', 'c', 'd']],
  ["a <<'END' | b\nc\nEND\nd", ['a', 'b', 'd']],
  ['a <<-A <<B\nc\n\tA\nd\nB\ne', ['a', 'e']],
  ['a <<END\nb', ['a']],
  ['a "$(cat <<\'END\'\nb\nEND\n)" && c', ['=cat', 'a,$(…)', 'c']],
])('%j', (script, commands) => expect(shown(script)).toEqual(commands));

test.each([
  ['Get-Item "C:\\src\\"; B', ['get-item,C:\\src\\', 'b']],
  ['& "C:\\Program Files\\a.exe" x `\r\n -y', ['a,x,-y']],
  ['"heading"; $x = a; $env:CI=1; $x', ['write-output,heading', '=a', '=write-output,1', 'write-output,$x']],
  ['if (a) { b } else { c }', ['=a', 'write-output,$(…)', 'b', 'c']],
  ['a "`"; $(b)" 2>$null >$null; c *> f', ['=b', 'a,"; $(…)', 'c >']],
  ["<# a\nb #> c @'\nd\n'@ && e", ['c,\nd', 'e']],
  ['$process.Kill()', ['$process.kill$(…)']],
])('in PowerShell, %j', (script, commands) => expect(shown(script, POWERSHELL)).toEqual(commands));

test('a shift opens no here-document', () => expect(shown('n=$((1<<20))\nb').at(-1)).toBe('b'));

// None may overflow the stack or backtrack without end.
test.each([
  'a',
  'a ',
  '"\\',
  '\\"',
  '$(',
  '$',
  '<<a ',
  '> ',
  ' ',
  '1',
  "'a' ",
  '`',
  '(',
  '<#',
  "@'",
  'cmd /c ',
])('reads a long run of %j', (piece) => {
  const run = piece.repeat(2 ** 16 / piece.length);
  const commands = [`a "${run}`, `a;${run}`].flatMap((script) => [
    commandsOf(script),
    commandsOf(script, POWERSHELL),
  ]);
  expect(commands.flat().filter(({ words }) => words.length > 40)).toEqual([]);
});
