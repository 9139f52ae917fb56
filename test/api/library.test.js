import fs from 'node:fs';
import { join } from 'node:path';
import { ROOT, scratch } from '../support/cli.js';
import { expectEveryFunctionToWork, LOADERS, runScript, writeLongSession } from '../support/library.js';

async function project() {
  const home = scratch();
  fs.mkdirSync(join(home.root, 'node_modules'));
  fs.symlinkSync(ROOT, join(home.root, 'node_modules/winnow-sessions'));
  return { home, path: await writeLongSession(home) };
}

test('each function works, prints nothing of a damaged line, and leaves V8 alone', async () => {
  const { home, path } = await project();
  fs.appendFileSync(path, '{"torn');
  expectEveryFunctionToWork(home, LOADERS[0], path);
});

test('bad arguments throw a Failure that names them, and write nothing', async () => {
  const { home } = await project();
  const cases = [
    [`prune('latest', { dryrun: true })`, 2, 'there is no option "dryrun"'],
    [`prune('latest', { tier: 'X' })`, 2, 'the option "tier" is wrong'],
    [`prune('latest', { keepLast: -1 })`, 2, 'the option "keepLast" is wrong'],
    [`prune('latest', { free: '50%' })`, 2, 'the option "free" is wrong'],
    [`prune('latest', null)`, 2, 'the options must be an object'],
    [`prune({ session: 'latest' })`, 2, 'the session must be a string'],
    [`prune('nowhere')`, 1, 'no session "nowhere"'],
    [`fold('latest', { dryRun: 'no' })`, 2, 'the option "dryRun" is wrong'],
    [`fold()`, 2, 'the session must be a string'],
    [`search('latest')`, 2, 'the text must be a string'],
    [`recover('latest', 7)`, 2, 'the pointer must be a string'],
    [`replay({ ttl: '1h' })`, 2, 'the path must be a string'],
    [`replay([], { workers: 0 })`, 2, 'the option "workers" is wrong'],
    [`savings('')`, 2, 'the path must be a string'],
    [`fold('x'.repeat(300))`, 1, 'ENAMETOOLONG'],
    [`breakeven({ S: 1 })`, 2, 'the option "D" is needed'],
  ];
  const source = `import * as winnow from 'winnow-sessions';
    for (const run of [${cases.map(([code]) => `async () => winnow.${code}`)}])
      await run().catch((error) => console.log(error instanceof winnow.Failure, error.exitCode, error.message));`;
  const { status, stdout, stderr } = runScript(home, 'bad.mjs', source);
  expect([status, stderr]).toEqual([0, '']);
  expect(stdout.trimEnd().split('\n')).toEqual(
    cases.map(([, exitCode, message]) => expect.stringContaining(`true ${exitCode} ${message}`)),
  );
  expect(fs.readdirSync(home.project)).toHaveLength(1);
});

test("the manual's examples run", async () => {
  const page = fs.readFileSync(join(ROOT, 'docs/library.md'), 'utf8');
  const { home } = await project();
  const runs = [...page.matchAll(/^```js\n([^]*?)^```/gm)].map(([, code]) =>
    runScript(home, 'example.mjs', code),
  );
  expect(runs).toMatchObject(
    [/are now \d+: claude --resume [^]*plain output/, /^fold: \$/m, /^there is no option "dryrun"\n$/].map(
      (output) => ({ status: 0, stdout: expect.stringMatching(output) }),
    ),
  );
});
