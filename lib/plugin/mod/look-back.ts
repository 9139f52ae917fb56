// Lets the model search and recover without a permission prompt.
// A tool of our own would change the request's tools, and so invalidate the session's thinking whenever the plugin
// came or went. So the model uses Bash, and the mod runs the command itself: no shell, and no `winnow` but ours.

import { lookBackIn } from '../look-back-command.ts';
import type { BashInput, Client, On } from './client.ts';
import { runWinnow } from './run.ts';

/** The arguments for winnow, if this looks back at a session of this project and does nothing else. */
async function argumentsFor($: Client, input: BashInput): Promise<string[] | undefined> {
  const lookBack = input.run_in_background ? undefined : lookBackIn(input.command);
  const { transcriptPath } = await $.session.info();
  if (!lookBack || !transcriptPath) return undefined;
  const { verb, session, rest } = lookBack;
  const thisId = await $.session.id();
  // A whole id, since a prefix or "latest" might lead winnow to another project.
  const id = thisId.startsWith(session) ? thisId : session;
  const isHere = await $.fs.exists(transcriptPath.replace(/[^\\/]*$/, `${id}.jsonl`));
  return isHere ? [verb, id, ...rest] : undefined;
}

export function allowLookingBack(on: On): void {
  on('tool.check', { tool: 'Bash', input: { command: /^winnow / } }, async ($, event, next) => {
    const verdict = await next(event);
    const isUsersChoice =
      verdict.decision !== 'ask' || verdict.rule !== undefined || verdict.hook !== undefined;
    return !isUsersChoice && (await argumentsFor($, event.input)) ? { decision: 'allow' as const } : verdict;
  });

  on('tool.run', { tool: 'Bash', command: /^winnow / }, async ($, event, next) => {
    const args = await argumentsFor($, event);
    if (!args) return next(event);
    const { exitCode, stdout, stderr } = await runWinnow($, args);
    return exitCode === 0
      ? { result: { stdout, stderr, interrupted: false } }
      : { deny: `Exit code ${exitCode}\n${stderr}${stdout}` };
  }).catch((_, event, next) => (next.called ? next(event) : { deny: 'winnow could not be run' }));
}
