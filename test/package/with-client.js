// Installs a package's plugin in the real client, and has it fold a session. Prints what the client then shows.
//   bash test/client/isolated.sh node test/package/with-client.js WINNOW_PROGRAM TRANSCRIPT
import { execFileSync } from 'node:child_process';
import { createSandbox } from '../client/harness.js';
import { startMock } from '../mock-api/index.js';

const [winnow, transcript] = process.argv.slice(2);
const [sandbox, mock] = [createSandbox(), await startMock()];
try {
  for (const action of ['install', 'status'])
    execFileSync(winnow, ['plugin', action], { cwd: sandbox.project, env: sandbox.clientEnv(mock.url) });
  const resume = ['--resume', sandbox.install(transcript), '--output-format', 'stream-json', '--verbose'];
  const { stdout } = await sandbox.claude(['-p', '/compact', ...resume], mock.url);
  console.log(`${stdout}\n${mock.api.requests.length} requests`);
} finally {
  await mock.close();
  sandbox.remove();
}
