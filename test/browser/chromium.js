import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { chromium } from 'playwright-core';

const QUIET =
  'disable-gpu disable-quic no-first-run disable-background-networking disable-component-update disable-sync';

/** The `chromium` on PATH, headless, making no requests of its own. */
export function launch(env) {
  const executablePath = env.PATH.split(delimiter)
    .map((folder) => join(folder, 'chromium'))
    .find(existsSync);
  if (!executablePath) throw new Error('this needs `chromium` on PATH');
  return chromium.launch({ executablePath, env, args: QUIET.split(' ').map((name) => `--${name}`) });
}
