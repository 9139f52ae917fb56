// API content blocks to the facts that rules and guards need. No text is kept.

import { hash } from 'node:crypto';
import { isObject, listOf, objectOf, stringOf, stringsIn, type Json } from '../base/json.ts';
import { appended, sumOf } from '../base/lists.ts';
import { splitContent } from './content.ts';
import type { Attachment, Block, Call, Image, Output, Text, Thinking } from './conversation.ts';
import { POINTER_PREFIX, readPointer } from './pointer.ts';
import { outputShowsFailure, shellCallOf } from './shell-call.ts';
import { encoded } from './utf8.ts';
import type { Words } from './words.ts';

/** An image is billed by its pixels, not by its base64: about this many bytes of text. */
const MEDIA_BYTES = 4000;
/** A field's name and punctuation in a call's input, on average. */
const FIELD_BYTES = 15;
const NUMBERED_LINE = /^ *(\d+)[→\t]/;
const STUB = /^(?:File unchanged since last read|Wasted call — file unchanged)/;
const OFFLOADED = /^\s*(?:<persisted-output>|\[Old tool result content cleared\])/;

const signatureOf = (block: Json): string => stringOf(block.signature ?? block.data) ?? '';

export const isThinking = (block: unknown): boolean =>
  isObject(block) && (block.type === 'thinking' || block.type === 'redacted_thinking');

/** Names a thinking block, the same on the wire and in a transcript. */
export const thinkingId = (block: Json): string =>
  hash('sha256', signatureOf(block).slice(-100), 'base64url');

function formOf(text: string): Output['form'] {
  if (text.startsWith(POINTER_PREFIX)) return 'pointer';
  if (STUB.test(text)) return 'stub';
  return OFFLOADED.test(text) ? 'offloaded' : 'text';
}

/** The first and last line numbers of a Read, whose text may have a notice before or after them. */
function numberedRange(text: string): [first: number, last: number] {
  const first = /^ *(\d+)[→\t]/m.exec(text.slice(0, 1000));
  if (!first) return [0, 0];
  for (let end = text.length; end > 0;) {
    const start = text.lastIndexOf('\n', end - 1) + 1;
    const last = NUMBERED_LINE.exec(text.slice(start, end));
    if (last) return [Number(first[1]), Number(last[1])];
    end = start - 1;
  }
  return [0, 0];
}

/** Whose message it is. `client` and `plugin` are records in the user's role that the user did not write. */
export type Speaker = 'user' | 'model' | 'client' | 'plugin' | 'summary';

