// What the cache holds, when it is used, and what it leaves alone.
import { execFileSync, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { dirname, join } from 'node:path';
import { text as textOf } from 'node:stream/consumers';
import { setTimeout } from 'node:timers/promises';
import { FIXTURES, ROOT, scratch } from '../support/cli.js';
import { DEMO_TEXTS, filteredSession, slowHome } from './support.js';

async function demoHome() {
  const home = slowHome();
  const paths = DEMO_TEXTS.map((text, index) => home.write(text, `demo-${index}.jsonl`));
  await home.tick();
  return { ...home, paths };
}

const printed = ({ status, stdout, stderr }) => ({ status, stdout, stderr });

function expectNoDifference(home, args = ['replay', '--json'], env = {}) {
  const plain = printed(home.run([...args, '--no-cache'], env));
  expect(plain.status).toBe(0);
  expect(printed(home.run(args, env))).toEqual(plain);
  return plain.stdout;
}

/** A file of the cache is replaced whenever an entry in it is. */
const versionsIn = (home) => home.shards().map((path) => `${path} ${fs.statSync(path).ctimeMs}`);

test.each(['replay', 'savings', 'sessions'])(
  '%s writes an owner-only cache, then works from it',
  async (name) => {
    const home = await demoHome();
    home.run([name, '--no-cache']);
    expect(fs.existsSync(dirname(home.folder))).toBe(false);
    const first = printed(home.run([name]));
    const modes = [dirname(home.folder), home.folder, ...home.shards()].map(
      (path) => fs.statSync(path).mode & 0o777,
    );
    expect(new Set(modes)).toEqual(new Set([0o700, 0o600]));
    const versions = versionsIn(home);
    expect(printed(home.run([name]))).toEqual(first);
    fs.rmSync(home.paths[0]);
    home.run([name, '--no-cache']);
    expect(versionsIn(home)).toEqual(versions);
    expect(home.stored()).toContain(home.paths[0]);
    home.run([name]);
    expect(home.stored()).not.toContain('demo-0');
  },
);

test('it is emptied once the last transcript has gone', async () => {
  const home = await demoHome();
  home.run(['replay']);
  expect(home.shards()).not.toEqual([]);
  for (const path of home.paths) fs.rmSync(path);
  expect([home.run(['replay']).status, home.shards()]).toEqual([1, []]);
});

test('it holds no word of a result, even after --explain', async () => {
  const home = slowHome();
  fs.cpSync(FIXTURES, dirname(home.project), { recursive: true });
  await home.tick();
  const { evidence } = home.json(['replay', '--explain']);
  for (const name of ['replay', 'savings', 'sessions']) home.run([name]);
  const stored = home.stored();
  expect(Math.min(evidence.length, stored.length)).toBeGreaterThan(0);
  expect(evidence.map(({ used }) => used).filter((word) => stored.includes(word))).toEqual([]);
});

test('on the real clock, it sees a rewrite that keeps the size and the modification time', async () => {
  const home = scratch();
  const write = async (text) => {
    fs.utimesSync(home.write(text, 'demo.jsonl'), 1e9, 1e9);
    await setTimeout(60);
  };
  await write(DEMO_TEXTS[0]);
  const before = expectNoDifference(home);
  expect(fs.readdirSync(join(home.root, '.winnow/cache'))).toHaveLength(1);
  await write(DEMO_TEXTS[0].replace(/"output_tokens":\d/g, '"output_tokens":9'));
  expect(expectNoDifference(home)).not.toBe(before);
});

test.each(['replay', 'savings'])(
  "%s reads again only the session of the ledger's new lines",
  async (name) => {
    const home = slowHome();
    const call = home.library();
    const sessions = [await filteredSession(1), await filteredSession(2)];
    for (const { id, text } of sessions) home.write(text, `${id}.jsonl`);
    await home.tick();
    let last = await call(name);
    for (const { ledger } of sessions) {
      fs.appendFileSync(home.ledger, ledger);
      const { output } = await call(name, { cache: false });
      expect(output).not.toBe(last.output);
      last = await call(name);
      expect(last).toEqual({ output, filesRead: 1 });
    }
  },
);

test('sessions follows the clock and the ledger', async () => {
  const home = slowHome();
  const { id, text, ledger } = await filteredSession(1);
  home.write(text, `${id}.jsonl`);
  await home.tick();
  const lastAt = Date.parse(
    JSON.parse(
      text
        .trim()
        .split('\n')
        .findLast((line) => line.includes('"usage"')),
    ).timestamp,
  );
  const after = (minutes) =>
    JSON.parse(expectNoDifference(home, ['sessions', '--json'], { START_AT: lastAt + minutes * 60_000 }))
      .sessions[0];
  const [warm, cold] = [after(1), after(120)];
  expect([warm.cold, cold.cold, after(2).cold]).toEqual([false, true, false]);
  fs.writeFileSync(home.ledger, ledger);
  expect(after(2).freesTokens).not.toBe(warm.freesTokens);
});

test('sessions keeps its entries while the answer stays the same', async () => {
  const home = await demoHome();
  home.run(['sessions']);
  const versions = versionsIn(home);
  await home.tick();
  expectNoDifference(home, ['sessions', '--json']);
  expect(versionsIn(home)).toEqual(versions);
});

test('damage anywhere costs only time, and is mended', async () => {
  const home = slowHome();
  const call = home.library();
  home.write(DEMO_TEXTS[0], 'demo.jsonl');
  await home.tick();
  // A date in mid-session makes it read every layer of the entry.
  const options = { since: Date.parse(JSON.parse(DEMO_TEXTS[0].split('\n')[20]).timestamp) };
  const { output } = await call('replay', options);
  const [path] = home.shards();
  const sound = fs.readFileSync(path);
  let mended = 0;
  for (let at = 0; at < sound.length; at += at < 70 ? 1 : Math.ceil(at / 30)) {
    for (const bytes of [sound.with(at, sound[at] ^ 4), sound.subarray(0, at)]) {
      fs.writeFileSync(path, bytes);
      const again = await call('replay', options);
      expect(again.output).toBe(output);
      mended += again.filesRead;
      if (again.filesRead > 0) expect((await call('replay', options)).filesRead).toBe(0);
    }
  }
  expect(mended).toBeGreaterThan(350);
}, 60_000);

test.each([
  ['a file in place of the folder', ({ folder }) => fs.writeFileSync(folder, 'mine')],
  [
    'folders in place of its files',
    (_, paths) => paths.map((path) => fs.mkdirSync(path, { recursive: true })),
  ],
  [
    'pipes in place of its files',
    ({ folder }, paths) => fs.mkdirSync(folder) ?? execFileSync('mkfifo', paths),
  ],
])('it works with %s', async (_, spoil) => {
  const home = await demoHome();
  home.run(['replay', '--json']);
  const paths = home.shards();
  fs.rmSync(home.folder, { recursive: true });
  spoil(home, paths);
  expectNoDifference(home);
  expect(fs.readdirSync(dirname(home.folder), { recursive: true }).join()).not.toContain('.tmp');
});

test('it works without a home folder, and makes none', () => {
  const home = scratch();
  const HOME = join(home.root, 'absent');
  expectNoDifference(home, ['replay', FIXTURES], { HOME });
  expect(fs.existsSync(HOME)).toBe(false);
});

test("another build's entries are not used, and do not stay", async () => {
  const home = await demoHome();
  home.run(['replay']);
  const [, hash] = /^winnow cache 1 ([\da-f]{16}) /.exec(home.stored());
  const other = join(home.root, 'other');
  fs.mkdirSync(other);
  for (const name of ['winnow.cjs', 'command-replay.cjs']) {
    const code = fs.readFileSync(join(ROOT, 'dist', name), 'utf8');
    fs.writeFileSync(join(other, name), code.replaceAll(hash, 'another'));
  }
  spawnSync(process.execPath, [join(other, 'winnow.cjs'), 'replay', home.paths[0]], { env: home.env });
  expect(home.stored()).toMatch(/^winnow cache 1 another /);
  expect(home.stored()).not.toMatch(new RegExp(`${hash}|demo-1`));
});

test('old settings and old drafts go, and nothing else does', async () => {
  const home = await demoHome();
  const call = home.library();
  const prices = join(home.root, 'prices.json');
  const sizeAfter = async (inputs) => {
    for (const input of inputs) {
      fs.writeFileSync(prices, JSON.stringify({ other: { input, output: 5, beta: 0.1 } }));
      await call('replay', { prices });
    }
    return home.stored().length;
  };
  expect(await sizeAfter([1, 2, 3, 4, 5, 6])).toBe(await sizeAfter([7, 8, 9]));

  const [old, fresh, foreign] = ['rows-01.bin.1-a.tmp', 'rows-01.bin.2-b.tmp', 'notes.tmp'].map((name) =>
    join(home.folder, name),
  );
  for (const path of [old, fresh, foreign]) fs.writeFileSync(path, '');
  for (const path of [old, foreign]) fs.utimesSync(path, 1e9, 1e9);
  fs.utimesSync(fresh, 2e9, 2e9);
  for (const path of home.paths) fs.rmSync(path);
  await call('savings');
  expect(home.shards()).toEqual([foreign, fresh]);
});

test('several runs at once agree, and leave a cache that serves', async () => {
  const home = await demoHome();
  const { stdout } = home.run(['replay', '--json', '--no-cache']);
  const outputs = ['1', '2', '1', '2'].map(async (workers) => {
    const child = home.start(['replay', '--json', '--workers', workers]);
    return (await Promise.all([textOf(child.stdout), once(child, 'exit')]))[0];
  });
  expect(await Promise.all(outputs)).toEqual(Array(4).fill(stdout));
  expect((await home.library()('replay')).filesRead).toBe(0);
});
