// The conversation that the model saw, and the requests that were billed, for each shape that transcripts take.
import { hash } from 'node:crypto';
import { readTranscript } from '../../lib/transcript/read.ts';
import { scratch } from '../support/cli.js';
import { toJsonl } from '../support/play.js';
import { assistant, boundary, call, record, result, summary, usage, user } from '../support/records.js';
import {
  attachment,
  broken,
  compacted,
  COMPACTIONS,
  listed,
  rewind,
  SHAPES,
  start,
  START,
} from './shapes.js';

const box = scratch();
const read = (content) => readTranscript(box.write(content, 'session.jsonl'));

/** Each conversation, written as in shapes.js. */
function windowsIn(records) {
  const names = (blocks) => blocks.map(({ origin }) => records[origin - 1].uuid);
  return read(records).conversations.map(({ turns }) =>
    turns
      .map(({ input, reply }) =>
        [...names(input), ...(reply.length > 0 ? ['>'] : []), ...names(reply)].join(' '),
      )
      .filter(Boolean)
      .join(' | '),
  );
}

describe('the current conversation', () => {
  test.each(SHAPES)('%s', (_, records, expected) => expect(windowsIn(records)).toEqual([expected]));

  test('a dangling parent after a longer gap ends it, and what came before is a conversation of its own', () => {
    expect(windowsIn(broken)).toEqual([START, 'v']);
  });

  test('a rewind to the very start leaves it empty', () => {
    expect(windowsIn([...start, rewind(null)])).toEqual([START, '']);
  });

  test('a long chain does not exhaust the stack', () => {
    const records = Array.from({ length: 20_000 }, (_, at) =>
      (at % 2 ? assistant : user)(`n${at}`, `n${at - 1}`),
    );
    expect(read(records).current.turns).toHaveLength(10_001);
  });
});

describe('compaction', () => {
  test.each(COMPACTIONS)('%s', (_, records, expected) =>
    expect(windowsIn(records)).toEqual([START, expected]),
  );

  test('a preserved response is billed in the window where it was sent', () => {
    const keys = read(compacted(listed('b', 'rb'))).conversations.map(({ turns }) =>
      turns.flatMap(({ request }) => request?.requestId ?? []),
    );
    expect(keys).toEqual([['req_a', 'req_b'], ['req_z']]);
  });

  test('twice', () => {
    const again = [
      boundary('k2', 'z', { preservedMessages: { uuids: ['z'] } }),
      summary('s2', 'k2'),
      user('v', 'z'),
    ];
    expect(windowsIn([...compacted(listed('b', 'rb'), 'rb'), ...again])).toEqual([
      START,
      's > b | rb > z',
      's2 > z | v',
    ]);
  });

  test('a microcompaction clears the results that it lists, from there on', () => {
    const fields = { subtype: 'microcompact_boundary', microcompactMetadata: { compactedToolIds: ['a'] } };
    const { conversations } = read([...start, record('system', 'm', 'rb', fields), assistant('z', 'm')]);
    const [{ turns, results }] = conversations;
    expect(turns.map(({ cleared }) => cleared)).toEqual([
      undefined,
      undefined,
      [results[0].output],
      undefined,
    ]);
  });

  test('thinking_stripped takes the earlier thinking only', () => {
    const thought = (uuid, parent) =>
      assistant(uuid, parent, { content: [{ type: 'thinking', thinking: '', signature: uuid }] });
    const records = [
      user('u', null),
      thought('t1', 'u'),
      assistant('a', 't1', { id: 't1' }),
      user('v', 'a'),
      attachment('strip', 'v', 'thinking_stripped'),
      thought('t2', 'strip'),
    ];
    const { turns } = read(records).current;
    expect(turns.map(({ cleared }) => cleared)).toEqual([undefined, [turns[0].reply[0]], undefined]);
  });
});

