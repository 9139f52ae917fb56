import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { lookBackIn } from '../../lib/plugin/look-back-command.ts';

test.each([
  [`winnow search 1c38 'two words'`, ['search', '1c38', 'two words']],
  [`winnow search 1c38 "a | b; c" --json 2>&1`, ['search', '1c38', 'a | b; c', '--json']],
  [`winnow search 1c38 'it'\\''s $HOME'`, ['search', '1c38', "it's $HOME"]],
  [`winnow search 1c38 -- --force`, ['search', '1c38', '--', '--force']],
  ['winnow search 1c38 日本語 café=é “🙂”', ['search', '1c38', '日本語', 'café=é', '“🙂”']],
  [`winnow  recover 1c38 r01..r02 --lines=1-200\n`, ['recover', '1c38', 'r01..r02', '--lines=1-200']],
])('%j looks back', (command, [verb, session, ...rest]) => {
  expect(lookBackIn(command)).toEqual({ verb, session, rest });
});

test.each([
  'winnow search 1c38 a; ls',
  'winnow search 1c38 a && ls',
  'winnow search 1c38 a | head',
  'winnow search 1c38 a\nls',
  'winnow search 1c38 a > file',
  'winnow search 1c38 $HOME',
  'winnow search 1c38 "`ls`"',
  'winnow search 1c38 *',
  'winnow search 1c38 日本;ls',
  'winnow search 1c38 日本\u3000語',
  'winnow search 1c38 ~',
  "winnow search 1c38 'open",
  'winnow search 1c38 a --ledger file',
  "winnow search 1c38 a '--session=other'",
  'winnow search --json 1c38 a',
  'winnow search ../other/1c38 a',
  "winnow search '' a",
  'winnow prune 1c38',
  'winnower search 1c38 a',
  'A=b winnow search 1c38 a',
])('%j does not', (command) => expect(lookBackIn(command)).toBeUndefined());

test('whatever is taken for looking back, the shell would read as the same words', () => {
  const unit = fc.constantFrom(...`abé語1 ''""\\$;=%#{},~!\n`, "'x y'", '"z"');
  const accepted = fc
    .sample(fc.string({ unit, maxLength: 6 }), { seed: 13, numRuns: 5000 })
    .map((text) => `winnow search id ${text}`)
    .filter(lookBackIn);
  expect(accepted.length).toBeGreaterThan(500);
  const script = `winnow() { printf '%s\\0' "$@"; printf '\\1'; }\n${accepted.join('\n')}`;
  const read = execFileSync('bash', { input: script, encoding: 'utf8' }).split('\x01').slice(0, -1);
  expect(read.map((words) => words.split('\0').slice(2, -1))).toEqual(
    accepted.map((line) => lookBackIn(line).rest),
  );
});
