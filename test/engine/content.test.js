import { replaceOutput, splitContent } from '../../lib/engine/content.ts';

const reminder = (words) => `<system-reminder>\n${words}\n</system-reminder>`;
const text = (value) => ({ type: 'text', text: value });

test.each([
  ['no reminder', 'out\n', ''],
  ['one', 'out', `\n\n${reminder('a')}\n`],
  ['two', 'out\n', `\n\n${reminder('a')}\n${reminder('b')}`],
  ['one in mid-line', 'out', reminder('a')],
  ['one in mid-line, then another', 'out', `${reminder('a')}\n\n${reminder('b')}`],
  ['two, and no output', '', `${reminder('a')}\n${reminder('b')}`],
  ['one that quotes the tag', 'out', `\n${reminder('what is\n<system-reminder>?')}`],
  ['one inside the output', `a\n${reminder('a')}\nb`, ''],
  ['a stray closing tag', 'a </system-reminder>', ''],
])('a result with %s', (_, output, reminders) => {
  expect(splitContent(output + reminders)).toEqual({ text: output, reminders, onlyText: true });
  expect(replaceOutput(output + reminders, 'P')).toBe(`P${reminders}`);
});

test('a reminder block stays, wherever it stood', () => {
  const content = [text('a'), text(reminder('r')), text('b')];
  expect(splitContent(content).text).toBe('a\nb');
  expect(replaceOutput(content, 'P')).toEqual([text(`P\n${reminder('r')}`)]);
});

test.each([
  [undefined, true],
  [[], true],
  [[text('a'), { type: 'image' }], false],
  [[{ type: 'tool_reference' }], false],
  [[null], false],
  [{ some: 'object' }, false],
])('whether %j is only text', (content, onlyText) => expect(splitContent(content).onlyText).toBe(onlyText));
