import { playOnMock } from '../support/play.js';

const BOUND = 'The block is bound to a different conversation';

// Step i is answered by message 2i + 1, and its result is message 2i + 2. Step 4 brings a new prompt.
const step = (index) => ({
  thinking: `thought ${index}`,
  calls: [{ name: 'Bash', result: `output ${index}` }],
});
const steps = [step(0), step(1), step(2), step(3), { ...step(4), prompt: 'Next.' }, step(5), step(6)];

const cut = (index) => (messages) => (messages[2 * index + 2].content[0].content = '[cut]');
const unthink = (index) => (messages) => messages[2 * index + 1].content.shift();

/** Applies the edits to the requests from step `from` to step `to`. */
function playEdited(edits, { model = 'claude-opus-5-6', from = 4, to = Infinity } = {}) {
  const rewrite = (body, index) => {
    if (index >= from && index <= to) edits.forEach((edit) => edit(body.messages));
  };
  return playOnMock({ model, steps }, { rewrite });
}

test.each([
  ['no edit', []],
  ['thinking removed from the start', [unthink(0), unthink(1)]],
  ['thinking removed from the end', [unthink(2), unthink(3)]],
  ['all thinking removed', [0, 1, 2, 3].map(unthink)],
  ['a cut, with the thinking after it removed', [cut(1), unthink(2), unthink(3)]],
  ['a result shortened before it is first sent', [cut(3)]],
])('accepts %s, and the thinking made afterwards', async (_, edits) => {
  expect((await playEdited(edits)).api.rejections).toEqual([]);
});

test.each([
  ['a cut ahead of thinking', [cut(1)]],
  ['thinking removed from the middle', [unthink(1)]],
  ['altered thinking', [(messages) => (messages[1].content[0].thinking = 'other')]],
  ['a cut that is undone', [cut(3)], { to: 4 }],
  ['thinking that is put back', [unthink(3)], { to: 4 }],
  ['a cut on an unknown model', [cut(1)], { model: 'claude-next' }],
  ['a cut on Fable 5.1', [cut(1)], { model: 'claude-fable-5-1' }],
])('rejects %s', async (_, edits, options = {}) => {
  await expect(playEdited(edits, options)).rejects.toThrow(BOUND);
});

test('wants the thinking of an open call back', async () => {
  await expect(playEdited([unthink(2)], { from: 3 })).rejects.toThrow('while its tool call is open');
});

test.each(['claude-opus-5', 'claude-opus-4-8', 'claude-fable-5'])('%s checks nothing', async (model) => {
  expect((await playEdited([cut(0), unthink(2)], { model })).api.rejections).toEqual([]);
});

test('accepts signatures that it did not issue', async () => {
  const foreign = (messages) =>
    [1, 3, 5, 7].forEach((index) => (messages[index].content[0].signature = 'foreign'));
  expect((await playEdited([cut(0), foreign])).api.rejections).toEqual([]);
});
