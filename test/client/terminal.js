// Drives the real client's terminal under tmux. Nothing sleeps for a fixed time: each step polls for its effect.
import { execFile } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { promisify } from 'node:util';
import { API_KEY, CLIENT } from './harness.js';

const POLL_MS = 25;
const PATIENCE_MS = 30_000;

/** Resolves to the first truthy value of `probe`. `describe` says what was there instead. */
export async function until(probe, describe = () => '') {
  for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await pause(POLL_MS)) {
    const value = await probe();
    if (value) return value;
  }
  throw new Error(`gave up waiting for ${probe}\n${await describe()}`);
}

/** Answers the questions of a first start. */
function skipOnboarding({ config, project }) {
  const path = join(config, '.claude.json');
  const state = fs.existsSync(path) ? JSON.parse(fs.readFileSync(path, 'utf8')) : {};
  const answers = {
    hasCompletedOnboarding: true,
    customApiKeyResponses: { approved: [API_KEY] },
    projects: { [project]: { hasTrustDialogAccepted: true } },
  };
  fs.writeFileSync(path, JSON.stringify({ ...state, ...answers }));
}

let started = 0;

export async function openTerminal(sandbox, { url, args = [], env }) {
  skipOnboarding(sandbox);
  const socket = join(sandbox.root, `tmux-${++started}`);
  const options = { cwd: sandbox.project, env: { ...sandbox.clientEnv(url, env), LANG: 'C.UTF-8' } };
  const tmux = async (...words) =>
    (await promisify(execFile)('tmux', ['-u', '-f', '/dev/null', '-S', socket, ...words], options)).stdout;
  const size = ['-x', '220', '-y', '200'];
  const pid = Number(await tmux('new-session', '-d', '-P', '-F', '#{pane_pid}', ...size, CLIENT, ...args));

  const screen = async () => (await tmux('capture-pane', '-p', '-S', '-')).replace(/\s+$/gm, '');
  const shows = (pattern) =>
    until(async () => {
      const text = await screen();
      return (typeof pattern === 'string' ? text.includes(pattern) : pattern.test(text)) && text;
    }, screen);
  /** What stands in the box between the screen's last two rules. */
  const input = async () => /─\n❯\s?([^─]*?)\n?─+\n[^─]*$/.exec(await screen())?.[1];
  const state = () => {
    try {
      return JSON.parse(fs.readFileSync(join(sandbox.config, 'sessions', `${pid}.json`), 'utf8'));
    } catch {
      // Not written yet, or half written.
      return {};
    }
  };
  const isRunning = () => /\) [^Z]/.test(readStat(pid));

  await until(async () => (await input()) !== undefined && state().sessionId, screen);
  return {
    screen,
    shows,
    sessionId: () => state().sessionId,
    idle: () => until(() => state().status === 'idle', screen),
    press: (key) => tmux('send-keys', key),
    /** Types a line and enters it. Text and Enter at once would be taken for a paste. */
    async enter(line) {
      await tmux('send-keys', '-l', line);
      await until(async () => (await input())?.startsWith(line), screen);
      await tmux('send-keys', 'Enter');
      await until(async () => !(await input())?.startsWith(line), screen);
    },
    async close() {
      if (isRunning()) process.kill(pid);
      await until(() => !isRunning());
    },
  };
}

/** Empty once the process is gone. */
function readStat(pid) {
  try {
    return fs.readFileSync(`/proc/${pid}/stat`, 'utf8');
  } catch {
    return '';
  }
}
