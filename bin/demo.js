// `npm run demo`: replays the invented sessions, and then shows a fold of the longest.

import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const ROOT = join(import.meta.dirname, '..');
const LONG_SESSION = 'corpus-fixtures/-home-dev-shop/a06285a7-9d3d-4f44-8f99-e323d1f27310.jsonl';
const STEPS = [
  ['replay', 'corpus-fixtures'],
  ['fold', '--dry-run', LONG_SESSION],
];

// A home of its own keeps the demo away from the user's cache, ledger and sessions.
const home = mkdtempSync(join(tmpdir(), 'winnow-demo-'));
const env = { ...process.env, HOME: home, USERPROFILE: home, CLAUDE_CONFIG_DIR: home, TZ: 'UTC' };
try {
  for (const args of STEPS) {
    console.log(`\n$ winnow ${args.join(' ')}`);
    const { status } = spawnSync(process.execPath, ['dist/winnow.cjs', ...args], {
      cwd: ROOT,
      env,
      stdio: 'inherit',
    });
    process.exitCode = status ?? 1;
    if (status !== 0) break;
  }
} finally {
  rmSync(home, { recursive: true, force: true });
}
