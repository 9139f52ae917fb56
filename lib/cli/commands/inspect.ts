import { inspect as inspectSession } from '../../api/inspect.ts';
import { inspectReport } from '../../report/inspect.ts';
import { printReport } from '../../report/terminal.ts';
import { defineCommand, html, json, ledger, prices, SESSION, type Arguments } from '../options.ts';
import { report, warn } from '../output.ts';
import { checkPagePath, writePage } from '../page.ts';

const options = { html, prices, ledger, json };

type Options = Arguments<typeof options>;

function runInspect(options: Options, [session]: string[]): void {
  checkPagePath(options.html);
  const data = inspectSession(session!, { ...options, onWarning: warn });
  if (options.html !== undefined) writePage(options.html, inspectReport(data));
  report(options.json, data, () => printReport(inspectReport(data)));
}

export const inspect = defineCommand({
  usage: 'inspect <session>',
  summary: 'Show what fills a context, what it cost, and the cache misses',
  positionals: SESSION,
  options,
  examples: ['inspect latest', 'inspect 1c38adc0 --html session.html'],
  run: runInspect,
});
