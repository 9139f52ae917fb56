import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { constants } from 'node:os';
import { resolve } from 'node:path';
import { isatty } from 'node:tty';
import { EXIT, Failure, messageOf } from '../../base/errors.ts';
import { defaultLedgerPath, offSwitchPath } from '../../base/paths.ts';
import { Ledger } from '../../ledger/ledger.ts';
import { Rewriter } from '../../proxy/rewriter.ts';
import { startProxy } from '../../proxy/server.ts';
import { chooseUpstream, DEFAULT_PORT, dispatcherFor } from '../../proxy/upstream.ts';
import { quoted } from '../../report/format.ts';
import type { FilterOptions } from '../commands/filter.ts';
import { print, warn } from '../output.ts';
import { modelsFrom } from '../pricing.ts';

const COMMAND_NOT_FOUND = 127;

const NOT_OPTED_IN =
  'the filter carries your credentials and edits your requests, which Anthropic advises gateways not to do, ' +
  'so it starts only with WINNOW_FILTER=1 set';

function boundNotice(model: string, allowBound: boolean, ledger: string): string {
  return allowBound
    ? `${model} signs its thinking over our pointers. Resume such a session through the filter with the same ledger ` +
        `(winnow filter --allow-bound --ledger ${quoted(ledger)} -- claude --resume ID), or resume a fork made by winnow prune ID.`
    : `${model} binds thinking, so its requests pass untouched. --allow-bound filters them too, but then resuming ` +
        'without the filter or its ledger silently costs all earlier reasoning.';
}

/** A client that honours HTTP_PROXY must still reach loopback directly. */
function childEnvironment(variables: Record<string, string>): NodeJS.ProcessEnv {
  const { env } = process;
  const proxied = env.HTTP_PROXY || env.http_proxy || env.HTTPS_PROXY || env.https_proxy;
  const direct = [env.no_proxy || env.NO_PROXY, '127.0.0.1'].filter(Boolean).join(',');
  return { ...env, ...(proxied ? { NO_PROXY: direct, no_proxy: direct } : {}), ...variables };
}

async function runChild([program, ...args]: string[], variables: Record<string, string>): Promise<number> {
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

export async function runFilter(command: string[], options: FilterOptions): Promise<number> {
  if (process.env.WINNOW_FILTER !== '1') throw new Failure(NOT_OPTED_IN, EXIT.refused);
  const { allowBound, policy = 'filter', port = command.length > 0 ? 0 : DEFAULT_PORT } = options;
  const upstream = chooseUpstream(options.upstream, process.env.ANTHROPIC_BASE_URL, port);
  const dispatcher = dispatcherFor(process.env);
  const models = modelsFrom(options);
  const ledger = new Ledger(resolve(options.ledger ?? defaultLedgerPath()));
  ledger.prepare();

  let noticed = false;
  const onBound = (model: string): void => {
    if (!noticed) warn(boundNotice(model, allowBound, ledger.path));
    noticed = true;
  };
  const offSwitch = offSwitchPath();
  const rewriter = new Rewriter({ ledger, models, policy, allowBound, offSwitch, now: Date.now, onBound });
  const proxy = await startProxy({ port, upstream, dispatcher, rewriter, warn });

  warn(`filtering on ${proxy.url}, to ${upstream.href}; ledger ${ledger.path}`);
  warn(
    `killing this process is not the off switch: it cuts the client off. To switch off: touch ${quoted(offSwitch)}`,
  );
  // Behind a custom base URL the client turns tool search off, which costs more than the filter saves.
  const variables = {
    ANTHROPIC_BASE_URL: proxy.url,
    ENABLE_TOOL_SEARCH: process.env.ENABLE_TOOL_SEARCH || 'true',
  };
  try {
    if (command.length > 0) return await runChild(command, variables);
    const stopped = Promise.race(['SIGINT', 'SIGTERM'].map((signal) => once(process, signal)));
    for (const [name, value] of Object.entries(variables)) print(`export ${name}=${quoted(value)}`);
    await stopped;
    return EXIT.done;
  } finally {
    await proxy.close();
  }
}
