// The library, from the packed file alone: no source and none of the checkout's packages.
import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import { ROOT, scratch } from '../support/cli.js';
import { expectEveryFunctionToWork, LOADERS, writeLongSession } from '../support/library.js';

const npm = (cwd, ...args) => execFileSync('npm', [...args, '--silent'], { cwd, encoding: 'utf8' }).trim();
const home = scratch();
const { root } = home;
let path;

beforeAll(async () => {
  npm(ROOT, 'run', 'build:types');
  fs.writeFileSync(join(root, 'package.json'), '{ "private": true }');
  npm(root, 'install', join(root, npm(ROOT, 'pack', '--ignore-scripts', '--pack-destination', root)));
  path = await writeLongSession(home);
}, 300_000);

test.each(LOADERS)('%s can call every function', (...loader) =>
  expectEveryFunctionToWork(home, loader, path),
);

test.each(['user.mts', 'user.cts'])('%s is checked against the shipped types', (name) => {
  fs.writeFileSync(
    join(root, name),
    `import { breakeven, fold, prune, recover, replay, search, type PruneOptions } from 'winnow-sessions';
    const options: PruneOptions = { tier: 'CB', dryRun: true };
    const after: number = prune('latest', options).contextTokens.after;
    const id: string | undefined = fold('latest').fork?.id;
    const texts: string[] = search('latest', 'x').matches.map(({ pointer }) => recover('latest', pointer).text);
    const net: Promise<number> = replay().then(({ policies }) => policies[0].netUsd);
    const turns: number = breakeven({ S: 2, D: 1 }).turns;
    // @ts-expect-error
    prune('latest', { tier: 'X' });
    // @ts-expect-error
    const wrong: string = fold('latest').contextTokens.after;`,
  );
  const compiler = join(ROOT, 'node_modules/typescript/bin/tsc');
  const nodeTypes = ['--types', 'node', '--typeRoots', join(ROOT, 'node_modules/@types')];
  const { status, stdout } = spawnSync(
    process.execPath,
    [compiler, '--noEmit', '--strict', '--module', 'nodenext', ...nodeTypes, name],
    { cwd: root, encoding: 'utf8' },
  );
  expect({ status, stdout }).toEqual({ status: 0, stdout: '' });
});
