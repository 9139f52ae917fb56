// Runs the built CLI in a scratch home, with nothing of the caller's environment but PATH.
import { spawn, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { toJsonl } from './play.js';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));
export const WINNOW = join(ROOT, 'dist/winnow.cjs');
export const FIXTURES = join(ROOT, 'corpus-fixtures');

const scratches = [];
globalThis.afterAll?.(() => {
  for (const root of scratches.splice(0)) fs.rmSync(root, { recursive: true, force: true });
});

export function scratch() {
  const root = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'winnow-test-')));
  scratches.push(root);
  const config = join(root, 'config');
  const project = join(config, 'projects', root.replace(/[^a-zA-Z0-9]/g, '-'));
  fs.mkdirSync(project, { recursive: true });
  const env = { PATH: process.env.PATH, HOME: root, CLAUDE_CONFIG_DIR: config, TZ: 'UTC' };

  /** Gives `{ status, stdout, stderr }`. */
  const run = (args, extra = {}, spawnOptions = {}) =>
    spawnSync(process.execPath, [WINNOW, ...args], {
      cwd: root,
      env: { ...env, ...extra },
      encoding: 'utf8',
      maxBuffer: 2 ** 28,
      ...spawnOptions,
    });

  return {
    root,
    config,
    project,
    env,
    run,
    start: (args, extra = {}) =>
      spawn(process.execPath, [WINNOW, ...args], { cwd: root, env: { ...env, ...extra } }),
    /** The parsed output of a command that must exit with `status`. */
    json(args, status = 0) {
      const result = run([...args, '--json']);
      if (result.status !== status)
        throw new Error(`exit ${result.status}: ${result.stderr}${result.stdout}`);
      return JSON.parse(result.stdout);
    },
    /** Writes records, or raw text, as a file of the current project. Returns its path. */
    write(content, name = `${content.find((record) => record.sessionId).sessionId}.jsonl`) {
      const path = join(project, name);
      fs.mkdirSync(dirname(path), { recursive: true });
      fs.writeFileSync(path, Array.isArray(content) ? toJsonl(content) : content);
      return path;
    },
  };
}

export const readRecords = (path) =>
  fs
    .readFileSync(path, 'utf8')
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));
