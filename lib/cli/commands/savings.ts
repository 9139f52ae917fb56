import { savings as savingsOf } from '../../api/savings.ts';
import { renderSavings } from '../../report/savings.ts';
import { defineCommand, json, ledger, PATHS, prices, type Arguments } from '../options.ts';
import { report, warn } from '../output.ts';

const options = { ledger, prices, json };

type Options = Arguments<typeof options>;

function runSavings(given: Options, paths: string[]): void {
  const data = savingsOf(paths, { ...given, onWarning: warn });
  report(given.json, data, () => renderSavings(data, data.damagedLines));
}

export const savings = defineCommand({
  usage: 'savings [paths..]',
  summary: "Price what the filter's ledger says it did",
  positionals: PATHS,
  options,
  examples: ['savings', 'savings --ledger team.jsonl --json'],
  run: runSavings,
});
