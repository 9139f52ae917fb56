// Installs the package away from the checkout, as users would. The git URL gives what is committed.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { FIXTURES, ROOT, scratch } from '../support/cli.js';

const npm = (cwd, ...args) => execFileSync('npm', [...args, '--silent'], { cwd, encoding: 'utf8' }).trim();

test.each([
  ['npm pack', (folder) => join(folder, npm(ROOT, 'pack', '--ignore-scripts', '--pack-destination', folder))],
  ['a git URL', () => `git+${pathToFileURL(ROOT).href.replace(/\/$/, '')}`],
])(
  'installed from %s, it replays, folds, prunes and works as a plugin',
  (_, specifierIn) => {
    const { root, config, env } = scratch();
    fs.writeFileSync(join(root, 'package.json'), '{ "private": true }');
    npm(root, 'install', specifierIn(root));
    expect(fs.existsSync(join(root, 'node_modules/yargs'))).toBe(false);
    fs.cpSync(FIXTURES, join(config, 'projects'), { recursive: true });
    const program = join(root, 'node_modules/.bin/winnow');
    const winnow = (args, more) =>
      execFileSync(program, args, {
        cwd: root,
        env: { ...env, ...more },
        encoding: 'utf8',
        stdio: 'pipe',
      });

    const [{ id }] = JSON.parse(
      winnow(['replay', join(config, 'projects'), '--json', '--html', 'page.html']),
    ).bySession;
    expect(fs.readFileSync(join(root, 'page.html'), 'utf8')).toContain('Where the money went');
    expect(winnow(['fold', id])).toContain('claude --resume');
    expect(winnow(['prune', id, '--tier', 'CB'])).toContain('claude --resume');
    expect(winnow(['breakeven', '--S', '40000', '--D', '20000'])).toContain('T* = 18');
    expect(
      winnow(['filter', '--upstream', 'http://127.0.0.1:9', '--', 'echo', 'ran'], { WINNOW_FILTER: '1' }),
    ).toBe('ran\n');

    const inClient = ['test/client/isolated.sh', 'node', 'test/package/with-client.js', program];
    const session = join(FIXTURES, '-home-dev-shop', `${id}.jsonl`);
    expect(execFileSync('bash', [...inClient, session], { cwd: ROOT, encoding: 'utf8' })).toMatch(
      /Folded \d+k tokens to \d+k[^]*\n0 requests/,
    );
  },
  300_000,
);