describe('requests', () => {
  const billed = (...records) =>
    read([user('u', null), ...records]).requests.map((request) =>
      [request.usage, ...request.extras].map((pass) => `${pass.read}/${pass.output}`).join(' + '),
    );
  const pass = (type, ...counts) => ({ type, ...usage(...counts) });
  const iterated = (top, ...iterations) => [assistant('a', 'u', { usage: { ...top, iterations } })];
  const part = (uuid, output, fields) =>
    assistant(uuid, 'u', { id: 'one', usage: usage(1000, output), fields });
  const nested = (uuid) => record('progress', uuid, 'u', { data: { message: assistant('inner', null) } });

  test.each([
    ['repeated usage counts once', [part('a', 10), part('b', 10)], ['1000/10']],
    ['growing output counts at its largest', [part('a', 1), part('b', 90), part('c', 5)], ['1000/90']],
    ['no requestId', ['a', 'b'].map((uuid) => part(uuid, 10, { requestId: undefined })), ['1000/10']],
    ['a synthetic reply is none', [assistant('a', 'u', { model: '<synthetic>' })], []],
    ['an abandoned branch was billed', [assistant('a', 'u'), assistant('b', 'u')], ['1000/10', '1000/10']],
    ['usage nested in progress, repeated', [nested('p'), nested('q')], ['1000/10']],
    ['one iteration', iterated(usage(500, 7), pass('message', 500, 7)), ['500/7']],
    [
      'several iterations do not double the context',
      iterated(
        usage(1100, 7),
        pass('message', 500, 3),
        pass('advisor_message', 0, 50),
        pass('message', 600, 4),
      ),
      ['600/4 + 500/3 + 0/50'],
    ],
    [
      'server-side compaction',
      iterated(usage(50, 7), pass('compaction', 9000, 300), pass('message', 50, 7)),
      ['50/7 + 9000/300'],
    ],
    ['counts that are no numbers', [assistant('a', 'u', { usage: usage('many', -1) })], ['0/0']],
  ])('%s', (_, records, expected) => expect(billed(...records)).toEqual(expected));

  test("an advisor's pass has its own model", () => {
    const advisor = pass('advisor_message', 0, 50, { model: 'claude-fable-5' });
    const [request] = read(iterated(usage(), advisor, pass('message'))).requests;
    expect([request.usage.model, request.extras[0].model]).toEqual(['claude-opus-4-6', 'claude-fable-5']);
  });

  test.each([
    [undefined, { write5m: 300, write1h: 0 }],
    [
      { ephemeral_5m_input_tokens: 100, ephemeral_1h_input_tokens: 200 },
      { write5m: 100, write1h: 200 },
    ],
  ])('writes split as %j', (cache_creation, expected) => {
    const counts = usage(0, 1, { cache_creation_input_tokens: 300, cache_creation });
    expect(read([assistant('a', null, { usage: counts })]).requests[0].usage).toMatchObject(expected);
  });
});

describe('sidechains', () => {
  const side = (name, more) =>
    [user(name, null), assistant(`${name}2`, name)].map((each) => ({ ...each, isSidechain: true, ...more }));

  test('are billed, each as its own conversation, and are no part of the main one', () => {
    const [p, q] = [side('p'), side('q')];
    const records = [...start, p[0], q[0], p[1], q[1]];
    expect(windowsIn(records)).toEqual([START, 'p > p2', 'q > q2']);
    const { current, requests } = read(records);
    expect(current.results).toHaveLength(2);
    expect(requests.map(({ subagent }) => subagent)).toEqual([false, false, true, true]);
  });

  test("a subagent's file has nothing to resume", () => {
    expect(read(side('p', { agentId: 'agent' })).current).toBeUndefined();
  });
});

describe('results', () => {
  const outputOf = (content, fields) =>
    read([user('u', null), call('a', 'u'), result('a', content, fields)]).current.results[0].output;
  const text = (value) => ({ type: 'text', text: value });
  const REMINDER = '\n\n<system-reminder>\nStop.\n</system-reminder>';

  test.each([
    ['raw U+2028', 'a\u2028b\u2029', { form: 'text', bytes: 8, sha256: hash('sha256', 'a\u2028b\u2029') }],
    ['a lone surrogate', 'a\ud83d', { form: 'text', bytes: 4 }],
    ['text blocks', [text('ab'), text('c')], { form: 'text', bytes: 4 }],
    ['an image', [text('ab'), { type: 'image' }], { form: 'mixed' }],
    ['a tool reference', [{ type: 'tool_reference' }], { form: 'mixed' }],
    ['a reminder', `abc${REMINDER}`, { bytes: 3, reminderBytes: REMINDER.length }],
    ['a stub', 'File unchanged since last read. See above.', { form: 'stub' }],
    ["the client's pointer", '<persisted-output>\nSaved.', { form: 'offloaded' }],
    ['no content', null, { bytes: 0 }],
  ])('%s', (_, content, expected) => expect(outputOf(content)).toMatchObject(expected));

  test('a stub in new words is known by its toolUseResult', () => {
    expect(outputOf('As before.', { toolUseResult: { type: 'file_unchanged' } }).form).toBe('stub');
  });
});

describe('lines', () => {
  const clean = toJsonl(start);

  test.each([
    ['a torn last line', `${clean}{"type":"assis`, /session\.jsonl:6: torn last line/],
    ['a damaged line', clean.replace('\n', '\n{"type":\n'), /session\.jsonl:2: damaged line/],
    ['a line that is no object', `[1]\n${clean}`, /session\.jsonl:1: damaged line/],
  ])('%s is named, and the rest is read', (_, content, warning) => {
    const { current, warnings } = read(content);
    expect(current.results).toHaveLength(2);
    expect(warnings).toEqual([expect.stringMatching(warning)]);
  });

  test.each(['', '\n\n', 'plain words\n', '{"a":1}\n'])('%j is no transcript', (content) => {
    expect(() => read(content)).toThrow(/is not a Claude Code transcript/);
  });

  test("the title is the user's last, else the client's, else the first prompt", () => {
    const titles = [
      { type: 'ai-title', aiTitle: 'Generated' },
      { type: 'custom-title', customTitle: 'First' },
      { type: 'custom-title', customTitle: 'Second' },
    ];
    expect([0, 1, 3].map((count) => read([...start, ...titles.slice(0, count)]).title)).toEqual([
      'u',
      'Generated',
      'Second',
    ]);
  });
});
