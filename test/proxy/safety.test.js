// What the built proxy must never cut, and what it must go on sending.
import fs from 'node:fs';
import { join } from 'node:path';
import { createApi } from '../mock-api/index.js';
import { scratch } from '../support/cli.js';
import { commandIn, Dialogue, listingOf, sessionId, startUpstream } from '../support/dialogue.js';
import { startFilter } from './process.js';

const [A, B] = [listingOf('a'), listingOf('b')];
const POINTER = expect.stringMatching(/^\[winnow: Bash output cut/);
const AUTO = ['--policy', 'auto', '--allow-bound'];
let home, upstream, proxy, chat, ledger;

async function start(...args) {
  await proxy?.close();
  proxy = await startFilter(home, upstream.url, args);
}

/** Saves the transcript, sends the request, and gives the results that went upstream. */
async function send() {
  home.write(chat.records());
  await chat.send(proxy.url);
  return upstream.results();
}

const recovered = (pointer) => home.run(commandIn(pointer)).stdout;

beforeEach(async () => {
  [home, upstream, chat, proxy] = [scratch(), await startUpstream(), new Dialogue(), undefined];
  ledger = join(home.root, '.winnow/filter.jsonl');
});
afterEach(async () => {
  await proxy?.close();
  upstream.close();
});

describe('a result that the model never saw', () => {
  const overloaded = (response) => response.writeHead(529).end('{}');
  const fail = async (answer) => {
    upstream.answer = answer;
    await send();
    upstream.answer = undefined;
  };

  test.each([
    ['a 529', overloaded],
    ['a 529 and a restart', overloaded, true],
    ['a dead connection', (response) => response.destroy()],
    ['an error event after a 200', (response) => response.end('event: ping\n\nevent: error\ndata: {}\n\n')],
    ['a stream that breaks', (response) => response.write('event: ping\n\n', () => response.destroy())],
  ])('stays whole after %s', async (_, answer, restarts = false) => {
    await start();
    chat.run('a', 'ls', A);
    await fail(answer);
    if (restarts) await start();
    chat.say('assistant', 'Nothing to add.').say('user', 'Go on.');
    expect(await send()).toEqual([A]);
    chat.work();
    expect(await send()).toEqual([A, 'ok']);
  });

  test('goes once a retry is accepted, with no request id and across a restart', async () => {
    await start();
    chat.run('a', 'ls', A);
    await fail(overloaded);
    await send();
    await start();
    chat.work();
    expect(await send()).toEqual([POINTER, 'ok']);
  });

  test.each([
    ['is cut by auto if its request was accepted', undefined, 2],
    ['is not cut by auto', overloaded, 0],
    ['is not cut by auto after a restart', overloaded, 0, true],
  ])('%s', async (_, answer, cut, restarts = false) => {
    await start(...AUTO);
    const ids = [...'abcdefgh'];
    chat.say(
      'assistant',
      ...ids.map((id) => ({ type: 'tool_use', id, name: 'Bash', input: { command: 'ls' } })),
    );
    // With so much other text, deferring the batch would not pay.
    chat.say(
      'user',
      ...ids.map((id) => ({ type: 'tool_result', tool_use_id: id, content: listingOf(id) })),
      'Mind this. '.repeat(30_000),
    );
    await fail(answer);
    if (restarts) await start(...AUTO);
    // A change of model empties the cache, and so does the age of the transcript.
    chat.model = 'claude-opus-4-8';
    chat.say('assistant', 'Nothing to add.').say('user', 'Go on.');
    expect((await send()).filter(commandIn)).toHaveLength(cut);
  });
});

test.each([
  ['removed', () => fs.rmSync(join(ledger, '..'), { recursive: true })],
  ['taken over by a newer winnow', () => fs.appendFileSync(ledger, '{"v":99}\n')],
])('with the ledger %s, standing pointers go out and nothing new is cut', async (_, spoil) => {
  await start();
  chat.run('a', 'ls', A);
  await send();
  chat.run('b', 'ls', B);
  const [pointer] = await send();
  spoil();
  chat.run('c', 'ls', listingOf('c'));
  expect(await send()).toEqual([pointer, B, listingOf('c')]);
  chat.work();
  expect([pointer, await send()]).toEqual([POINTER, [pointer, B, listingOf('c'), 'ok']]);
  await proxy.close();
  expect(proxy.stderr().match(/nothing new is cut/g)).toHaveLength(1);
});

describe('a call id that is used again', () => {
  test('gives each result a pointer of its own, and leaves errors and recovered text alone', async () => {
    await start();
    const calls = [
      ['ls', `  ${A}\n`],
      ['ls src', B],
      ['ls gone', 'No such folder.', { is_error: true }],
      ['winnow recover latest 0123456789', `  ${A}\n`],
      ['./build', 'ok'],
    ];
    let sent;
    for (const call of calls) {
      chat.run('call_0', ...call);
      sent = await send();
    }
    expect(sent).toEqual([POINTER, POINTER, 'No such folder.', A, 'ok']);
    expect(sent.slice(0, 2).map(recovered)).toEqual([`  ${A}\n`, B]);
  });

  test('after a rewind does not take the earlier decision', async () => {
    await start();
    chat.run('call_0', 'ls', A);
    await send();
    chat.work();
    await send();
    chat = new Dialogue().run('call_0', './report', B).work();
    expect(await send()).toEqual([B, 'ok']);
  });
});

describe('a result goes only if recover can find it', () => {
  test.each([
    ['no transcript', []],
    ['no transcript under auto', AUTO],
    ['a transcript that is no longer written', [], true],
  ])('so with %s it stays, and the filter says so once', async (_, args, hasOld = false) => {
    await start(...args);
    if (hasOld) home.write(chat.records());
    for (const tag of 'abc') await chat.run(tag, 'ls', 'All is well.\n'.repeat(300)).send(proxy.url);
    expect(upstream.body).toEqual(chat.body());
    await proxy.close();
    expect(proxy.stderr().match(/stay whole/g)).toHaveLength(1);
  });

  const sidechain = () => chat.records({ isSidechain: true });
  test.each([
    ['its own folder', `${sessionId(1)}/subagents/agent-x1.jsonl`, sidechain],
    ['a workflow', `${sessionId(1)}/subagents/workflows/run/agent-x1.jsonl`, sidechain],
    ['a file beside the session', 'agent-x1.jsonl', sidechain],
    ['the main file', `${sessionId(1)}.jsonl`, sidechain],
    [
      'progress records',
      `${sessionId(1)}.jsonl`,
      () => sidechain().map((message) => ({ type: 'progress', data: { message } })),
    ],
  ])("and it finds a subagent's in %s", async (_, name, records) => {
    await start();
    home.write(new Dialogue().records());
    for (const [id, content] of Object.entries({ a: A, b: B })) {
      chat.run(id, 'ls', content);
      home.write(records(), name);
      await chat.send(proxy.url, { 'x-claude-code-agent-id': 'x1' });
    }
    expect(recovered(upstream.results()[0])).toBe(A);
  });
});

describe('beside a system message', () => {
  let api;
  beforeEach(() => {
    api = createApi({ refusesSystemBreakpoints: true });
    upstream.answer = (response, body) => response.writeHead(api.handle(body).status).end('{}');
  });

  test('the mock refuses a breakpoint on it, and a turn missing after it', () => {
    chat.say('system', 'Mind the tests.');
    expect(api.handle(chat.body()).body.error.message).toMatch(/cache_control/);
    expect(api.handle(chat.say('user', 'Go on.').body()).body.error.message).toMatch(/precede an assistant/);
  });

  test('the spare breakpoint keeps off it', async () => {
    await start();
    chat
      .work()
      .say('system', 'Mind the tests.')
      .say('assistant', ...Array(30).fill('And.'))
      .say('user', 'Go on.');
    chat.messages.splice(1, 0, ...new Dialogue().run('a', 'ls', A).messages.slice(1));
    const whole = chat.messages;
    for (const length of [3, 5, 8]) {
      chat.messages = whole.slice(0, length);
      await send();
    }
    expect(JSON.stringify(upstream.body.messages).match(/cache_control/g)).toHaveLength(2);
    expect(api.rejections).toEqual([]);
  });

  test('a reply that loses all its thinking stays as a turn', async () => {
    await start(...AUTO);
    chat.model = 'claude-opus-5-6';
    chat.run('a', 'ls', listingOf('a', 600)).work(8).say('system', 'Mind the tests.');
    chat.say('assistant', { type: 'thinking', thinking: 'Hm.', signature: 'made-up' }).say('user', 'Go on.');
    expect((await send())[0]).toEqual(POINTER);
    expect(upstream.body.messages.slice(-3).map(({ role }) => role)).toEqual(['system', 'assistant', 'user']);
    expect(api.rejections).toEqual([]);
  });
});
