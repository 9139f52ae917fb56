// The built proxy's cost: added latency on a 1 MB request, 50 streams at once, and memory over 10,000 requests.
//   node test/bench/proxy.js [REQUESTS]
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { Agent, createServer, request } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { startFilter } from '../proxy/process.js';
import { scratch } from '../support/cli.js';
import { median } from './timing.js';

const STREAMS = 50;
const MARK = { type: 'ephemeral', ttl: '1h' };
const agent = new Agent({ keepAlive: true });

/** Source code, with the quotes, newlines and odd non-ASCII character that make JSON slow. */
const source = (tag, lines) =>
  Array.from(
    { length: lines },
    (_, line) =>
      `${line + 1}\t  const total${tag}x${line % 9} = await loadOrder("items", ${line}); // ${line % 40 ? 'sum' : '→'}`,
  ).join('\n');

/** About 5 KB: a reply with a call, and its result. One in three is a result that the filter takes. */
function exchange(session, turn) {
  const id = `toolu_${session}_${turn}`;
  // The search and the edit repeat lines of the file that was read.
  const tag = session.slice(-2) + (turn - (turn % 3));
  const [name, input] = [
    ['Read', { file_path: `/src/orders/file${turn}.ts` }],
    ['Bash', { command: `grep -rn total${turn} src | head -60` }],
    [
      'Edit',
      { file_path: `/src/orders/file${turn}.ts`, old_string: source(tag, 8), new_string: source(tag, 12) },
    ],
  ][turn % 3];
  const reply = [
    { type: 'thinking', thinking: 'Check the totals first. '.repeat(10), signature: id.repeat(20) },
    { type: 'tool_use', id, name, input },
  ];
  const content = source(tag, [110, 50, 3][turn % 3]);
  return [
    { role: 'assistant', content: reply },
    { role: 'user', content: [{ type: 'tool_result', tool_use_id: id, content }] },
  ];
}

/** The requests of one session, each a turn longer than the last. */
function* requestsOf(session, from, to) {
  const messages = [{ role: 'user', content: `Fix the totals in ${session}.` }];
  const system = ['You write code. ', 'Be brief. '].map((text) => ({
    type: 'text',
    text: text.repeat(1500),
    cache_control: MARK,
  }));
  for (let turn = 0; turn < to; turn++) {
    messages.push(...exchange(session, turn));
    if (turn < from) continue;
    const last = { role: 'user', content: [{ ...messages.at(-1).content[0], cache_control: MARK }] };
    const body = { model: 'claude-opus-4-8', messages: messages.with(-1, last), system, stream: true };
    yield { session, bytes: Buffer.from(JSON.stringify(body)), newest: messages.at(-1) };
  }
}

async function post({ url, project }, { session, bytes, newest }, headers) {
  // As the client does, so that the proxy finds each result in the transcript.
  if (project)
    fs.appendFileSync(
      `${project}/${session}.jsonl`,
      `${JSON.stringify({ type: 'user', message: newest })}\n`,
    );
  const started = performance.now();
  const sent = request(`${url}/v1/messages`, {
    method: 'POST',
    agent,
    headers: { 'x-claude-code-session-id': session, ...headers },
  });
  const [response] = await once(sent.end(bytes), 'response');
  const text = String(await buffer(response));
  if (response.statusCode !== 200) throw new Error(`${response.statusCode}: ${text}`);
  return { ms: performance.now() - started, text };
}

/** Streams are held until all are open, so they must really overlap. */
async function startUpstream() {
  let count = 0;
  const held = [];
  const server = createServer(async (incoming, response) => {
    await once(incoming.resume(), 'end');
    response.writeHead(200, { 'request-id': `req_${count++}` });
    if (!incoming.headers['x-hold']) return response.end();
    if (held.push(response) < STREAMS) return;
    for (let event = 0; event < 100; event++) {
      for (const stream of held) stream.write(`data: ${event}\n\n`);
      await sleep(1);
    }
    for (const stream of held.splice(0)) stream.end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    close: () => server.close().closeAllConnections(),
  };
}

async function addedMs(proxy, upstream, requests) {
  const added = [];
  for (const each of requests) {
    const [direct, relayed] = [await post(upstream, each), await post(proxy, each)];
    if (each.bytes.length > 900_000 && each.bytes.length < 1_100_000) added.push(relayed.ms - direct.ms);
  }
  if (added.length < 30) throw new Error('too few requests were of 1 MB');
  return median(added);
}

/** `addedMs` is in a session as it grows through 1 MB; `firstSightMs` on 1 MB that the proxy has never seen. */
async function latency(proxy, upstream) {
  const unseen = Array.from(
    { length: 30 },
    (_, index) => requestsOf(`unseen${index}`, 190, 191).next().value,
  );
  return {
    addedMs: await addedMs(proxy, upstream, requestsOf('growing', 0, 220)),
    firstSightMs: await addedMs(proxy, upstream, unseen),
  };
}

async function streams(proxy) {
  const all = Array.from({ length: STREAMS }, (_, index) =>
    post(proxy, requestsOf(`stream${index}`, 19, 20).next().value, { 'x-hold': '1' }),
  );
  return (await Promise.all(all)).filter(({ text }) => text.split('\n\n').length === 101).length;
}

/** Resident megabytes after each tenth of the requests: sessions of 50, so the ledger grows throughout. */
async function memory(proxy, requests) {
  const samples = [];
  for (let sent = 0; sent < requests;) {
    for (const each of requestsOf(`long${sent}`, 0, 50)) {
      await post(proxy, each);
      if (++sent % (requests / 10) === 0)
        samples.push(Math.round(execFileSync('ps', ['-o', 'rss=', '-p', String(proxy.child.pid)]) / 1024));
    }
  }
  return samples;
}

export async function benchmarkProxy({ requests = 10_000 } = {}) {
  const upstream = await startUpstream();
  const figures = {};
  try {
    for (const policy of ['filter', 'auto']) {
      const home = scratch();
      const proxy = {
        ...(await startFilter(home, upstream.url, ['--policy', policy])),
        project: home.project,
      };
      try {
        figures[policy] = {
          ...(await latency(proxy, upstream)),
          streams: await streams(proxy),
          requests,
          residentMb: await memory(proxy, requests),
        };
        if (
          !fs.readFileSync(`${home.root}/.winnow/filter.jsonl`).includes('"drop"') ||
          /untouched|stay whole/.test(proxy.stderr())
        )
          throw new Error(`the proxy did not filter: ${proxy.stderr()}`);
      } finally {
        await proxy.close();
        fs.rmSync(home.root, { recursive: true });
      }
    }
  } finally {
    upstream.close();
    agent.destroy();
  }
  return figures;
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const requests = process.argv[2] && Number(process.argv[2]);
  for (const [policy, figures] of Object.entries(await benchmarkProxy({ requests }))) {
    console.log(`--policy ${policy}
  added to a 1 MB request, median: ${figures.addedMs.toFixed(1)} ms (${figures.firstSightMs.toFixed(1)} ms on first sight)
  concurrent streams delivered whole: ${figures.streams} of ${STREAMS}
  resident MB over ${figures.requests} requests: ${figures.residentMb.join(' ')}`);
  }
}
