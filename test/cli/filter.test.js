// What `winnow filter` says and sets around a child. The child is a script, and the upstream is this test's own.
import { once } from 'node:events';
import fs from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { clientVariables } from '../../lib/proxy/upstream.ts';
import { scratch } from '../support/cli.js';

const upstream = createServer((request, response) => request.resume().on('end', () => response.end('{}')));
beforeAll(() => once(upstream.listen(0, '127.0.0.1'), 'listening'));
afterAll(() => upstream.close().closeAllConnections());
const upstreamUrl = () => `http://127.0.0.1:${upstream.address().port}`;

async function filter(args, { env, home = scratch() } = {}) {
  const child = home.start(['filter', '--upstream', upstreamUrl(), ...args], { WINNOW_FILTER: '1', ...env });
  const [stdout, stderr, [status]] = await Promise.all([
    text(child.stdout),
    text(child.stderr),
    once(child, 'close'),
  ]);
  return { status, stdout, stderr };
}

/** A child that sends these bodies, between two marks on stderr. */
const sending = (...bodies) => [
  '--',
  process.execPath,
  '--input-type=module',
  '-e',
  `console.error('START');
  for (const body of ${JSON.stringify(bodies)})
    await fetch(process.env.ANTHROPIC_BASE_URL + '/v1/messages', { method: 'POST', body, headers: { 'x-claude-code-session-id': 'abc' } });
  console.error('END');`,
];

test('says nothing while the child runs, and each warning once afterwards', async () => {
  const broken = '{"messages":[{"role":tool_result}]}';
  const { stderr } = await filter(sending(broken, broken));
  expect(stderr).toMatch(/\nSTART\nEND\nwinnow: .*untouched.*\(2 times\)\n$/);
});

test('ends with the safe way to resume after --allow-bound, and only then', async () => {
  const { stderr } = await filter(['--allow-bound', '--policy', 'auto', ...sending('{}')]);
  expect(stderr.trimEnd().split('\n').at(-1).replaceAll("'", '')).toBe(
    `winnow: WINNOW_FILTER=1 winnow filter --allow-bound --policy auto --upstream ${upstreamUrl()} -- claude --resume abc`,
  );
  expect((await filter(sending('{}'))).stderr).toMatch(/END\n$/);
});

describe('with no request', () => {
  const ending = async (options) => (await filter(sending(), options)).stderr.split('END\n')[1];

  test('says that nothing was filtered, and the usual causes', async () => {
    expect(await ending()).toMatch(/no request came through.*settings\.json.*Bedrock, Vertex and Foundry/);
  });

  test.each(['BEDROCK', 'VERTEX', 'FOUNDRY'])('names CLAUDE_CODE_USE_%s', async (provider) => {
    const name = `CLAUDE_CODE_USE_${provider}`;
    expect(await ending({ env: { [name]: '1' } })).toContain(`the environment sets ${name}`);
  });

  test.each(['config/settings.json', '.claude/settings.local.json'])(
    'names %s, but not its URL',
    async (name) => {
      const home = scratch();
      fs.mkdirSync(join(home.root, '.claude'));
      const env = { ANTHROPIC_BASE_URL: 'http://me:secret@127.0.0.1:1' };
      fs.writeFileSync(join(home.root, name), JSON.stringify({ env }));
      const { stderr } = await filter(sending(), { home });
      for (const part of stderr.split('START')) expect(part).toContain(`${name} sets ANTHROPIC_BASE_URL`);
      expect(stderr).not.toContain('secret');
    },
  );
});

test.each([
  [['--bg', 'fix it'], 3],
  [['--model', 'opus', '--background'], 3],
  [['-w', '--tmux=classic'], 3],
  [['agents'], 3],
  [['-p', 'what does --bg do?'], 0],
  [['-p', '--', '--bg'], 0],
])('claude %j exits %i', async (args, status) => {
  const home = scratch();
  const standIn = join(home.root, 'claude');
  fs.writeFileSync(standIn, '#!/bin/sh\necho ran\n', { mode: 0o755 });
  expect(await filter(['--', standIn, ...args], { home })).toMatchObject(
    status === 0
      ? { status, stdout: 'ran\n' }
      : {
          status,
          stdout: '',
          stderr: expect.stringMatching(/another terminal \(WINNOW_FILTER=1 winnow filter/),
        },
  );
});

test.each([
  ['https://api.anthropic.com', {}, 'true'],
  ['https://api.anthropic.com', { ENABLE_TOOL_SEARCH: 'false' }, 'false'],
  ['https://api.anthropic.com.example', {}, undefined],
  ['http://127.0.0.1:4000', {}, undefined],
  ['http://127.0.0.1:4000', { ENABLE_TOOL_SEARCH: 'auto' }, 'auto'],
])('for %s and %j, ENABLE_TOOL_SEARCH is %s', (url, env, value) => {
  expect(clientVariables('', new URL(url), env).ENABLE_TOOL_SEARCH).toBe(value);
});

test("tells subscribers of the vendor's terms before they opt in", async () => {
  expect((await filter([], { env: { WINNOW_FILTER: '' } })).stderr).toMatch(/subscription.*terms/);
});
