// Two commands for the terminal. Each has winnow write a fork, and switches to it.

import { messageOf } from '../../base/errors.ts';
import { objectOf, stringOf } from '../../base/json.ts';
import { plain, short, shortId } from '../../report/format.ts';
import { FOLD_COMMAND, UNFOLD_COMMAND } from '../names.ts';
import type { Client, On } from './client.ts';
import { complaintOf, runWinnow } from './run.ts';

/** More than one, since the client does not write every row to the transcript. */
const NEWEST_ROWS = 20;

export async function offerCommands($: Client): Promise<void> {
  await $.command.register({
    name: FOLD_COMMAND,
    description: 'Fold this session into a fork, and switch to it',
    isTerminalOnly: true,
  });
  await $.command.register({
    name: UNFOLD_COMMAND,
    description: 'Undo the last fold in a fork, and switch to it',
    isTerminalOnly: true,
  });
}

async function switchToFork($: Client, verb: 'fold' | 'unfold'): Promise<string> {
  const source = shortId(await $.session.id());
  // Just after a rewind, the transcript still ends in the turns that were taken back.
  const rows = await $.session.messages({ last: NEWEST_ROWS });
  if (rows.length === 0) return `There is nothing to ${verb}.`;
  const exit = await runWinnow($, [
    verb,
    (await $.session.info()).transcriptPath,
    `--leaf=${rows.map(({ uuid }) => uuid).join()}`,
    '--allow-running',
    '--json',
  ]);
  if (!exit.stdout) throw new Error(complaintOf(exit));
  const outcome = objectOf(JSON.parse(exit.stdout));
  const id = stringOf(objectOf(outcome?.fork)?.id);
  if (id === undefined) return `There is nothing to ${verb}.`;
  const { skip } = await $.session.load({ id });
  if (skip !== undefined)
    return `The fork is written, but the client did not switch to it. Use: /resume ${id}`;
  if (verb === 'unfold') return `This is a fork with the last fold undone. The folded session is ${source}.`;
  const { before, after } = objectOf(outcome?.contextTokens) as { before: number; after: number };
  return `Folded ${short(before)} tokens to ${short(after)} in a fork, as you asked. To undo: /resume ${source}`;
}

/** The client refuses to switch sessions while a command runs, so the work follows it. */
function afterCommand($: Client, verb: 'fold' | 'unfold'): object {
  $.clock.after(0, async () =>
    $.ui.log(await switchToFork($, verb).catch((error) => `Could not ${verb}: ${plain(messageOf(error))}`)),
  );
  return {};
}

export function serveCommands(on: On): void {
  on('command.run', { command: FOLD_COMMAND }, ($) => afterCommand($, 'fold'));
  on('command.run', { command: UNFOLD_COMMAND }, ($) => afterCommand($, 'unfold'));
}
