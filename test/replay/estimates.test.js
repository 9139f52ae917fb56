// The mock shares our token constants, so it cannot check them. Usage that the real API recorded does.
// Set WINNOW_CORPUS to a projects folder to check them against all of its sessions too.
import { Models } from '../../lib/cost/models.ts';
import { contextTokens } from '../../lib/cost/usage.ts';
import { blockTokens } from '../../lib/engine/tokens.ts';
import { findTranscripts } from '../../lib/transcript/locate.ts';
import { NotATranscript, readTranscript } from '../../lib/transcript/read.ts';
import { scratch } from '../support/cli.js';
import { assistant, boundary, call, result, summary, usage, user } from '../support/records.js';
import { filler } from '../support/scripts.js';

const home = scratch();
const models = new Models();
const sum = (values) => values.reduce((a, b) => a + b, 0);
const IMAGE = {
  type: 'image',
  source: { type: 'base64', media_type: 'image/png', data: 'A'.repeat(400_000) },
};

/** Sizes in bytes from public sessions, and the tokens by which the next request grew. */
test.each([
  ['claude-opus-4-6', { text: 196, input: 119, result: 7645 }, 2962],
  ['claude-opus-4-6', { text: 86, input: 112, result: 18_026 }, 6274],
  ['claude-opus-4-7', { text: 0, input: 84, result: 17_656 }, 8535],
  ['claude-opus-4-8', { text: 0, input: 134, result: 6533 }, 2904],
  ['claude-opus-4-8', { signature: 6400, text: 279, input: 141, result: 198 }, 2095],
  ['claude-opus-4-8', { signature: 18_256, text: 423, input: 1516, result: 153 }, 5798],
])('%s: %j is within 15%% of the recorded %d tokens', (model, bytes, recorded) => {
  const content = [
    ...(bytes.signature ? [{ type: 'thinking', thinking: '', signature: 's'.repeat(bytes.signature) }] : []),
    { type: 'text', text: 't'.repeat(bytes.text) },
    { type: 'tool_use', id: 'a', name: 'Bash', input: { command: 'c'.repeat(bytes.input - 19) } },
  ];
  const path = home.write([
    user('u', null),
    assistant('a', 'u', { model, content, usage: usage(19_999) }),
    result('a', 'r'.repeat(bytes.result)),
  ]);
  const growth = home.json(['prune', path, '--dry-run']).contextTokens.before - 20_000;
  expect(Math.abs(growth / recorded - 1)).toBeLessThan(0.15);
});

test('a result is worth no more than the context grew by', () => {
  const freed = (growth) => {
    const path = home.write([
      user('u', null),
      call('a', 'u', { usage: usage(20_000) }),
      result('a', filler('x', 30_400)),
      assistant('b', 'ra', { usage: usage(20_000 + growth) }),
    ]);
    return home.json(['prune', path, '--dry-run', '--force', '--keep-last', '0']).trade.D;
  };
  expect([freed(2000), freed(10_000), freed(30_000)]).toEqual([
    expect.closeTo(1950, -2),
    expect.closeTo(9950, -2),
    expect.closeTo(9950, -2),
  ]);
});

test('just after a compaction, the context still holds the starting prefix', () => {
  const path = home.write([
    user('u', null),
    assistant('a', 'u', { usage: usage(20_000) }),
    boundary('k', 'a'),
    summary('s', 'k'),
  ]);
  expect(home.json(['prune', path, '--dry-run']).contextTokens.before).toBeCloseTo(20_000, -2);
});

test('inspect charges images to the results or the prompts that hold them, and not by their base64', () => {
  const screenshot = { content: [{ type: 'tool_use', id: 'b', name: 'Screenshot', input: {} }] };
  const path = home.write([
    user('u', null),
    call('a', 'u', { usage: usage(20_000) }),
    result('a', filler('x', 4000)),
    assistant('b', 'ra', { ...screenshot, usage: usage(21_300) }),
    result('b', [IMAGE, IMAGE, IMAGE, IMAGE]),
    user('v', 'rb', [IMAGE]),
    assistant('c', 'v', { usage: usage(27_900) }),
  ]);
  const parts = Object.fromEntries(
    home.json(['inspect', path]).parts.map(({ name, tokens }) => [name, tokens]),
  );
  expect(parts).toMatchObject({
    'results: Glob': expect.closeTo(1300, -3),
    'results: Screenshot': expect.closeTo(5300, -3),
    images: expect.closeTo(1300, -3),
  });
});

/** The estimated growth of each request in mid-turn over its recorded growth, by what most of the growth is. */
function ratiosIn(folder) {
  const ratios = { output: [], thinking: [] };
  for (const { path } of findTranscripts([folder]).files) {
    let conversations = [];
    try {
      ({ conversations } = readTranscript(path));
    } catch (error) {
      if (!(error instanceof NotATranscript)) throw error;
    }
    for (const { turns } of conversations) {
      for (const [index, { request, prompted, cleared, model, input }] of turns.entries()) {
        const before = turns[index - 1];
        if (!request || !before?.request || prompted || cleared || before.model !== model) continue;
        const blocks = [...before.reply, ...input];
        const tokensOf = (some) => sum(some.map((block) => blockTokens(block, models.get(model))));
        const growth = contextTokens(request.usage) - contextTokens(before.request.usage);
        for (const kind of growth > 1000 ? Object.keys(ratios) : [])
          if (tokensOf(blocks.filter((block) => block.kind === kind)) > 0.8 * tokensOf(blocks))
            ratios[kind].push(tokensOf(blocks) / growth);
      }
    }
  }
  return ratios;
}

const { WINNOW_CORPUS } = process.env;
(WINNOW_CORPUS ? test : test.skip)(
  'on real sessions, the median estimate is within 15% of the record',
  () => {
    const samples = Object.values(ratiosIn(WINNOW_CORPUS)).filter(({ length }) => length >= 20);
    expect(samples).not.toEqual([]);
    for (const ratios of samples)
      expect(Math.abs(ratios.sort((a, b) => a - b)[ratios.length >> 1] - 1)).toBeLessThan(0.15);
  },
);
