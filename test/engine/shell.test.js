import { commandsOf } from '../../lib/engine/shell.ts';

const shown = (script) =>
  commandsOf(script).map(({ words, writes }) => words.join(',') + (writes ? ' >' : ''));

test.each([
  ['', []],
  ['a 1 && b | c || d; e &\nf', ['a,1', 'b', 'c', 'd', 'e', 'f']],
  [`a "x; y" 'p | q' m"n o"`, ['a,x; y,p | q,mn o']],
  ['a "say \\"; b"; c', ['a,say \\; b', 'c']],
  ['a \\\n  -x', ['a,-x']],
  ['a x#y # b; c\nd', ['a,x#y', 'd']],
  ['a $(b; c) `d; e`', ['a,$(b; c),`d; e`']],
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
  ['a "$(cat <<\'END\'\nb\nEND\n)" && c', ['a,$(cat <<END\nb\nEND\n)', 'c']],
])('%j', (script, commands) => expect(shown(script)).toEqual(commands));

test('a shift opens no here-document', () => expect(shown('n=$((1<<20))\nb').at(-1)).toBe('b'));

// None may overflow the stack or backtrack without end.
test.each(['a', 'a ', '"\\', '\\"', '$(', '$', '<<a ', '> ', ' ', '1', "'a' ", '`'])(
  'reads a long run of %j',
  (piece) => {
    for (const { words } of commandsOf(`a "${piece.repeat(2 ** 17 / piece.length)}`))
      expect(words.length).toBeLessThanOrEqual(40);
  },
);
