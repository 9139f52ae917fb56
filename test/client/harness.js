// Runs the real Claude Code client in a scratch home, against a loopback API.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { networkInterfaces, tmpdir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';

const HERE = dirname(fileURLToPath(import.meta.url));
export const CLIENT = join(HERE, `node_modules/@anthropic-ai/claude-code-linux-${process.arch}/claude`);
const WINNOW = join(HERE, '../../dist/winnow.cjs');
const TIMEOUT_MS = 100_000;
export const API_KEY = 'made-up-key';

function demandIsolation() {
  const outside = Object.entries(networkInterfaces()).filter(([, all]) =>
    all.some(({ internal }) => !internal),
  );
  if (outside.length > 0) {
    throw new Error(`${outside[0][0]} is up, and the client may only see loopback. Use: npm run test:client`);
  }
}

async function execute(command, args, options) {
  const child = spawn(command, args, { ...options, stdio: ['ignore', 'pipe', 'pipe'], timeout: TIMEOUT_MS });
  const [stdout, stderr, [code]] = await Promise.all([
    text(child.stdout),
    text(child.stderr),
    once(child, 'close'),
  ]);
  return { code, stdout, stderr };
}

/** A scratch home, config folder and project. `files` maps paths in the project to their content. */
export function createSandbox(files = {}) {
  demandIsolation();
  const root = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'winnow-client-')));
  const [home, config, project, bin, tmp] = ['home', 'config', 'project', 'bin', 'tmp'].map((name) =>
    join(root, name),
  );
  const transcripts = join(config, 'projects', project.replace(/[^a-zA-Z0-9]/g, '-'));
  for (const folder of [home, project, bin, tmp, transcripts]) fs.mkdirSync(folder, { recursive: true });
  for (const [path, content] of Object.entries(files)) {
    fs.mkdirSync(dirname(join(project, path)), { recursive: true });
    fs.writeFileSync(join(project, path), content);
  }
  fs.writeFileSync(join(bin, 'winnow'), `#!/bin/sh\nexec "${process.execPath}" "${WINNOW}" "$@"\n`, {
    mode: 0o755,
  });

  const baseEnv = { PATH: `${bin}:${process.env.PATH}`, HOME: home, CLAUDE_CONFIG_DIR: config, TMPDIR: tmp };
  const transcriptPath = (id) => join(transcripts, `${id}.jsonl`);

  /** The client's whole environment. */
  function clientEnv(url, env) {
    if (new URL(url).hostname !== '127.0.0.1') throw new Error(`${url} is not on loopback`);
    return {
      ...baseEnv,
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_API_KEY: API_KEY,
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
      ...env,
    };
  }
  const claude = (args, url, env, cwd = project) => execute(CLIENT, args, { cwd, env: clientEnv(url, env) });

  /** One print-mode run. Resolves to `{ code, stdout, stderr, result, sessionId }`, `result` being the parsed stdout. */
  async function run({
    url,
    prompt = 'reply OK',
    model,
    resume,
    allowedTools = ['Read'],
    args = [],
    env = {},
    cwd = project,
  }) {
    const argv = ['-p', prompt, '--output-format', 'json', ...args];
    if (model) argv.push('--model', model);
    if (resume) argv.push('--resume', resume);
    const outcome = await claude([...argv, '--allowedTools', ...allowedTools], url, env, cwd);
    const result = outcome.stdout.startsWith('{') ? JSON.parse(outcome.stdout) : undefined;
    return { ...outcome, result, sessionId: result?.session_id };
  }

  return {
    root,
    config,
    project,
    transcripts,
    env: baseEnv,
    clientEnv,
    claude,
    run,
    transcriptPath,
    winnow: (args, env) => execute(join(bin, 'winnow'), args, { cwd: project, env: { ...baseEnv, ...env } }),
    records: (id) =>
      fs
        .readFileSync(transcriptPath(id), 'utf8')
        .split('\n')
        .filter(Boolean)
        .map((line) => JSON.parse(line)),
    /** Copies a transcript from elsewhere to where the client finds it, and returns the id to resume. */
    install(path, id = basename(path, '.jsonl')) {
      fs.writeFileSync(transcriptPath(id), fs.readFileSync(path));
      return id;
    },
    remove: () => fs.rmSync(root, { recursive: true, force: true }),
  };
}
