// Each response was billed once, whatever ids it carries and however many files hold it.
import fs from 'node:fs';
import { join } from 'node:path';
import { readTranscript } from '../../lib/transcript/read.ts';
import { scratch } from '../support/cli.js';
import { sessionId } from '../support/dialogue.js';
import { toJsonl } from '../support/play.js';
import { usage } from '../support/records.js';
import { filler } from '../support/scripts.js';

const REAL_LOOKING = 'msg_01AbCdEfGhJkLmNpQrStUvWx';
const IDS = {
  'one short id': () => 'msg_1',
  'one real-looking id': () => REAL_LOOKING,
  'a counter': (turn) => `chatcmpl-${turn}`,
};
const growing = (turn) => usage(1000 * (turn + 1), 10);

/** Three responses, each of a text record and a call record. */
function session(number, { messageId, requestIds, usageOf = growing, callId, agentId, turns = 3 }) {
  const records = [];
  const name = `${number}${agentId ?? ''}`;
  const start = Date.UTC(2026, 11, 1, 9, agentId ? Number(agentId) : 0);
  const add = (type, message, more) =>
    records.push({
      type,
      uuid: `${name}-${records.length}`,
      parentUuid: records.at(-1)?.uuid ?? null,
      sessionId: sessionId(number),
      timestamp: new Date(start + 1000 * records.length).toISOString(),
      ...(agentId && { isSidechain: true, agentId }),
      message: { role: type, ...message },
      ...more,
    });
  add('user', { content: 'Look around.' });
  for (let turn = 0; turn < turns; turn++) {
    const id = callId ?? `call_${name}_${turn}`;
    const blocks = [
      { type: 'text', text: 'Looking.' },
      { type: 'tool_use', id, name: 'Bash', input: { command: turn % 2 ? './build' : `ls ${turn}` } },
    ];
    for (const [part, block] of blocks.entries())
      add(
        'assistant',
        { id: messageId(turn), model: 'claude-opus-4-6', content: [block], usage: usageOf(turn, part) },
        requestIds && { requestId: `req_${name}_${turn}` },
      );
    add('user', { content: [{ type: 'tool_result', tool_use_id: id, content: filler(turn) }] });
  }
  return records;
}

const totals = ({ requests, tokens }) => [requests, tokens.cacheRead, tokens.output];
const shapeOf = (path) =>
  readTranscript(path).current.turns.map(({ reply }) => reply.map(({ kind }) => kind).join());
const THREE_TURNS = ['text,call', 'text,call', 'text,call', ''];

const variants = Object.entries(IDS).flatMap(([name, messageId]) =>
  [true, false].map((requestIds) => [
    `${name}, ${requestIds ? 'with' : 'no'} request ids`,
    { messageId, requestIds },
  ]),
);

describe.each(variants)('a gateway sends %s', (_, ids) => {
  test.each([
    ['growing usage', growing, [6, 12_000, 60]],
    ['equal usage', () => usage(1000, 10), [6, 6000, 60]],
    ['output tokens only', () => usage(0, 10, { input_tokens: 0 }), [6, 0, 60]],
    [
      'usage on the last record only',
      (turn, part) => (part ? growing(turn) : usage(0, 0, { input_tokens: 0 })),
      [6, 12_000, 60],
    ],
  ])('%s: two sessions count in full, and a copy of one adds nothing', (_, usageOf, expected) => {
    const home = scratch();
    const records = session(1, { ...ids, usageOf });
    const path = home.write(records);
    home.write(session(2, { ...ids, usageOf }));
    home.write(records.map((record) => ({ ...record, sessionId: sessionId(3) })));
    expect(totals(home.json(['replay']))).toEqual(expected);
    expect(shapeOf(path)).toEqual(THREE_TURNS);
  });

  test('with no usage at all, the turns stay apart', () => {
    const usageOf = () => usage(0, 0, { input_tokens: 0 });
    expect(shapeOf(scratch().write(session(1, { ...ids, usageOf })))).toEqual(THREE_TURNS);
  });

  test("subagents count in full, but not their repeats of the parent's responses", () => {
    const home = scratch();
    const parent = session(1, ids);
    const path = home.write(parent);
    const subagent = (name, records) => home.write(records, `${sessionId(1)}/subagents/agent-${name}.jsonl`);
    for (const agentId of ['1', '2']) subagent(agentId, session(1, { ...ids, agentId }));
    subagent(
      'aside',
      parent.map((record, index) => ({
        ...record,
        isSidechain: true,
        agentId: 'aside',
        ...(record.type === 'assistant' && { requestId: `again_${Math.floor(index / 3)}` }),
      })),
    );
    expect(totals(home.json(['replay']))).toEqual([9, 18_000, 90]);
    expect(home.json(['inspect', path])).toMatchObject({ requests: 3, subagents: { requests: 6 } });
  });
});

