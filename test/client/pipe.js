// Drives the real client in print mode over its streams, so that one process takes many prompts.
import { spawn } from 'node:child_process';
import { EventEmitter, once } from 'node:events';
import { createInterface } from 'node:readline';
import { CLIENT } from './harness.js';
import { until } from './terminal.js';

const STREAMS = ['-p', '--input-format', 'stream-json', '--output-format', 'stream-json', '--verbose'];

export function openPipe(sandbox, { url, args = [], env }) {
  const options = {
    cwd: sandbox.project,
    env: sandbox.clientEnv(url, env),
    stdio: ['pipe', 'pipe', 'inherit'],
  };
  const child = spawn(CLIENT, [...STREAMS, ...args], options);
  const closed = once(child, 'close');
  const events = new EventEmitter();
  const shown = [];
  let sessionId;
  let answered;
  createInterface({ input: child.stdout }).on('line', (line) => {
    const event = JSON.parse(line);
    sessionId = event.session_id ?? sessionId;
    if (event.subtype === 'ui_log') shown.push(event.text);
    if (event.type === 'result') events.emit('answered');
  });
  const screen = async () => shown.join('\n');
  return {
    screen,
    shows: (pattern) => until(async () => (await screen()).match(pattern), screen),
    sessionId: () => sessionId,
    async enter(content) {
      answered = once(events, 'answered');
      child.stdin.write(`${JSON.stringify({ type: 'user', message: { role: 'user', content } })}\n`);
    },
    idle: () => Promise.race([answered, closed.then(([code]) => Promise.reject(new Error(`exit ${code}`)))]),
    async close() {
      child.kill();
      await closed;
    },
  };
}
