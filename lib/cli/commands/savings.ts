import { savings as savingsOf } from '../../api/savings.ts';
import { savingsReport } from '../../report/savings.ts';
import { printReport } from '../../report/terminal.ts';
import {
  defineCommand,
  flag,
  html,
  json,
  ledger,
  noCache,
  PATHS,
  prices,
  type Arguments,
} from '../options.ts';
import { report, warn } from '../output.ts';
import { checkPagePath, writePage } from '../page.ts';
import { progressBar } from '../progress.ts';
import { SCOPE_OPTIONS, scopeWords } from '../scope.ts';

const options = {
  ...SCOPE_OPTIONS,
  all: flag('List every session and every day'),
  html,
  ledger,
  prices,
  noCache,
  json,
};

type Options = Arguments<typeof options>;

async function runSavings(given: Options, paths: string[]): Promise<void> {
  checkPagePath(given.html);
  const progress = await progressBar();
  const settings = { ...given, cache: !given.noCache, onWarning: warn, onProgress: progress.update };
  const data = await savingsOf(paths, settings).finally(progress.stop);
  const shown = savingsReport(data, { scope: scopeWords(given), all: given.all });
  if (given.html !== undefined) writePage(given.html, shown);
  report(given.json, data, () => printReport(shown));
}

export const savings = defineCommand({
  usage: 'savings [paths..]',
  summary: 'Show what folds, prunes and the filter have really saved',
  positionals: PATHS,
  options,
  examples: ['savings', 'savings --since 7d --html last-week.html', 'savings --project shop --json'],
  run: runSavings,
});
