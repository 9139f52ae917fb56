// How the client says that a task has started in the background, and that one has ended.

import { stringOf, type Json } from '../base/json.ts';

const STARTS = [
  'Command running in background with ID: ',
  'Command was manually backgrounded by user with ID: ',
  'Command .{1,80} moved to the background \\(ID: ',
  'Async agent launched.*\\nagentId: ',
  '\\{"success":true,.*"resumedAgentId":"',
  'Monitor started \\(task ',
  'Workflow launched in background\\. Task ID: ',
];
const STARTED = new RegExp(`^(?:${STARTS.join('|')})(\\w{1,40})`);
const FINAL_STATUS = /<status>(?!running|pending)\w+<\/status>/;
const GONE = /^(?:<tool_use_error>)?(?:No \w+ found with ID|\w+ \w+ is not running)/;
const STOPPING_TOOLS = new Set(['TaskStop', 'KillShell', 'KillBash']);
const POLLING_TOOLS = new Set(['TaskOutput', 'BashOutput']);

/** The id of the task that a result says was left running. */
export const taskStartedIn = (result: string): string | undefined => STARTED.exec(result)?.[1];

/** The id of the task that a call stops or asks about. */
export const taskAskedAbout = (tool: string, input: Json): string | undefined =>
  STOPPING_TOOLS.has(tool) || POLLING_TOOLS.has(tool)
    ? stringOf(input.task_id ?? input.shell_id ?? input.bash_id)
    : undefined;

/** What comes before the task's own words, which may say anything. */
const headerOf = (text: string): string =>
  text.split(/<(?:summary|result|event|output|stdout|stderr)>/, 1)[0]!;

/** Whether the result of such a call shows that its task is over. */
export const showsEnd = (tool: string, result: string, isError: boolean): boolean =>
  isError ? GONE.test(result) : STOPPING_TOOLS.has(tool) || FINAL_STATUS.test(headerOf(result));

/** The ids of the tasks whose end these notifications report. A monitor's events have no status. */
export const tasksEndedIn = (notifications: string): string[] =>
  notifications
    .split('</task-notification>')
    .map(headerOf)
    .filter((header) => FINAL_STATUS.test(header))
    .flatMap((header) => [...header.matchAll(/<task-id>(\w{1,40})</g)].map(([, id]) => id!));
