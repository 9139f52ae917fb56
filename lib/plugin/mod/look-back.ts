// Lets the model search and recover without a permission prompt.
// A tool of our own would change the request's tools, and so invalidate the session's thinking whenever the plugin
// came or went. So the model uses Bash, and the mod runs the command itself: no shell, and no `winnow` but ours.

import { lookBackIn } from '../look-back-command.ts';
import type { BashInput, Client, On, ToolResult, Verdict } from './client.ts';
import { askHelper, runWinnow } from './run.ts';
import { state } from './state.ts';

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
  if (isHere) return [verb, id, ...rest];
  // This session's own id, since winnow would look for a deleted one's heirs in every project.
  const isHeir = await askHelper($, { ask: 'heir', sessionPath: transcriptPath, named: session });
  return isHeir === true ? [verb, thisId, ...rest] : undefined;
}

async function run($: Client, args: string[]): Promise<ToolResult> {
  const { exitCode, stdout, stderr } = await runWinnow($, args);
  return exitCode === 0
    ? { result: { stdout, stderr, interrupted: false } }
    : { deny: `Exit code ${exitCode}\n${stderr}${stdout}` };
}

const isUsersChoice = ({ decision, rule, hook }: Verdict): boolean =>
  decision === 'deny' || (decision === 'ask' && (rule ?? hook) !== undefined);

export function allowLookingBack(on: On): void {
  on('tool.check', { tool: 'Bash', input: { command: /^winnow / } }, async ($, event, next) => {
    const verdict = await next(event);
    return !isUsersChoice(verdict) && (await argumentsFor($, event.input))
      ? { decision: 'allow' as const }
      : verdict;
  });

  on('tool.run', { tool: 'Bash', command: /^winnow / }, async ($, event, next) => {
    const args = await argumentsFor($, event);
    return args ? run($, args) : next(event);
  }).catch((_, event, next) => (next.called ? next(event) : { deny: 'winnow could not be run' }));

  // In plan mode the client ignores a plugin's "allow", so the call is answered before it gets that far. That would
  // pass by the user's own hooks, and so is done only where there are none.
  on('tool.call', { tool: 'Bash', command: /^winnow / }, async ($, event, next) => {
    const args = state.isPlanning && (await argumentsFor($, event));
    if (!args || /"P\w+ToolUse"/.test(JSON.stringify((await $.settings.read()).hooks ?? {})))
      return next(event);
    const verdict = await $.tool.check({ tool: 'Bash', input: { command: event.command } });
    return isUsersChoice(verdict) ? next(event) : run($, args);
  });

  on('prompt.attachment', { type: /^plan_mode/ }, (_, event, next) => {
    state.isPlanning = event.type !== 'plan_mode_exit';
    return next(event);
  });
}
