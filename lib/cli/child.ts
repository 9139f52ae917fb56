// Runs the command that follows `winnow filter --`.

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { constants } from 'node:os';
import { isatty } from 'node:tty';
import { Failure, messageOf } from '../base/errors.ts';

const COMMAND_NOT_FOUND = 127;

/** A client that honours HTTP_PROXY must still reach loopback directly. */
function childEnvironment(variables: Record<string, string>): NodeJS.ProcessEnv {
  const { env } = process;
  const proxied = env.HTTP_PROXY || env.http_proxy || env.HTTPS_PROXY || env.https_proxy;
  const direct = [env.no_proxy || env.NO_PROXY, '127.0.0.1'].filter(Boolean).join(',');
  return { ...env, ...(proxied ? { NO_PROXY: direct, no_proxy: direct } : {}), ...variables };
}

export async function runChild(
  [program, ...args]: string[],
  variables: Record<string, string>,
): Promise<number> {
  const child = spawn(program!, args, { stdio: 'inherit', env: childEnvironment(variables) });
  // A terminal sends Ctrl-C to the child as well, and the child may go on: it still needs its proxy.
  process.on('SIGINT', () => isatty(0) || child.kill('SIGINT'));
  for (const signal of ['SIGTERM', 'SIGHUP'] as const) process.on(signal, () => child.kill(signal));
  try {
    const [code, signal] = (await once(child, 'exit')) as [number | null, NodeJS.Signals];
    return code ?? 128 + constants.signals[signal];
  } catch (error) {
    throw new Failure(`cannot run ${program}: ${messageOf(error)}`, COMMAND_NOT_FOUND);
  }
}
