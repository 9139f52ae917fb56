// The scanner reads bytes for speed. Here the same definitions are written as regular expressions.
import fc from 'fast-check';
import { WordUses } from '../../lib/engine/word-uses.ts';
import { isLine, Words } from '../../lib/engine/words.ts';
import { seeded } from '../support/scripts.js';

const RUN = /[\w-]+/g;
/** A run with a letter in it, which is not an option. */
const NAME = /^(?!-).*[a-zA-Z]/;
const IDENTIFIER = /[a-z][A-Z]|[_\d]/;
/** Of the known extensions, those that the pieces below can spell. */
const EXTENSION = /^\.(?:ts|tsx|c|cts|json|jsonl)(?![\w-])/;
const FOLDER = /[\w-]{2,}\/$/;
/** `12\t`, `12→`, or grep's `12:`, `12-` and `file:12:`; then a diff's sign and indentation. */
const LINE_PREFIX = /^ *(?:\d+\t|(?:\S*?:)??\d+[:→-])?[+-]?\s*/;

function namesIn(text) {
  const names = [];
  for (const { 0: run, index } of text.matchAll(RUN)) {
    if (!NAME.test(run)) continue;
    const [before, after] = [text.slice(0, index), text.slice(index + run.length)];
    const inPath = /[/\\]$/.test(before) || after.startsWith('/');
    if (IDENTIFIER.test(run) || (run.includes('-') && inPath)) names.push(run);
    const [extension] = EXTENSION.exec(after) ?? [];
    if (extension) names.push(run + extension, (FOLDER.exec(before)?.[0] ?? '') + run + extension);
  }
  return names.filter((name) => name.length >= 8);
}

const linesIn = (text) =>
  text
    .split('\n')
    .map((line) => line.replace(LINE_PREFIX, '').trimEnd())
    .filter((line) => Buffer.byteLength(line) >= 30);

const WORD_PIECES = [
  'total',
  'Price',
  'ordinary',
  'a',
  'ts',
  'c',
  '12',
  '_',
  '-',
  '.ts',
  '.tsx',
  '.json',
  '.zip',
];
const OTHER_PIECES = [
  ' ',
  '  ',
  '\t',
  '\r\n',
  '\n',
  '/',
  'src/',
  '\\',
  '.',
  ':',
  '+',
  '→',
  'é',
  '(',
  'a.ts:3:',
];
const line = fc.array(fc.constantFrom(...WORD_PIECES, ...WORD_PIECES, ...OTHER_PIECES), {
  maxLength: 18,
  size: 'max',
});
const texts = fc.array(line.map((pieces) => pieces.join(''))).map((lines) => lines.join('\n'));

test('the scanner finds the names and lines that the expressions find', () => {
  const check = (text) => {
    const words = new Words(true);
    words.scan([text]);
    const found = (lines) =>
      new Set([...words.texts].filter(([word]) => isLine(word) === lines).map(([, each]) => each));
    // It keeps the first 100 bytes of each, for showing.
    const shown = (all) => new Set(all.map((each) => Buffer.from(each).toString('utf8', 0, 100)));
    expect(found(false)).toEqual(shown(namesIn(text)));
    expect(found(true)).toEqual(shown(linesIn(text)));
  };
  fc.assert(fc.property(texts, check), seeded(1500));
});

test('a word is still traced to its result after many other words', () => {
  const words = new Words();
  const blockOf = (text) => ({ words: words.scan([text]) });
  const output = blockOf('total_price');
  const results = [{ index: 0, output }];
  // The table is sized for the words of results, so those of a prompt make it grow.
  const prompt = blockOf(Array.from({ length: 500 }, (_, index) => `other_name${index}`).join(' '));
  const turns = [{ input: [output, prompt], results, reply: [blockOf('Use total_price')] }];
  expect(new WordUses({ turns, results, words }).needs(Float64Array.of(0))).toMatchObject([
    { turn: 0, holder: 0 },
  ]);
});
