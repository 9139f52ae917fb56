// The content of a record's blocks, as it was before any fork cut it. The reader keeps only their sizes.

import { isObject, listOf, objectOf, stringOf, stringsIn, type Json } from '../base/json.ts';
import { splitContent } from '../engine/content.ts';
import { clientTextType, isMedia, isThinking, thinkingId } from '../engine/digest.ts';
import { inPartOrder } from '../engine/record-pointer.ts';
import { afterClientNotes, isFromAnother, originOfQueued } from './sender.ts';
import { storedIn } from './stored.ts';
import { holdsLog, isSentAttachment, speakerOf } from './tree.ts';

export const ENTRY_KINDS = [
  'prompt',
  'reply',
  'call',
  'result',
  'thinking',
  'summary',
  'note',
  'image',
] as const;

/** A `note` is text that the client, a plugin or another agent supplied, and `log` is what a fold wrote. */
export type EntryKind = (typeof ENTRY_KINDS)[number] | 'log';

export interface Media {
  mediaType: string;
  base64: string;
}

export interface Entry {
  kind: EntryKind;
  text: string;
  media: Media[];
  /** The id of a call, of a result's call, or of thinking. */
  id?: string;
  call?: { tool: string; input: Json };
  isError?: boolean;
  /** Whether a fork has taken it out of the conversation. */
  isStored?: boolean;
}

const TEXT_KINDS = {
  user: 'prompt',
  summary: 'summary',
  model: 'reply',
  client: 'note',
  plugin: 'note',
} as const;

function mediaIn(content: unknown): Media[] {
  return listOf(content).flatMap((block) => {
    const { data, media_type: mediaType, type } = (isMedia(block) && objectOf((block as Json).source)) || {};
    if (typeof data !== 'string') return [];
    const base64 = type === 'text' ? Buffer.from(data).toString('base64') : data;
    return { mediaType: stringOf(mediaType) ?? '', base64 };
  });
}

/** A line for each value, with text as it is: JSON's escapes would hide it from a search. */
function fieldsOf(value: unknown, name: string): string[] {
  if (typeof value === 'string') return [`${name}: ${value}`];
  const inner = typeof value === 'object' && value !== null ? Object.entries(value) : [];
  if (inner.length === 0) return name ? [`${name}: ${JSON.stringify(value)}`] : [];
  return inner.flatMap(([key, item]) => fieldsOf(item, name ? `${name}.${key}` : key));
}

function contentEntry(kind: EntryKind, content: unknown): Entry {
  const { text, reminders } = splitContent(content);
  return { kind, text: text + reminders, media: mediaIn(content) };
}

function entryOf(block: Json, textKind: EntryKind): Entry {
  if (block.type === 'text') return { kind: textKind, text: stringOf(block.text) ?? '', media: [] };
  if (isMedia(block))
    return { kind: 'image', text: stringOf(objectOf(block.source)?.url) ?? '', media: mediaIn([block]) };
  if (isThinking(block))
    return { kind: 'thinking', text: stringOf(block.thinking) ?? '', media: [], id: thinkingId(block) };
  if (block.type === 'tool_result') {
    const id = stringOf(block.tool_use_id) ?? '';
    return { ...contentEntry('result', block.content), id, isError: block.is_error === true };
  }
  if (block.type !== 'tool_use') return { kind: 'note', text: stringsIn(block).join('\n'), media: [] };
  const call = { tool: stringOf(block.name) ?? '', input: objectOf(block.input) ?? {} };
  const text = [call.tool, ...fieldsOf(call.input, '')].join('\n');
  return { kind: 'call', text, media: [], id: stringOf(block.id) ?? '', call };
}

/** Nothing that another wrote may be shown as the user's prompt. */
function attributed(entry: Entry, origin: unknown): Entry {
  if (entry.kind !== 'prompt') return entry;
  const words = afterClientNotes(entry.text);
  const isUsers = words.trim() !== '' && !clientTextType(words) && !isFromAnother(words, origin);
  return isUsers ? entry : { ...entry, kind: 'note' };
}

function attachmentEntry({ attachment, rendered }: Json): Entry {
  const { type, ...fields } = objectOf(attachment) ?? {};
  if (type !== 'queued_command' || fields.prompt === undefined)
    return { kind: 'note', text: stringsIn(rendered ?? fields).join('\n'), media: [] };
  return attributed(contentEntry('prompt', fields.prompt), originOfQueued(fields));
}

/** One for each of the reader's blocks, by `part`. */
export function entriesOf(record: Json): Entry[] {
  const stored = storedIn(record);
  if (isObject(stored?.record))
    return entriesOf(stored.record).map((entry) => ({ ...entry, isStored: true }));
  if (record.type === 'attachment') return isSentAttachment(record) ? [attachmentEntry(record)] : [];
  if (record.type !== 'user' && record.type !== 'assistant') return [];

  const textKind = holdsLog(record)
    ? 'log'
    : TEXT_KINDS[record.type === 'user' ? speakerOf(record) : 'model'];
  const content = objectOf(record.message)?.content;
  const blocks =
    typeof content === 'string' ? [{ type: 'text', text: content }] : listOf(content).filter(isObject);
  const results = listOf(stored?.results).filter(isObject);
  const entries = inPartOrder(blocks, isThinking).map((block): Entry => {
    const at = results.findIndex(({ toolUseId }) => toolUseId === block.tool_use_id);
    if (at < 0) return attributed(entryOf(block, textKind), record.origin);
    return { ...entryOf({ ...block, content: results.splice(at, 1)[0]!.content }, textKind), isStored: true };
  });
  const thinking = listOf(stored?.thinking).filter(isObject);
  return [...entries, ...thinking.map((block) => ({ ...entryOf(block, textKind), isStored: true }))];
}
