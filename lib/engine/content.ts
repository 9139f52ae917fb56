// The content of a `tool_result`: the tool's output, and the reminders that the client appended to it.

import { isObject, stringOf, type Json } from '../base/json.ts';

export interface Content {
  text: string;
  /** Can hold the user's words, so it stays, with the newlines that set it off. */
  reminders: string;
  onlyText: boolean;
}

const OPEN = '<system-reminder>';
const CLOSE = '</system-reminder>';

const endsInReminder = (text: string): boolean => text.trimEnd().endsWith(CLOSE);
const isReminder = (text: string): boolean => text.trimStart().startsWith(OPEN) && endsInReminder(text);
const isTextBlock = (block: unknown): block is Json => isObject(block) && block.type === 'text';

function reminderStart(text: string): number {
  if (!endsInReminder(text)) return text.length;
  // The first tag on a line of its own: a later one may be quoted inside the user's words.
  const newline = text.indexOf(`\n${OPEN}`);
  let start = newline < 0 ? text.length : text[newline - 1] === '\n' ? newline - 1 : newline;
  // Any just before it began the text, or in mid-line.
  while (endsInReminder(text.slice(0, start))) {
    const inline = text.lastIndexOf(OPEN, start - 1);
    if (inline < 0) break;
    start = inline;
  }
  return start;
}

export function splitContent(content: unknown): Content {
  let whole = stringOf(content) ?? '';
  let onlyText = !isObject(content);
  if (Array.isArray(content)) {
    const texts = content.filter(isTextBlock).map((block) => stringOf(block.text) ?? '');
    onlyText = texts.length === content.length;
    whole = [...texts.filter((text) => !isReminder(text)), ...texts.filter(isReminder)].join('\n');
  }
  const start = reminderStart(whole);
  return { text: whole.slice(0, start), reminders: whole.slice(start), onlyText };
}

/** The same content, in the same shape, with other text in place of the tool's output. */
export function replaceOutput(content: unknown, text: string): unknown {
  const replaced = text + splitContent(content).reminders;
  return Array.isArray(content) ? [{ type: 'text', text: replaced }] : replaced;
}
