// The plugin's cost inside the real client: what it adds to a prompt, and how long a fold takes.
//   bash test/client/isolated.sh node test/bench/plugin.js SESSION_OF_400K_TOKENS LARGER_SESSION
import { once } from 'node:events';
import fs from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { createSandbox } from '../client/harness.js';
import { openPipe } from '../client/pipe.js';
import { toEvents } from '../mock-api/sse.js';
import { ROOT } from '../support/cli.js';
import { inMs, median, printHeading, printRow } from './timing.js';

const [PROMPTS, WARM_UP, FOLDS] = [41, 3, 7];
const MODEL = 'claude-opus-5-6';
const PLUGIN = ['--plugin-dir', join(ROOT, 'dist')];

/** Does no more than note when a request begins to arrive, so that none of the time is the mock's. */
const upstream = { requests: 0, arrivedAt: 0, tokens: 0 };
const server = createServer(async (request, response) => {
  upstream.arrivedAt = performance.now();
  upstream.tokens = Math.round((await buffer(request)).length / 3);
  const id = ++upstream.requests;
  const usage = {
    input_tokens: 3,
    cache_creation_input_tokens: 20,
    cache_read_input_tokens: upstream.tokens,
    output_tokens: 2,
  };
  const content = [{ type: 'text', text: 'OK' }];
  const message = {
    id: `msg_${id}`,
    role: 'assistant',
    model: MODEL,
    content,
    stop_reason: 'end_turn',
    usage,
  };
  response.writeHead(200, { 'content-type': 'text/event-stream', 'request-id': `req_${id}` });
  response.end(toEvents(message).join(''));
});
await once(server.listen(0, '127.0.0.1'), 'listening');

/** A running client, in a sandbox of its own. Where `source` is given, it has resumed a copy of that. */
async function open(source, args, fold = 'pays') {
  const sandbox = createSandbox();
  const settings = { pluginConfigs: { winnow: { options: { fold } } } };
  fs.writeFileSync(join(sandbox.config, 'settings.json'), JSON.stringify(settings));
  const resume = source ? ['--resume', sandbox.install(source)] : [];
  const pipe = openPipe(sandbox, {
    url: `http://127.0.0.1:${server.address().port}`,
    args: ['--model', MODEL, ...resume, ...args],
    env: { DISABLE_AUTO_COMPACT: '1' },
  });
  await pipe.heard();
  return {
    ...pipe,
    transcript: () => sandbox.transcriptPath(pipe.sessionId()),
    /** The client also ends a turn for what it finds unfinished on resuming, so `shown` is waited for too. */
    async timed(line, shown) {
      const started = performance.now();
      await pipe.enter(line).then(pipe.idle);
      if (shown) await pipe.shows(shown);
      return { untilRequestMs: upstream.arrivedAt - started, ms: performance.now() - started };
    },
    remove: () => pipe.close().then(sandbox.remove),
  };
}

/** Two clients take prompts in turn, one with the plugin and one without. */
async function timePrompts(name, source, fold) {
  const clients = [await open(source, PLUGIN, fold), await open(source, [])];
  const times = clients.map(() => []);
  for (let prompt = 0; prompt < WARM_UP + PROMPTS; prompt++)
    for (const [place, client] of clients.entries())
      times[place].push((await client.timed(`Prompt ${prompt}`)).untilRequestMs);
  if (await clients[0].screen()) throw new Error(`the plugin said: ${await clients[0].screen()}`);
  for (const client of clients) await client.remove();
  const [ours, plain] = times.map((each) => median(each.slice(WARM_UP)));
  const context = `${Math.round(upstream.tokens / 1000)}k tokens`;
  printRow(name, context, inMs(plain), inMs(ours), `${(ours - plain).toFixed(1)} ms`);
}

/** Gives the client that folded last, still open. */
async function timeFolds(name, source, count) {
  const times = [];
  for (;;) {
    const client = await open(source, PLUGIN);
    const { requests } = upstream;
    times.push((await client.timed('/compact', /Folded/)).ms);
    const [, before, after] = /Folded (\S+) tokens to (\w+)/.exec(await client.screen()) ?? [];
    if (!before || upstream.requests > requests) throw new Error(`no fold: ${await client.screen()}`);
    if (times.length === count) {
      printRow(name, `${before} tokens to ${after}`, inMs(median(times)));
      return client;
    }
    await client.remove();
  }
}

const [session, larger] = process.argv.slice(2);
const megabytes = (path) => `${Math.round(fs.statSync(path).size / 1e6)} MB`;
console.log();
printHeading('`/compact` on', 'Context', 'Median');
await (await timeFolds(megabytes(session), session, FOLDS)).remove();
const folded = await timeFolds(megabytes(larger), larger, 1);
await folded.heard();
await folded.timed('Go on');
await folded.close();

console.log();
printHeading('A prompt in', 'Context', 'Without the plugin', 'With it', 'Added');
await timePrompts('a new session');
await timePrompts(`${megabytes(session)}, set to fold only when cold`, session, 'cold');
await timePrompts(`${megabytes(larger)}, folded before`, folded.transcript());
await folded.remove();
server.close().closeAllConnections();
