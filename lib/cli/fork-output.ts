// The options and the output that the commands which write a fork share.

import { badUsage, EXIT } from '../base/errors.ts';
import { plain, quoted } from '../report/format.ts';
import type { Refused, Written } from '../report/prune.ts';
import { file, flag, json, ledger, listed, prices, type Arguments } from './options.ts';
import { print, report, warn } from './output.ts';
import { text } from './values.ts';

export const FORK_OPTIONS = {
  allowRunning: flag('Fork a session that is open in a client'),
  dryRun: flag('Report, and write nothing'),
  out: file('A folder or a .jsonl file for the fork (beside the source)'),
  printId: flag('Print only the id to resume, for scripts'),
  ledger,
  prices,
  json,
};

export const BRANCH_OPTIONS = {
  leaf: listed('End the conversation at the message with this uuid', text),
  ...FORK_OPTIONS,
};

type Options = Arguments<typeof FORK_OPTIONS>;

interface Outcome extends Partial<Written> {
  source: { id: string };
  refusal?: Refused;
}

export function checkForkOptions({ printId, dryRun, json }: Options): void {
  if (printId && (dryRun || json))
    throw badUsage(`--print-id cannot go with ${json ? '--json' : '--dry-run'}`);
}

/** Prints the report, its JSON, or only the id to resume. Returns the exit code. */
export function printForkOutcome(outcome: Outcome, options: Options, render: () => string): number {
  const { refusal, fork, source, copyTo } = outcome;
  const again = refusal && ['winnow', ...process.argv.slice(2).map(quoted), refusal.option].join(' ');
  if (refusal) refusal.commands = [again!];
  if (!options.printId) {
    report(options.json, outcome, render);
    return refusal ? EXIT.refused : EXIT.done;
  }
  // A bad trade leaves the source to be resumed. A running session leaves nothing that should be.
  if (refusal) warn(`${refusal.message} ${again}`);
  if (refusal?.reason === 'running') return EXIT.refused;
  if (copyTo) warn(`the client does not look there: first copy the fork to ${copyTo}`);
  print(fork?.id ?? plain(source.id));
  return EXIT.done;
}
