import { once } from 'node:events';
import { resolve } from 'node:path';
import { EXIT, Failure } from '../../base/errors.ts';
import { defaultLedgerPath, offSwitchPath } from '../../base/paths.ts';
import { Ledger } from '../../ledger/ledger.ts';
import { detachingWord, findDetour } from '../../proxy/detours.ts';
import { FILTER, PROXY_POLICIES } from '../../policy/index.ts';
import { Rewriter } from '../../proxy/rewriter.ts';
import { startProxy } from '../../proxy/server.ts';
import { chooseUpstream, clientVariables, DEFAULT_PORT, dispatcherFor } from '../../proxy/upstream.ts';
import { quoted } from '../../report/format.ts';
import { runChild } from '../child.ts';
import { Notices } from '../filter-notices.ts';
import { defineCommand, flag, ledger, prices, valued, type Arguments } from '../options.ts';
import { outputFailure, print, warn } from '../output.ts';
import { modelsFrom } from '../../api/prices.ts';
import * as values from '../values.ts';

const options = {
  policy: valued(
    'filter, or auto to cut old results too (filter)',
    values.oneOf(PROXY_POLICIES.map(({ id }) => id)),
  ),
  allowBound: flag('Also act on models that bind thinking'),
  port: valued('The loopback port (8789; with a command, any)', values.port),
  upstream: valued("Where to relay (ANTHROPIC_BASE_URL, else Anthropic's API)", values.text),
  ledger,
  prices,
};

type Options = Arguments<typeof options>;

const NOT_OPTED_IN =
  'the filter carries your credentials and edits your requests, which Anthropic advises gateways not to do. ' +
  "If you log in with a Claude subscription, read Anthropic's terms first: they forbid third parties to " +
  'intermediate those credentials. The filter starts only with WINNOW_FILTER=1 set';

/** Starts a filter that treats a session as this one does. */
function restartCommand({ allowBound, policy, upstream, ledger, prices }: Options): string {
  const given = { policy, upstream, ledger: ledger && resolve(ledger), prices: prices && resolve(prices) };
  const words = Object.entries(given).flatMap(([name, value]) => (value ? [`--${name}`, quoted(value)] : []));
  return ['WINNOW_FILTER=1 winnow filter', ...(allowBound ? ['--allow-bound'] : []), ...words].join(' ');
}

function refuseDetaching(command: string[], restart: string): void {
  const word = detachingWord(command);
  if (word === undefined) return;
  throw new Failure(
    `claude ${word} leaves a session running after the command ends, and the filter would end with the command. ` +
      `Keep a filter running in another terminal (${restart}), export the variables that it prints, then run claude ${word}`,
    EXIT.refused,
  );
}

async function serveUntilStopped(variables: Record<string, string>): Promise<number> {
  const stopped = Promise.race([once(process, 'SIGINT'), once(process, 'SIGTERM')]);
  for (const [name, value] of Object.entries(variables)) print(`export ${name}=${quoted(value)}`);
  if (!variables.ENABLE_TOOL_SEARCH)
    print(
      '# ENABLE_TOOL_SEARCH is not set, because it makes requests fail on an upstream that lacks tool search',
    );
  // Nobody can use a filter whose address could not be printed.
  await Promise.race([stopped, outputFailure()]);
  return EXIT.done;
}

async function runFilter(options: Options, command: string[]): Promise<number> {
  if (process.env.WINNOW_FILTER !== '1') throw new Failure(NOT_OPTED_IN, EXIT.refused);
  const hasChild = command.length > 0;
  const { allowBound, port = hasChild ? 0 : DEFAULT_PORT } = options;
  const upstream = chooseUpstream(options.upstream, process.env.ANTHROPIC_BASE_URL, port);
  const restart = restartCommand(options);
  refuseDetaching(command, restart);
  const dispatcher = dispatcherFor(process.env);
  const models = modelsFrom(options);
  const ledger = new Ledger(resolve(options.ledger ?? defaultLedgerPath()));
  ledger.prepare();

  const notices = new Notices({ holdUntilEnd: hasChild, allowBound, restart });
  const { onBound, onMessage } = notices;
  const offSwitch = offSwitchPath();
  const policy = PROXY_POLICIES.find(({ id }) => id === options.policy) ?? FILTER;
  const rewriter = new Rewriter({ ledger, models, policy, allowBound, offSwitch, now: Date.now, onBound });
  const proxy = await startProxy({ port, upstream, dispatcher, rewriter, onMessage, warn: notices.warn });

  const detour = findDetour(process.env, proxy.url);
  warn(`listening on ${proxy.url}, relaying to ${upstream.href}; ledger ${ledger.path}`);
  if (detour) warn(`the client is not likely to use the filter: ${detour}.`);
  warn(
    `killing this process is not the off switch: it cuts the client off. To switch off: touch ${quoted(offSwitch)}`,
  );
  const variables = clientVariables(proxy.url, upstream, process.env);
  try {
    const exitCode = await (hasChild ? runChild(command, variables) : serveUntilStopped(variables));
    notices.finish(detour);
    return exitCode;
  } finally {
    await proxy.close();
  }
}

export const filter = defineCommand({
  usage: 'filter',
  summary: 'Keep spent results out of the cache, through a local proxy (needs WINNOW_FILTER=1)',
  options,
  examples: ['filter -- claude', 'filter --ledger ~/.winnow/filter.jsonl'],
  run: runFilter,
});
