// The built proxy, between a client and an upstream that are both this test's own.
import { once } from 'node:events';
import fs from 'node:fs';
import { createServer, request } from 'node:http';
import { connect } from 'node:net';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import { chooseUpstream } from '../../lib/proxy/upstream.ts';
import { readRecords, scratch } from '../support/cli.js';
import { saveResults } from '../support/stand-in.js';
import { startFilter } from './process.js';
import { BINDING, bodyOf, listing, marksIn, pointersIn, work } from './support.js';

async function listen(handler) {
  const server = createServer(handler);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return Object.assign(server, {
    url: `http://127.0.0.1:${server.address().port}`,
    stop: () => server.close().closeAllConnections(),
  });
}

let home, upstream, proxy, seen, answer;
let sessions = 0;
const ledger = () =>
  readRecords(join(home.root, '.winnow/filter.jsonl')).filter(({ session }) => session === `s${sessions}`);
const sentBodies = () => seen.map(({ body }) => JSON.parse(body));
const answerWith = (...statuses) =>
  (answer = (response) =>
    response
      .writeHead(statuses.shift() ?? 200, { 'request-id': `req_${seen.length}` })
      .end(`answer ${seen.length}`));

beforeAll(async () => {
  home = scratch();
  upstream = await listen(async (incoming, response) => {
    seen.push({
      method: incoming.method,
      url: incoming.url,
      headers: incoming.headers,
      body: await buffer(incoming),
    });
    answer(response);
  });
  proxy = await startFilter(home, `${upstream.url}/gateway/`);
});
beforeEach(() => {
  [seen, sessions] = [[], sessions + 1];
  answerWith();
});
afterAll(async () => {
  await proxy.close();
  upstream.stop();
});

function open(body, { to = proxy, headers, ...options } = {}) {
  const all = { 'x-claude-code-session-id': `s${sessions}`, ...headers };
  if (body?.messages) saveResults(to.url, all['x-claude-code-session-id'], body);
  const sent = request(to.url, {
    method: 'POST',
    path: '/v1/messages?beta=true',
    agent: false,
    headers: all,
    ...options,
  });
  return sent.end(body?.messages ? JSON.stringify(body) : body);
}

async function send(body, options) {
  const [response] = await once(open(body, options), 'response');
  const bytes = await buffer(response);
  return { status: response.statusCode, headers: response.headers, bytes, text: bytes.toString() };
}

/** Ids of this test's own, since a session inherits what another decided on the same results. */
const first = (options) => bodyOf([listing(`a${sessions}`)], options);
const second = (options) => bodyOf([listing(`a${sessions}`), work('b')], options);

async function withFilter(url, args, env, use) {
  const other = await startFilter(home, url, args, env);
  await use(other).finally(other.close);
  return other.stderr();
}

