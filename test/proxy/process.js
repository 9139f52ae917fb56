// The built CLI's proxy, as a child process.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { WINNOW } from '../support/cli.js';
import { standInTranscripts } from '../support/stand-in.js';

/** `home` gives the `root` and `env` of a scratch home. `stderr()` is complete once `close()` has resolved. */
export async function startFilter(home, upstream, args = [], env = {}) {
  const child = spawn(process.execPath, [WINNOW, 'filter', '--port', '0', '--upstream', upstream, ...args], {
    cwd: home.root,
    env: { ...home.env, WINNOW_FILTER: '1', ...env },
  });
  let [stdout, stderr] = ['', ''];
  child.stderr.on('data', (chunk) => (stderr += chunk));
  const closed = once(child, 'close');
  await new Promise((resolve, reject) => {
    child.stdout.on('data', (chunk) => (stdout += chunk).includes('ENABLE_TOOL_SEARCH') && resolve());
    closed.then(() => reject(new Error(stderr)), reject);
  });
  const url = /http:[/\d.:]+/.exec(stdout)[0];
  const removeStandIns = standInTranscripts(url, home.env.CLAUDE_CONFIG_DIR);
  return {
    child,
    url,
    stdout,
    stderr: () => stderr,
    async close() {
      child.kill();
      removeStandIns();
      return (await closed)[0];
    },
  };
}
