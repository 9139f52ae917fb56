import { Words } from '../../lib/engine/words.ts';
import { scratch } from '../support/cli.js';
import { playOnMock } from '../support/play.js';
import { bash, edit, filler, stepsOf } from '../support/scripts.js';

function found(text) {
  const words = new Words(true);
  words.scan([text]);
  return [...words.texts.values()];
}

const LINE = 'return the sum of all of the items;';

test.each([
  ['call parseInvoice(x)', ['parseInvoice']],
  ['MAX_RETRIES, a1b2c3d4', ['MAX_RETRIES', 'a1b2c3d4']],
  ['/app/src/invoice.ts', ['invoice.ts', 'src/invoice.ts']],
  ['lib/tax-rules/', ['tax-rules']],
  ['a well-known Sentence.', []],
  ['--no-verify 12345678', []],
  ['fooBar', []],
  ...[`  ${LINE} `, `    12→${LINE}`, `12\t\t${LINE}\r`, `a/b:12:  ${LINE}`, `+${LINE}`].map((text) => [
    text,
    [LINE],
  ]),
])('the distinctive things in %j', (text, expected) => expect(found(text)).toEqual(expected));

async function filterRow(calls, prompt) {
  const home = scratch();
  const steps = stepsOf(calls, 2);
  if (prompt) steps[0].prompt = prompt;
  const { policies, evidence } = home.json([
    'replay',
    home.write((await playOnMock({ steps })).records),
    '--explain',
  ]);
  return {
    ...policies[0],
    requests: steps.length,
    used: evidence.filter(({ policy }) => policy === 'filter').map(({ used }) => used),
  };
}

const listing = bash('ls', `${filler('ls')}refundLedger\n${LINE}\n`);
const pause = bash('./wait', 'ok');
const use = bash('./run refundLedger', 'ok');

test('a name that stood only in a removed result is a need, charged once', async () => {
  const row = await filterRow([listing, pause, use, use]);
  expect(row).toMatchObject({
    removed: 1,
    needed: 1,
    neededShare: 1,
    touchedShare: 1 / row.requests,
    used: ['refundLedger'],
  });
  expect(row.rules).toMatchObject([{ id: 'B2', removed: 1, needed: 1, netUsd: row.netUsd }]);
  expect(row.netAfterRefetchUsd).toBeLessThan(0);
  expect(row.netUsd).toBeGreaterThan(0);
});

test("so is a line in an Edit's old_string", async () => {
  expect((await filterRow([listing, pause, edit('/a.c', LINE)])).used).toEqual([LINE]);
});

test.each([
  ['while the result was still there', [listing, use, pause, use]],
  ['while another result holds it', [listing, bash('./other', 'refundLedger'), use]],
  ['after the user said it', [listing, pause, use], 'Look at refundLedger.'],
  ['before the result came', [use, listing, pause, use]],
])('writing a name %s is none', async (_, calls, prompt = undefined) => {
  const row = await filterRow(calls, prompt);
  expect(row).toMatchObject({ removed: 1, needed: 0, touchedShare: 0, netAfterRefetchUsd: row.netUsd });
});
