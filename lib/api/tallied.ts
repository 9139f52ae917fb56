// Transcripts to a tally of their requests, with each file that could not be read named.

import { badUsage, Failure } from '../base/errors.ts';
import { Cache } from '../cache/cache.ts';
import { actionsIn } from '../ledger/actions.ts';
import { replayFiles } from '../replay/run.ts';
import type { Runner } from '../replay/runner.ts';
import type { Scope, Tally } from '../replay/tally.ts';
import type { RowSettings } from '../replay/reading.ts';
import type { Found } from '../transcript/locate.ts';
import { warnAll, type CommonOptions } from './inputs.ts';

export async function tallied(
  find: () => { files: Found[]; problems: string[] },
  settings: RowSettings,
  options: CommonOptions & Scope & Runner,
): Promise<{ tally: Tally; unreadable: string[] }> {
  const { since, until, project } = options;
  if (since !== undefined && until !== undefined && since >= until)
    throw badUsage('--since must be before --until');
  let found;
  try {
    found = find();
  } catch (error) {
    // The last transcript may have gone, and its entries go with it.
    Cache.open(options, settings, actionsIn(settings.ledger))?.close();
    throw error;
  }
  const { tally, problems } = await replayFiles(found.files, settings, { since, until, project }, options);
  if (problems.length > 0 && problems.length === found.files.length) {
    throw new Failure(
      problems[0]! + (problems.length > 1 ? ` (nor could ${problems.length - 1} more be read)` : ''),
    );
  }
  const unreadable = [...found.problems, ...problems];
  warnAll(options, [...unreadable, ...tally.warnings]);
  return { tally, unreadable };
}
