import { defineCommand, html, json, ledger, prices, SESSION, type Arguments } from '../options.ts';

const options = { html, prices, ledger, json };

export type InspectOptions = Arguments<typeof options>;

export const inspect = defineCommand({
  usage: 'inspect <session>',
  summary: 'Show what fills a context, what it cost, and the cache misses',
  positionals: SESSION,
  options,
  examples: ['inspect latest', 'inspect 1c38adc0 --html session.html'],
  run: async (given, [session]) => (await import('../run/inspect.ts')).runInspect(session!, given),
});
