import { once } from 'node:events';
import { resolve } from 'node:path';
import { EXIT, Failure } from '../../base/errors.ts';
import { defaultLedgerPath, offSwitchPath } from '../../base/paths.ts';
import { Ledger } from '../../ledger/ledger.ts';
import { Rewriter } from '../../proxy/rewriter.ts';
import { quoted } from '../../report/format.ts';
import { defineCommand, flag, ledger, prices, valued, type Arguments } from '../options.ts';
import { print, warn } from '../output.ts';
import { modelsFrom } from '../pricing.ts';
import * as values from '../values.ts';

const options = {
  policy: valued('filter, or auto to cut old results too (filter)', values.oneOf(['filter', 'auto'])),
  allowBound: flag('Also act on models that bind thinking'),
  port: valued('The loopback port (8789; with a command, any)', values.port),
  upstream: valued("Where to relay (ANTHROPIC_BASE_URL, else Anthropic's API)", values.text),
  ledger,
  prices,
};

type Options = Arguments<typeof options>;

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

async function runFilter(options: Options, command: string[]): Promise<number> {
  if (process.env.WINNOW_FILTER !== '1') throw new Failure(NOT_OPTED_IN, EXIT.refused);
  // Loading HTTP and undici would slow every other command.
  const { startProxy } = await import('../../proxy/server.ts');
  const { chooseUpstream, DEFAULT_PORT, dispatcherFor } = await import('../../proxy/upstream.ts');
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
    if (command.length > 0) return await (await import('../child.ts')).runChild(command, variables);
    const stopped = Promise.race(['SIGINT', 'SIGTERM'].map((signal) => once(process, signal)));
    for (const [name, value] of Object.entries(variables)) print(`export ${name}=${quoted(value)}`);
    await stopped;
    return EXIT.done;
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