/** The client also writes in the user's role. It opens each such text in its own way. */
const CLIENT_TEXTS: [type: string, opening: RegExp][] = [
  ['reminder', /^\s*(?:<system-reminder>|<local-command-caveat>|Caveat: The messages below|<ide_)/],
  ['command_output', /^<(?:local-command|bash)-std(?:out|err)>/],
  ['task_notification', /^<task-notification>/],
  ['interruption', /^\[Request interrupted by user/],
];

export const clientTextType = (text: string): string | undefined =>
  CLIENT_TEXTS.find(([, opening]) => opening.test(text))?.[0];

export const isMedia = (block: unknown): boolean =>
  isObject(block) && (block.type === 'image' || block.type === 'document');

const bytesIn = (text: string): number => Buffer.byteLength(text);

type Simple = Text | Attachment | Image | Thinking;

/**
 * Every block is made with all the fields that it can get, and these kinds share theirs. Code that meets more
 * than four shapes of object runs several times slower.
 */
const simpleBlock = <Made extends Simple>(
  kind: Made['kind'],
  bytes: number,
  origin: number,
  words = -1,
): Made =>
  ({
    kind,
    bytes,
    origin,
    record: '',
    part: undefined,
    words,
    quotes: undefined,
    type: undefined,
    listed: undefined,
    id: undefined,
    signatureBytes: undefined,
  }) as Simple as Made;

export class Digester {
  /** Calls still awaiting their result. */
  private readonly open = new Map<string, Call>();
  readonly words: Words | undefined;

  /** With `words`, it also notes each block's distinctive words there. */
  constructor(words?: Words) {
    this.words = words;
  }

  /** The blocks of a message's `content`. */
  blocks(content: unknown, origin: number, speaker: Speaker): Block[] {
    if (typeof content === 'string') return [this.text(content, origin, speaker)];
    let blocks: Block[] = [];
    for (const block of listOf(content))
      if (isObject(block)) blocks = appended(blocks, this.block(block, origin, speaker));
    return blocks;
  }

  /** Something that reaches the model as text, in a form that we do not know. */
  attachment(type: string, value: unknown, origin: number): Attachment {
    const texts = stringsIn(value);
    const block = simpleBlock<Attachment>(
      'attachment',
      sumOf(texts, bytesIn),
      origin,
      this.words?.scan(texts),
    );
    block.type = type;
    return block;
  }

  private text(text: string, origin: number, speaker: Speaker): Text | Attachment {
    if (speaker === 'plugin') return this.attachment('plugin', text, origin);
    if (speaker === 'user' || speaker === 'client') {
      const type = clientTextType(text);
      // What else the client says for the user is the text of a skill or a slash command.
      if (type || speaker === 'client') return this.attachment(type ?? 'skill', text, origin);
    }
    const kind = speaker === 'user' ? 'prompt' : speaker === 'model' ? 'text' : 'summary';
    return simpleBlock<Text>(kind, bytesIn(text), origin, this.words?.scan([text]));
  }

  private block(block: Json, origin: number, speaker: Speaker): Block {
    if (isMedia(block)) return simpleBlock<Image>('image', MEDIA_BYTES, origin);
    switch (block.type) {
      case 'text':
        return this.text(stringOf(block.text) ?? '', origin, speaker);
      case 'tool_use':
        return this.call(block, origin);
      case 'tool_result':
        return this.output(block, origin);
      case 'thinking':
      case 'redacted_thinking': {
        const thinking = simpleBlock<Thinking>('thinking', bytesIn(stringOf(block.thinking) ?? ''), origin);
        thinking.id = thinkingId(block);
        thinking.signatureBytes = signatureOf(block).length;
        return thinking;
      }
      default:
        return this.attachment(stringOf(block.type) ?? '', block, origin);
    }
  }

  private call(block: Json, origin: number): Call {
    const input = objectOf(block.input) ?? {};
    const tool = stringOf(block.name) ?? '';
    const texts = stringsIn(input);
    const ranged = input.offset !== undefined || input.limit !== undefined;
    const { command, inspects, verifies, acts, looksBack } = shellCallOf(tool, input);
    const call: Call = {
      kind: 'call',
      bytes: tool.length + FIELD_BYTES * Object.keys(input).length + sumOf(texts, bytesIn),
      origin,
      record: '',
      part: undefined,
      words: this.words?.scan(texts) ?? -1,
      quotes: undefined,
      id: stringOf(block.id) ?? '',
      tool,
      path: stringOf(input.file_path) ?? '',
      range: ranged ? JSON.stringify([input.offset, input.limit]) : '',
      mode: stringOf(input.output_mode) ?? '',
      command,
      inspects,
      verifies,
      acts,
      looksBack,
      target: undefined,
      folder: undefined,
    };
    this.open.set(call.id, call);
    return call;
  }

  private output(block: Json, origin: number): Output {
    const callId = stringOf(block.tool_use_id) ?? '';
    // A result can be written before its call: then every fact might matter.
    const call = this.open.get(callId);
    this.open.delete(callId);
    const { text, reminders, onlyText } = splitContent(block.content);
    const [firstLine, lastLine] = !call || call.tool === 'Read' ? numberedRange(text) : [0, 0];
    const content = encoded.load(text).content();
    const sha256 = hash('sha256', content);
    const trimmed = text.trim();
    return {
      kind: 'output',
      bytes: content.length,
      origin,
      record: '',
      part: undefined,
      words: this.words?.scan([text]) ?? -1,
      quotes: undefined,
      callId: call?.id ?? callId,
      form: onlyText ? formOf(text) : 'mixed',
      sha256,
      trimmedSha256: trimmed.length === text.length ? sha256 : hash('sha256', trimmed),
      cutSha256: readPointer(text)?.sha256,
      reminderBytes: bytesIn(reminders),
      imageBytes: onlyText ? 0 : MEDIA_BYTES * listOf(block.content).filter(isMedia).length,
      isError: block.is_error === true,
      refused: undefined,
      backgroundId: undefined,
      showsFailure: outputShowsFailure(call, text),
      firstLine,
      lastLine,
    };
  }
}
