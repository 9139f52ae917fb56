// /rewind and its two partial summaries, around folds. test/client/fold-history.test.js shows these shapes to be real.
import { readTranscript } from '../../lib/transcript/read.ts';
import { readRecords, scratch } from '../support/cli.js';
import { boundary } from '../support/records.js';
import { lines, logIn, parse, Script } from './script.js';

const box = scratch();
const talk = (script, ...prompts) =>
  prompts.reduce((each, text) => each.say(text).answer(`On ${text}`), script);
const begin = () => talk(new Script().say('A').work(), 'B', 'C');
const nextLog = (script) => parse(logIn(script.work().fold(box).records));

function promptsSent(path) {
  const records = readRecords(path);
  const blocks = readTranscript(path).current.turns.flatMap(({ input }) => input);
  return blocks.flatMap(({ kind, origin }) => (kind === 'prompt' ? records[origin - 1].message.content : []));
}

const unfolded = ({ records }) => box.json(['unfold', box.write(records)]);

describe.each(['fold', 'foldInPlace'])('a rewind into the tail of a %s', (route) => {
  const rewound = (script = begin()) => talk(talk(script[route](box), 'D').rewind('C'), 'E');

  test('is not quoted by the next log', () => {
    const { texts } = nextLog(rewound());
    expect(texts('user')).toEqual(['A', 'B', 'E']);
    expect(texts('reply')).not.toContain('On C');
  });

  test('stays rewound when the fold is undone', () => {
    const { fork, compactedBy } = unfolded(rewound());
    expect([compactedBy, promptsSent(fork.path)]).toEqual(['winnow', ['A', 'B', 'E']]);
  });

  test("stays rewound where the prompt was the tail's first record", () => {
    const script = () =>
      rewound(talk(new Script().say('A').work().say('B').answer(lines('LONG', 1500)), 'C'));
    expect(nextLog(script()).texts('user')).toEqual(['A', 'B', 'E']);
    expect(promptsSent(unfolded(script()).fork.path)).toEqual(['A', 'B', 'E']);
  });
});

test('a rewind of the first prompt, which a fold in place kept, takes everything back', () => {
  expect(nextLog(talk(begin().foldInPlace(box).rewind('A'), 'E')).texts('user')).toEqual(['E']);
});

describe('a partial summary', () => {
  /** Its boundary follows the record before the chosen prompt. What it keeps stays where it was. */
  function summarise(script, direction, prompt, text = 'SUMMARY') {
    const byUuid = new Map(script.records.map((record) => [record.uuid, record]));
    const branch = [];
    for (let uuid = script.leaf; uuid; uuid = byUuid.get(uuid).parentUuid) branch.unshift(uuid);
    const at = branch.indexOf(script.recordOf(prompt).uuid);
    const [before, after] = [branch.slice(0, at), branch.slice(at)];
    const [uuids, summarised] = direction === 'from' ? [before, after] : [after, before];
    const preservedMessages = { uuids };
    const metadata = { trigger: 'manual', messagesSummarized: summarised.length, preservedMessages };
    script.add((uuid) => boundary(uuid, before.at(-1), metadata), '').say(text, { isCompactSummary: true });
    preservedMessages.anchorUuid = direction === 'from' ? script.boundary.uuid : script.leaf;
    return script;
  }

  describe.each(['up to', 'from'])('%s a prompt', (direction) => {
    test('loses nothing to the next fold', () => {
      const { texts } = nextLog(talk(summarise(begin(), direction, 'B'), 'D'));
      expect([texts('user'), texts('summary')]).toEqual([['A', 'B', 'C', 'D'], ['SUMMARY']]);
      expect(texts('reply')).toEqual(expect.arrayContaining(['On B', 'On C']));
    });

    test('brings back nothing that was rewound just before it', () => {
      const script = summarise(talk(begin(), 'WRONG').rewind('WRONG'), direction, 'B');
      expect(nextLog(talk(script, 'D')).texts('user')).toEqual(['A', 'B', 'C', 'D']);
    });
  });

  test('leaves in force an earlier summary that it does not cover', () => {
    const script = talk(summarise(begin(), 'up to', 'C', 'FIRST'), 'D', 'E');
    expect(nextLog(summarise(script, 'from', 'E', 'SECOND')).texts('summary')).toEqual(['SECOND', 'FIRST']);
  });
});
