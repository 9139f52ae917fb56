// What winnow has saved so far.

import { existsSync } from 'node:fs';
import { Failure, messageOf } from '../base/errors.ts';
import { projectsFolder } from '../base/paths.ts';
import { FilterActions } from '../ledger/actions.ts';
import { SavingsTally, type Savings } from '../replay/savings.ts';
import { findTranscripts, sessionIdOf } from '../transcript/locate.ts';
import { NotATranscript, readTranscript } from '../transcript/read.ts';
import { mentionsRequest } from '../transcript/requests.ts';
import { ledgerPath, transcriptsIn, warnAll, type CommonOptions } from './inputs.ts';
import { modelsFrom } from './prices.ts';

export function savings(
  paths: readonly string[],
  options: CommonOptions,
): Savings & { damagedLines: number[] } {
  const ledger = ledgerPath(options);
  if (!existsSync(ledger)) throw new Failure(`there is no ledger at ${ledger} yet; winnow filter writes it`);
  const actions = new FilterActions(ledger);
  if (actions.all.length === 0 && actions.damagedLines.length > 0)
    throw new Failure(`${ledger} has no line that a winnow ledger would have`);
  const tally = new SavingsTally(actions, modelsFrom(options));
  const { files, problems } = paths.length > 0 ? transcriptsIn(paths) : findTranscripts([projectsFolder()]);
  warnAll(options, problems);
  for (const { path } of actions.byRequest.size > 0 ? files : []) {
    try {
      if (!mentionsRequest(path, (id) => actions.byRequest.has(id))) continue;
      const transcript = readTranscript(path);
      warnAll(options, transcript.warnings);
      for (const conversation of transcript.conversations) tally.add(conversation, sessionIdOf(transcript));
    } catch (error) {
      if (!(error instanceof NotATranscript)) options.onWarning?.(messageOf(error));
    }
  }
  return { ...tally.finish(), damagedLines: actions.damagedLines };
}
