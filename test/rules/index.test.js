import fs from 'node:fs';
import { join } from 'node:path';
import { GUARDS } from '../../lib/engine/guards.ts';
import { Planner } from '../../lib/engine/planner.ts';
import { readTranscript } from '../../lib/transcript/read.ts';
import { FILTER_RULES, RULES, selectRules, TIER_RULES, TIERS } from '../../rules/index.ts';
import { FIXTURES, ROOT } from '../support/cli.js';

const idsOf = (rules) => rules.map(({ id }) => id).join(' ');

test.each([
  [['C'], 'C1 C2 C3'],
  [['CB'], 'C1 C2 C3 B1 B2'],
  [['CBA'], 'C1 C2 C3 B1 B2 A1'],
  [['C', ['M1', 'B2']], 'C1 C2 C3 B2 M1'],
  [['CB', ['A1'], ['C2', 'A1']], 'C1 C3 B1 B2'],
  [['C', ['superseded-read'], ['locator']], 'C2 C3 B1'],
])('%j selects %s', (choice, ids) => expect(idsOf(selectRules(...choice))).toBe(ids));

test('every list is in the order of credit', () => {
  for (const tier of TIERS) expect(TIER_RULES[tier]).toEqual(selectRules(tier));
  expect(idsOf(FILTER_RULES)).toBe('C1 C3 B2');
});

test.each([...RULES, ...Object.entries(GUARDS).map(([id, guard]) => ({ id, ...guard }))])(
  'the docs give $id its name and description',
  ({ id, name, description }) => {
    const docs = fs.readFileSync(join(ROOT, 'docs/rules.md'), 'utf8').replace(/[\s|]+/g, ' ');
    expect(docs).toContain(`${id} \`${name}\` ${description}`);
  },
);

test.each(RULES)('$id has a file, a test and a section of the docs', ({ id, name }) => {
  const file = `${id}-${name}`.toLowerCase();
  expect(fs.existsSync(join(ROOT, `rules/${file}.ts`))).toBe(true);
  expect(fs.existsSync(join(ROOT, `test/rules/${file}.test.js`))).toBe(true);
  expect(fs.readFileSync(join(ROOT, 'docs/rules.md'), 'utf8')).toContain(`### ${id} ${name}\n`);
});

describe('in the demo', () => {
  const selection = { rules: selectRules('CBA'), keepLast: 6, minBytes: 2048, age: 10 };
  const credited = fs
    .readdirSync(FIXTURES, { recursive: true })
    .filter((name) => name.endsWith('.jsonl'))
    .flatMap((name) => readTranscript(join(FIXTURES, name)).current ?? [])
    .flatMap((conversation) => {
      const planner = new Planner(conversation);
      const turn = conversation.turns.length - 1;
      return planner.candidates(selection).map(({ result }) => planner.ruleFor(result, selection, turn).id);
    });

  test.each(selection.rules)('$id takes the credit for a result', ({ id }) => expect(credited).toContain(id));
});
