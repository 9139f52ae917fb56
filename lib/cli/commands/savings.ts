import { existsSync } from 'node:fs';
import { Failure, messageOf } from '../../base/errors.ts';
import { projectsFolder } from '../../base/paths.ts';
import { FilterActions } from '../../ledger/actions.ts';
import { SavingsTally } from '../../replay/savings.ts';
import { renderSavings } from '../../report/savings.ts';
import { findTranscripts, sessionIdOf } from '../../transcript/locate.ts';
import { NotATranscript, readTranscript } from '../../transcript/read.ts';
import { mentionsRequest } from '../../transcript/requests.ts';
import { ledgerPath, transcriptsIn } from '../inputs.ts';
import { defineCommand, json, ledger, PATHS, prices, type Arguments } from '../options.ts';
import { report, warn, warnAll } from '../output.ts';
import { modelsFrom } from '../pricing.ts';

const options = { ledger, prices, json };

type Options = Arguments<typeof options>;

function runSavings(options: Options, paths: string[]): void {
  const ledger = ledgerPath(options);
  if (!existsSync(ledger)) throw new Failure(`there is no ledger at ${ledger} yet; winnow filter writes it`);
  const actions = new FilterActions(ledger);
  if (actions.all.length === 0 && actions.damagedLines.length > 0)
    throw new Failure(`${ledger} has no line that a winnow ledger would have`);
  const tally = new SavingsTally(actions, modelsFrom(options));
  const { files, problems } = paths.length > 0 ? transcriptsIn(paths) : findTranscripts([projectsFolder()]);
  warnAll(problems);
  for (const { path } of actions.byRequest.size > 0 ? files : []) {
    try {
      if (!mentionsRequest(path, (id) => actions.byRequest.has(id))) continue;
      const transcript = readTranscript(path);
      warnAll(transcript.warnings);
      for (const conversation of transcript.conversations) tally.add(conversation, sessionIdOf(transcript));
    } catch (error) {
      if (!(error instanceof NotATranscript)) warn(messageOf(error));
    }
  }
  const savings = tally.finish();
  const { damagedLines } = actions;
  report(options.json, { ...savings, damagedLines }, () => renderSavings(savings, damagedLines));
}

export const savings = defineCommand({
  usage: 'savings [paths..]',
  summary: "Price what the filter's ledger says it did",
  positionals: PATHS,
  options,
  examples: ['savings', 'savings --ledger team.jsonl --json'],
  run: runSavings,
});
