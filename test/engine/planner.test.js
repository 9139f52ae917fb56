import fc from 'fast-check';
import { assertPairing, pairingOf } from '../../lib/engine/pairing.ts';
import { Planner } from '../../lib/engine/planner.ts';
import { pointerBytes } from '../../lib/engine/pointer.ts';
import { RULES, selectRules } from '../../rules/index.ts';
import { conversationOf, failed, tool } from '../rules/support.js';
import { bash, edit, filler, glob, numbered, read, scripts, seeded, STUB } from '../support/scripts.js';

const OPEN = { rules: selectRules('CBA'), keepLast: 0, minBytes: 0, age: 10 };
const MARKS_ALL = { rules: RULES, age: -1 };

/** For each result at a turn: the guard that keeps it, or else the rule that cuts it, or '-'. */
function verdicts(entries, options, turn = entries.length) {
  const conversation = conversationOf(entries);
  const planner = new Planner(conversation);
  const selection = { ...OPEN, ...options };
  const cut = planner.candidates(selection).filter(({ from, until }) => from <= turn && turn < until);
  return conversation.results
    .filter((result) => result.turn <= turn)
    .map((result) => {
      const guard = planner.guardFor(result, selection, turn);
      const rule = planner.ruleFor(result, selection, turn);
      // What `--explain` says must be what happens.
      expect(cut.some((each) => each.result === result)).toBe(!guard && rule !== undefined);
      return guard ?? rule?.id ?? '-';
    })
    .join(' ');
}

const globs = (count) => Array.from({ length: count }, (_, index) => glob(filler(index)));

test.each([
  ['C1 before C2', [glob(), glob()], 'C1 C1'],
  ['C2 before C3', [bash('tsc'), bash('tsc')], 'C2 C3'],
  ['C3 before B2', [bash('ls && tsc')], 'C3'],
  ['C2 before B1', [read('/a'), read('/a')], 'C2 -'],
  ['C2 before B2', [bash('ls'), bash('ls')], 'C2 B2'],
  ['B1 before A1', [read('/a'), edit('/a'), read('/a', numbered('new'))], 'B1 G4 -'],
])('credit goes to %s', (_, calls, expected) => expect(verdicts(calls)).toBe(expected));

test.each([
  [0, globs(3), 'C1 C1 C1'],
  [2, globs(4), 'C1 C1 G1 G1'],
  [6, globs(3), 'G1 G1 G1'],
  [1, [glob(), globs(3)], 'C1 G1 G1 G1'],
])('G1 keeps the last %i results, and a batch that the model has not seen', (keepLast, calls, expected) => {
  expect(verdicts(calls, { keepLast })).toBe(expected);
});

test.each([
  ['a'.repeat(2047), 'G2'],
  ['a'.repeat(2048), 'C1'],
  ['é'.repeat(1024), 'C1'],
  [`a\n<system-reminder>${filler('r')}</system-reminder>`, 'G2'],
])('G2 counts the UTF-8 bytes of the output itself (%#)', (text, expected) => {
  expect(verdicts([glob(text)], { minBytes: 2048 })).toBe(expected);
});

test.each([
  ['an error', failed(glob()), 'G3'],
  ['a failure behind a pipe', bash('npm test | tail', `${filler('x')}Tests: 1 failed`), 'G3'],
  ['a failure after an inspection', bash('ls; npm test | tail', `${filler('x')}FAIL a.js`), 'G3'],
  ['not the same words in a file', bash('cat log', `${filler('x')}FAIL a.js`), 'B2'],
])('G3 keeps %s', (_, call, expected) => expect(verdicts([call], MARKS_ALL)).toBe(expected));

test('G4 keeps a result no longer than its pointer', () => {
  const bytes = pointerBytes(conversationOf([glob('a'.repeat(120))]).results[0]);
  expect(verdicts([glob('a'.repeat(bytes)), glob('a'.repeat(bytes + 1))])).toBe('G4 C1');
});

describe('G5', () => {
  const [a, b] = ['a', 'b'].map((id) => ({ type: 'tool_result', tool_use_id: id, content: 'long' }));
  const use = { type: 'tool_use', id: 'c' };
  const check = (after) => () => assertPairing(pairingOf([a, b, use]), pairingOf(after));

  test('lets content change', () => {
    expect(check([{ ...a, content: 'short' }, b, { type: 'text', text: 'x' }, use])).not.toThrow();
  });

  test.each([
    ['a lost result', [a, use]],
    ['a lost call', [a, b]],
    ['a repeated result', [a, b, b, use]],
    ['another order', [b, a, use]],
    ['another id', [a, { ...b, tool_use_id: 'z' }, use]],
    ['plain text', 'text'],
  ])('refuses %s', (_, after) => expect(check(after)).toThrow('G5'));
});

describe('G6', () => {
  const stub = (path, range) => read(path, STUB + ' '.repeat(100), range);
  const part = { offset: 5, limit: 200 };

  test.each([
    ['a picture', [tool('Read', {}, [{ type: 'text', text: filler('x') }, { type: 'image' }])], 'G6'],
    ['a pointer', [glob(`[winnow: ${filler('x')}`)], 'G6'],
    ["the client's pointer", [glob(`<persisted-output>${filler('x')}`)], 'G6'],
    ['the last Read before a stub', [read('/a'), read('/a'), read('/b'), stub('/a')], 'C2 G6 M1 G6'],
    [
      'the Read of that range',
      [read('/a', numbered('p', 5, 204), part), read('/a'), stub('/a', part)],
      'G6 M1 G6',
    ],
    ['any Read, failing that', [read('/a'), stub('/a', part)], 'G6 G6'],
    [
      'a view from Bash',
      [bash('sed -n 5,204p src/a.ts'), bash('cat b'), stub('/src/a.ts', part)],
      'G6 B2 G6',
    ],
    ['the Read before a failed one', [read('/a'), failed(read('/a', filler('e'))), stub('/a')], 'G6 G3 G6'],
  ])('keeps %s', (_, calls, expected) => expect(verdicts(calls, MARKS_ALL)).toBe(expected));

  test('starts only when the stub arrives', () => {
    expect(verdicts([read('/a'), stub('/a')], MARKS_ALL, 1)).toBe('M1');
  });
});

test('the verdicts at a turn do not depend on what follows', () => {
  fc.assert(
    fc.property(scripts(), fc.nat(), fc.nat(7), ({ steps }, at, keepLast) => {
      const entries = steps.map(({ calls }) => calls);
      const turn = at % entries.length;
      const options = { rules: RULES, keepLast, minBytes: 256, age: 5 };
      expect(verdicts(entries, options, turn)).toBe(verdicts(entries.slice(0, turn), options));
    }),
    seeded(40),
  );
});