describe('the relay', () => {
  test('prints the variables, and that killing it is not the off switch', async () => {
    await send('');
    expect(proxy.stdout).toMatch(
      new RegExp(`^export ANTHROPIC_BASE_URL=${proxy.url}\n# ENABLE_TOOL_SEARCH is not set.*\n$`),
    );
    expect(proxy.stderr()).toMatch(/not the off switch.*touch .*\.winnow\/filter-off/);
  });

  test('keeps the path prefix and the headers, and records no credential, command or content', async () => {
    const headers = { authorization: 'Bearer secret-1', 'x-api-key': 'secret-2', 'anthropic-beta': 'a,b' };
    await send(first(), { headers });
    await send(second(), { headers });
    await send('{"messages":[{secret-3}]}', { headers });
    expect(seen[1]).toMatchObject({
      url: '/gateway/v1/messages?beta=true',
      headers: { ...headers, host: new URL(upstream.url).host },
    });
    expect(pointersIn(JSON.parse(seen[1].body))).toHaveLength(1);
    expect(JSON.stringify(ledger()) + proxy.stderr()).not.toMatch(/secret|plain output|"ls"/);
  });

  test('records a decision before it takes effect, and its request id after', async () => {
    let during;
    answer = (response) => {
      during = ledger();
      response.writeHead(200, { 'request-id': 'req_1' }).end();
    };
    await send(first());
    expect(during.map(({ event }) => event)).toEqual(['start', 'defer']);
    expect(ledger()).toEqual([...during, { ...during[1], accepted: true, request_id: 'req_1' }]);
  });

  test.each([
    ['another path', () => JSON.stringify(first()), { path: '/v1/messages/count_tokens' }],
    [
      'a compressed body',
      () => gzipSync(JSON.stringify(first())),
      { headers: { 'content-encoding': 'gzip' } },
    ],
    ['broken JSON', () => JSON.stringify(first()).slice(0, -9)],
    ['bytes that are not UTF-8', () => Buffer.from(JSON.stringify(first()).replace('Look', 'é'), 'latin1')],
    ['a body with nothing to do', () => JSON.stringify(bodyOf([work('a')]), null, 1)],
    ['a body over the limit of the API', () => Buffer.alloc(33 * 2 ** 20, 'x')],
    ['a GET', () => '', { method: 'GET', path: '/v1/models' }],
    ['a HEAD', () => '', { method: 'HEAD', path: '/' }],
  ])('passes %s untouched', async (_, make, options = {}) => {
    expect((await send(make(), options)).status).toBe(200);
    expect(seen[0].method).toBe(options.method ?? 'POST');
    expect(seen[0].body.equals(Buffer.from(make()))).toBe(true);
  });

  test('keeps the status, headers and encoding of a response', async () => {
    const headers = { 'content-encoding': 'gzip', 'retry-after': '7', 'set-cookie': ['a=1', 'b=2'] };
    answer = (response) => response.writeHead(429, headers).end(gzipSync('slow down'));
    const { bytes, ...response } = await send(first());
    expect(response).toMatchObject({ status: 429, headers });
    expect([bytes.equals(gzipSync('slow down')), seen.length]).toEqual([true, 1]);
  });

  test('streams each event as it comes, and a break upstream breaks the stream', async () => {
    let stream;
    answer = (response) => (stream = response).flushHeaders();
    const [response] = await once(open(first()), 'response');
    for (const event of ['event: ping\n\n', 'data: 1\n\n']) {
      stream.write(event);
      expect(String(await once(response, 'data'))).toBe(event);
    }
    stream.destroy();
    await expect(buffer(response)).rejects.toThrow('aborted');
  });

  test.each([false, true])("a client's abort cancels upstream (answer begun: %s)", async (begun) => {
    const reached = new Promise((resolve) => (answer = resolve));
    const sent = open(first()).on('error', () => {});
    const response = await reached;
    if (begun) await Promise.all([once(sent, 'response'), response.write('x')]);
    sent.destroy();
    await once(response, 'close');
    expect(response.writableFinished).toBe(false);
  });

  test('refuses a foreign Host, an Origin, and a request that names its own upstream', async () => {
    for (const options of [
      { headers: { host: 'example.test' } },
      { headers: { host: 'localhost.example.test' } },
      { headers: { origin: 'null' } },
      { path: `${upstream.url}/v1/messages` },
    ]) {
      const { status, text } = await send(first(), options);
      expect([status, JSON.parse(text).error.type]).toEqual([403, 'permission_error']);
    }
    expect(seen).toEqual([]);
  });

  test('a dead upstream gives a 502 in the shape of the API', async () => {
    const dead = await listen((incoming) => incoming.socket.destroy());
    await withFilter(dead.url, [], {}, async (to) => {
      const { status, text } = await send(first(), { to });
      expect([status, JSON.parse(text)]).toMatchObject([
        502,
        { type: 'error', error: { type: 'api_error' } },
      ]);
    }).finally(dead.stop);
  });

  test('follows the off switch', async () => {
    const off = join(home.root, '.winnow/filter-off');
    await send(first());
    await send(second());
    fs.writeFileSync(off, '');
    await send(second());
    fs.rmSync(off);
    await send(second());
    expect(sentBodies().map((body) => pointersIn(body).length)).toEqual([0, 1, 0, 1]);
  });

  test('says once that it leaves a binding model alone', async () => {
    const stderr = await withFilter(upstream.url, [], {}, async (to) => {
      for (const body of [first, second]) await send(body({ model: BINDING }), { to });
    });
    expect(sentBodies()).toEqual([first({ model: BINDING }), second({ model: BINDING })]);
    expect(stderr.match(/--allow-bound.*reasoning/g)).toHaveLength(1);
  });
});