test('a result between two calls of one response does not split it, nor do records that are written again', () => {
  const home = scratch();
  const records = session(1, { messageId: IDS['one short id'], usageOf: () => usage(1000, 10), turns: 2 });
  const [prompt, text, call, result, , secondCall, secondResult] = records;
  const one = [prompt, text, call, result, { ...secondCall, parentUuid: result.uuid }, secondResult];
  expect(totals(home.json(['replay', home.write([...one, ...one])]))).toEqual([1, 1000, 10]);
});

test.each([
  ['ids', (turn) => REAL_LOOKING + turn, () => usage(1000, 10), 3000],
  ['sizes', IDS['one short id'], growing, 6000],
])('where %s vary, text after a result does not split a response', (_, messageId, usageOf, read) => {
  const home = scratch();
  const records = session(1, { messageId, usageOf });
  const { uuid } = records.at(-1);
  records.push({ ...records.at(-3), uuid: 'late', parentUuid: uuid, timestamp: '2026-12-01T09:01:00.000Z' });
  expect(totals(home.json(['replay', home.write(records)]))).toEqual([3, read, 30]);
});

describe('responses with ids of their own', () => {
  const ids = { messageId: (turn) => REAL_LOOKING + turn, requestIds: true };

  test('count once under new request ids, uuids and times', () => {
    const home = scratch();
    home.write(session(1, ids));
    home.write(session(1, { ...ids, agentId: '1' }), `${sessionId(1)}/subagents/agent-1.jsonl`);
    expect(totals(home.json(['replay']))).toEqual([3, 6000, 30]);
  });

  test('count at their whole output where one file was copied in mid-response', () => {
    const whole = scratch();
    const usageOf = (turn, part) => usage(1000 * (turn + 1), part ? 500 : 2);
    const records = session(1, { ...ids, usageOf });
    const { billUsd } = whole.json(['replay', whole.write(records)]);
    for (const name of ['0.jsonl', 'z.jsonl']) {
      const home = scratch();
      home.write(records, 'm.jsonl');
      home.write(records.slice(0, 5), name);
      const report = home.json(['replay']);
      expect([...totals(report), report.billUsd]).toEqual([3, 6000, 1500, expect.closeTo(billUsd, 9)]);
    }
  });

  test.each(['0.jsonl', 'z.jsonl'])('belong to their session, not to its fork %s', (name) => {
    const home = scratch();
    const path = home.write(session(1, { ...ids, turns: 12 }), 'm.jsonl');
    const alone = home.json(['replay']);
    home.json(['prune', path, '--force', '--out', join(home.project, name)]);
    expect(home.json(['replay'])).toEqual(alone);
  });
});

describe.each([
  ['ids of their own', (turn) => REAL_LOOKING + turn],
  ['one short id', IDS['one short id']],
])("Cowork's audit.jsonl, with %s", (_, messageId) => {
  const records = session(1, { messageId, requestIds: true });
  function cowork(withTranscript) {
    const home = scratch();
    const folder = join(home.root, 'local_1');
    const project = join(folder, '.claude/projects/-work');
    fs.mkdirSync(project, { recursive: true });
    const audit = records.map(({ type, uuid, sessionId, timestamp, message }) => ({
      type,
      uuid,
      session_id: sessionId,
      message: { ...message, usage: message.usage && { ...message.usage, output_tokens: 2 } },
      _audit_timestamp: new Date(Date.parse(timestamp) + 7).toISOString(),
    }));
    fs.writeFileSync(join(folder, 'audit.jsonl'), toJsonl(audit));
    if (withTranscript) fs.writeFileSync(join(project, `${sessionId(1)}.jsonl`), toJsonl(records));
    return { home, folder };
  }

  test('adds nothing to its session, and is not listed as one', () => {
    const { home, folder } = cowork(true);
    const report = home.json(['replay', folder]);
    expect([...totals(report), report.bySession.map(({ id }) => id)]).toEqual([3, 6000, 30, [sessionId(1)]]);
    expect(JSON.stringify(home.json(['sessions', folder])).match(/[\w-]+\.jsonl/g)).toEqual([
      `${sessionId(1)}.jsonl`,
    ]);
  });

  test('counts where it is all that is left, by its own dates', () => {
    const { home, folder } = cowork(false);
    expect(totals(home.json(['replay', folder, '--since', '2026-12-01']))).toEqual([3, 6000, 6]);
  });
});

test('where every call has one id, each result is judged by its own call', () => {
  const home = scratch();
  const path = home.write(
    session(1, { messageId: (turn) => REAL_LOOKING + turn, callId: 'call_0', turns: 6 }),
  );
  const { fork } = home.json(['prune', path, '--keep-last', '0', '--force']);
  const texts = fs
    .readFileSync(fork.path, 'utf8')
    .trimEnd()
    .split('\n')
    .flatMap((line) => JSON.parse(line).message?.content[0].content ?? []);
  for (const [turn, text] of texts.entries()) {
    const pointer = /winnow (recover \S+ \w+)/.exec(text)?.[1].split(' ');
    expect([turn, pointer !== undefined]).toEqual([turn, turn % 2 === 0]);
    expect(pointer ? home.run(pointer).stdout : text).toBe(filler(turn));
  }
  expect(texts).toHaveLength(6);
});
