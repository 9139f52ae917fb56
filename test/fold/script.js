// Invented sessions for the fold's tests, written a step at a time.
import { wholeTimeline } from '../../lib/engine/timeline.ts';
import { firstTurnInContext, foldAt } from '../../lib/fold/fold.ts';
import { readTranscript } from '../../lib/transcript/read.ts';
import { readRecords, scratch } from '../support/cli.js';
import { assistant, boundary, record, SESSION, usage, user } from '../support/records.js';

export const BYTES_PER_TOKEN = 2.38;
export const PREFIX_TOKENS = 20_000;
const MODEL = 'claude-opus-5-6';

export const lines = (tag, count) =>
  Array.from({ length: count }, (_, index) => `${tag} goes on for line number ${index}`).join('\n');

/** Each response is billed for the prefix and for all that has been written before it. */
export class Script {
  records = [];
  leaf = null;
  bytes = 0;
  sessionId = SESSION;

  constructor({ start = Date.UTC(2025, 5, 1), model = MODEL } = {}) {
    Object.assign(this, { start, model });
  }

  add(make, content) {
    const count = this.records.length + 1;
    const uuid = `00000000-0000-4000-8000-${count.toString(16).padStart(12, '0')}`;
    const timestamp = new Date(this.start + count).toISOString();
    this.records.push({
      cwd: '/code/app',
      version: '2.1.60',
      ...make(uuid, this.leaf),
      sessionId: this.sessionId,
      timestamp,
    });
    this.leaf = uuid;
    this.bytes += Buffer.byteLength(JSON.stringify(content));
    return this;
  }

  say = (content, fields) => this.add((uuid, parent) => user(uuid, parent, content, fields), content);
  attach = (attachment) =>
    this.add((uuid, parent) => record('attachment', uuid, parent, { attachment }), attachment);
  answer = (text) => this.respond([{ type: 'text', text }]);

  respond(content) {
    const billed = usage(Math.round(PREFIX_TOKENS + this.bytes / BYTES_PER_TOKEN));
    return this.add(
      (uuid, parent) => assistant(uuid, parent, { content, model: this.model, usage: billed }),
      content,
    );
  }

  /** A call and its result. `fields` go on the result's record. */
  use(name, input, output = 'done', { isError, thinking, ...fields } = {}) {
    const id = `toolu_${this.records.length}`;
    const thought = thinking ? [{ type: 'thinking', thinking, signature: `signed ${id}` }] : [];
    this.respond([...thought, { type: 'tool_use', id, name, input }]);
    return this.say([{ type: 'tool_result', tool_use_id: id, content: output, is_error: isError }], fields);
  }

  skill(name, text) {
    const sourceToolUseID = `toolu_${this.records.length}`;
    return this.use('Skill', { skill: name }).say(text, { isMeta: true, sourceToolUseID });
  }

  /** Enough plain work to be worth a fold, and to push all that came before it out of the tail. */
  work(steps = 16) {
    for (let step = 0; step < steps; step++)
      this.use('Bash', { command: `make part${this.records.length}` }, lines('OUTPUT', 600), {
        thinking: 'THOUGHT',
      });
    return this.answer('Built.');
  }

  recordOf = (prompt) => this.records.findLast(({ message }) => message?.content === prompt);

  /** /rewind to before a prompt. */
  rewind(prompt) {
    const { uuid, parentUuid } = this.recordOf(prompt);
    const { anchorUuid, uuids = [] } = this.boundary?.compactMetadata.preservedMessages ?? {};
    this.leaf = uuids.includes(uuid) ? (uuids[uuids.indexOf(uuid) - 1] ?? anchorUuid) : parentUuid;
    return this;
  }

  /** Goes on in the fork that `winnow fold` writes. */
  fold(home) {
    const { id, path } = home.json(['fold', home.write(this.records, `${this.sessionId}.jsonl`)]).fork;
    this.records = readRecords(path);
    this.leaf = this.boundary.compactMetadata.preservedMessages.uuids.at(-1);
    return Object.assign(this, { sessionId: id, bytes: 0 });
  }

  /** The same fold as the plugin leaves it: a copy of the first prompt, the log, and copies of the tail. */
  foldInPlace(home) {
    const fork = Object.assign(new Script(), { records: this.records, sessionId: this.sessionId });
    fork.fold(home);
    home.write('', `${fork.sessionId}.jsonl`);
    const { uuids } = fork.boundary.compactMetadata.preservedMessages;
    const tail = this.records.filter(({ uuid }) => uuids.includes(uuid));
    const copy = (original) => {
      const usage = original.message?.usage && { input_tokens: 0, output_tokens: 0 };
      const message = original.message && { ...original.message, usage };
      this.add((uuid, parentUuid) => ({ ...original, uuid, parentUuid, message, copyOf: original.uuid }), '');
      this.records.at(-1).timestamp = original.timestamp;
    };
    const first = this.records.find(({ type }) => type === 'user');
    this.add((uuid, leaf) => boundary(uuid, leaf, { trigger: 'manual' }), '');
    copy(first);
    this.say(logIn(fork.records).replaceAll(fork.sessionId, this.sessionId), { rowSource: 'hook' });
    tail.forEach(copy);
    return Object.assign(this, { bytes: 0 });
  }

  get boundary() {
    return this.records.findLast(({ subtype }) => subtype === 'compact_boundary');
  }
}

export const logIn = (records) =>
  records.findLast(({ isCompactSummary }) => isCompactSummary).message.content;

const box = scratch();

export const timelineOf = (records) =>
  wholeTimeline(readTranscript(box.write(records, 'session.jsonl'), undefined, { quotes: true }).current);

export function foldOf(timeline, options, turn = timeline.turns.length - 1) {
  const firstTurn = firstTurnInContext(timeline, turn);
  return foldAt(timeline, { turn, firstTurn, session: SESSION, bytesPerToken: BYTES_PER_TOKEN }, options);
}

/** The log of a script, once enough work has followed it. */
export const logOf = (script, options) => foldOf(timelineOf(script.work().records), options).log;

/** A log as a reader would take it apart: its quotations, and all that lies outside them. */
export function parse(log) {
  const quotes = [];
  const outside = log.replace(/<past-(\w+)([^>]*)>\n(.*?)\n<\/past-\w+>\n/gs, (_, tag, attributes, text) => {
    quotes.push({ tag, attributes, text });
    return '';
  });
  return {
    quotes,
    outside,
    texts: (tag) => quotes.filter((quote) => quote.tag === tag).map(({ text }) => text),
  };
}