describe('a 400 for a rewritten body', () => {
  test('sends the original, and if that succeeds leaves the conversation alone, also after a restart', async () => {
    answerWith(400);
    const stderr = await withFilter(upstream.url, [], {}, async (to) => {
      expect(await send(first(), { to })).toMatchObject({ status: 200, text: 'answer 2' });
    });
    await send(second());
    expect(sentBodies().slice(1)).toEqual([first(), second()]);
    expect(stderr).toContain(`session s${sessions} is left alone`);
  });

  test.each([400, 529])('changes nothing if the original gets a %i', async (status) => {
    answerWith(400, status);
    expect(await send(first())).toMatchObject({ status, text: 'answer 2' });
    await send(first());
    expect(sentBodies().map(marksIn)).toEqual([['1.0 1h'], ['2.0 1h'], ['1.0 1h']]);
  });

  test("is not hidden by the original's failing on its signatures", async () => {
    answerWith(200, 400, 400);
    const stderr = await withFilter(upstream.url, ['--allow-bound'], {}, async (to) => {
      await send(first({ model: BINDING }), { to });
      expect(await send(second({ model: BINDING }), { to })).toMatchObject({ status: 400, text: 'answer 2' });
    });
    expect(stderr).toContain('claude --resume');
  });
});

describe('the upstream', () => {
  const API = 'https://api.anthropic.com/';
  test.each([
    ['http://a.test/x', 'http://b.test', 8789, 'http://a.test/x'],
    [undefined, 'https://b.test/prefix', 8789, 'https://b.test/prefix'],
    [undefined, 'http://127.0.0.1:4000', 8789, 'http://127.0.0.1:4000/'],
    [undefined, 'http://localhost:4000', 4000, API],
    [undefined, 'http://127.0.0.1:8789', 0, API],
    ['http://127.0.0.1:8789', undefined, 0, 'http://127.0.0.1:8789/'],
    [undefined, '', 8789, API],
  ])('of --upstream %s and base URL %s, on port %i, is %s', (option, baseUrl, port, href) => {
    expect(chooseUpstream(option, baseUrl, port).href).toBe(href);
  });

  test.each(['http://localhost:8789', 'ftp://a.test', 'a.test', 'http://me:secret@a.test'])(
    'cannot be %s',
    (option) => {
      expect(() => chooseUpstream(option, undefined, 8789)).toThrow(/^--upstream (?!.*secret)/);
    },
  );

  test.each([
    ['HTTPS_PROXY', 'https', (url) => ({ HTTPS_PROXY: url }), 1],
    ['HTTPS_PROXY without a scheme', 'https', (url) => ({ https_proxy: new URL(url).host }), 1],
    ['HTTP_PROXY', 'http', (url) => ({ HTTP_PROXY: url }), 1],
    ['NO_PROXY', 'https', (url) => ({ HTTPS_PROXY: url, NO_PROXY: 'a.test,127.0.0.1' }), 0],
  ])('is reached as %s says', async (_, scheme, envFor, count) => {
    const { host, port } = new URL(upstream.url);
    const tunnels = [];
    const gateway = (await listen()).on('connect', ({ url }, socket) => {
      tunnels.push(url);
      socket.on('error', () => {}).write('HTTP/1.1 200 OK\r\n\r\n');
      socket.pipe(connect(port, '127.0.0.1').on('error', () => {})).pipe(socket);
    });
    await withFilter(`${scheme}://${host}`, [], envFor(gateway.url), async (to) => {
      // Our upstream speaks no TLS, so over https only the way there can be seen.
      expect((await send(first(), { to })).status).toBe(scheme === 'http' ? 200 : 502);
    }).finally(gateway.stop);
    expect(tunnels).toEqual(Array(count).fill(host));
  });
});

describe('the command', () => {
  const run = (args, env = { WINNOW_FILTER: '1' }) =>
    home.run(['filter', '--upstream', upstream.url, ...args], env);
  const node = (code, ...args) => ['--', process.execPath, '-e', code, '--', ...args];

  test('refuses to start without WINNOW_FILTER=1, and says why', () => {
    expect(run([], { WINNOW_FILTER: '0' })).toMatchObject({
      status: 3,
      stdout: '',
      stderr: expect.stringMatching(/credentials.*WINNOW_FILTER=1/),
    });
  });

  test('names a port that is in use', () => {
    expect(run(['--port', new URL(proxy.url).port])).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('in use'),
    });
  });

  test('gives a child the variables, its arguments and stdout, and returns its exit code', () => {
    const code = `const { env, argv } = process;
      fetch(env.ANTHROPIC_BASE_URL, { headers: { origin: 'null' } }).then(({ status }) => {
        console.log(status, env.ENABLE_TOOL_SEARCH, argv.slice(1).join());
        process.exit(7);
      })`;
    expect(run(node(code, '--help', '007', 'a b'))).toMatchObject({
      status: 7,
      stdout: '403 undefined --help,007,a b\n',
    });
  });

  test('reports a child that was killed or is not there as a shell does', () => {
    expect(run(node('process.kill(process.pid)')).status).toBe(143);
    expect(run(['--', join(home.root, 'missing')]).status).toBe(127);
  });
});
