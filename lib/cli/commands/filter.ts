import { defineCommand, flag, ledger, prices, valued, type Arguments } from '../options.ts';
import * as values from '../values.ts';

const options = {
  policy: valued('filter, or auto to cut old results too (filter)', values.oneOf(['filter', 'auto'])),
  allowBound: flag('Also act on models that bind thinking'),
  port: valued('The loopback port (8789; a free one with a command)', values.port),
  upstream: valued("Where to relay (ANTHROPIC_BASE_URL, else Anthropic's API)", values.text),
  ledger,
  prices,
};

export type FilterOptions = Arguments<typeof options>;

export const filter = defineCommand({
  usage: 'filter',
  summary: 'Keep spent results out of the cache, through a local proxy',
  options,
  examples: ['filter -- claude', 'filter --ledger ~/.winnow/filter.jsonl'],
  run: async (given, command) => (await import('../run/filter.ts')).runFilter(command, given),
});
