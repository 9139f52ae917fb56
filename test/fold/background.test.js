// The log's list of background tasks that were not seen to end.
import { FOLD_BUDGETS } from '../../lib/fold/budgets.ts';
import { BACKGROUND_HEADING, MORE_BACKGROUND, sectionIn } from '../../lib/fold/wording.ts';
import { BYTES_PER_TOKEN, foldOf, logOf, Script, timelineOf } from './script.js';

const serve = (script, id = 'b1') =>
  script.use('Bash', { command: 'npm run dev' }, `Command running in background with ID: ${id}.`);
const begin = () => new Script().say('Fix the login page.');
/** With no room for the calls' own lines. */
const listed = (script) => sectionIn(logOf(script, { historyTokens: 0 }), BACKGROUND_HEADING);
const notification = (fields, ids = ['b1']) =>
  `<task-notification>\n${ids.map((id) => `<task-id>${id}</task-id>\n`).join('')}${fields}\n</task-notification>`;
const DONE = notification('<status>completed</status>\n<summary>Done</summary>');

test.each([
  ['Bash', 'Command running in background with ID: b1.'],
  ['Bash', 'Command was manually backgrounded by user with ID: b1.'],
  ['Bash', 'Command did not complete within its 120s timeout and was moved to the background (ID: b1).'],
  ['Agent', 'Async agent launched successfully.\nagentId: b1'],
  ['SendMessage', '{"success":true,"message":"Resuming","resumedAgentId":"b1"}'],
  ['Monitor', 'Monitor started (task b1, timeout 1000ms).'],
  ['Workflow', `Workflow launched in background. Task ID: b1\n${'More. '.repeat(500)}`],
])('%s: a start is listed (%#)', (tool, result) => {
  expect(listed(begin().use(tool, { description: 'Serve' }, result))).toMatch(
    new RegExp(`^r\\w{9} ${tool} Serve → started in the background as b1\n$`),
  );
});

test.each([
  ['a notification', (s) => s.say(DONE)],
  ['one in mid-turn', (s) => s.attach({ type: 'queued_command', prompt: DONE })],
  ['one for several tasks', (s) => s.say(notification('<status>stopped</status>', ['b0', 'b1']))],
  ['stopping it', (s) => s.use('TaskStop', { task_id: 'b1' })],
  ["an older client's way to stop it", (s) => s.use('KillShell', { shell_id: 'b1' })],
  [
    'its last output',
    (s) => s.use('BashOutput', { bash_id: 'b1' }, `<status>failed</status>${'x'.repeat(5000)}`),
  ],
  [
    'finding it gone',
    (s) => s.use('TaskOutput', { task_id: 'b1' }, 'No task found with ID: b1', { isError: true }),
  ],
])('a task is ended by %s', (_, end) => {
  expect(listed(end(serve(serve(begin(), 'b2')))).match(/b\d$/gm)).toEqual(['b2']);
});

test.each([
  ["a monitor's event", (s) => s.say(notification('<event><status>failed</status></event>'))],
  [
    'output so far',
    (s) => s.use('TaskOutput', { task_id: 'b1' }, '<status>running</status><output><status>ok</status>'),
  ],
  ['a stop that was refused', (s) => s.use('TaskStop', { task_id: 'b1' }, 'Denied.', { isError: true })],
  ['a file that reads like a notification', (s) => s.use('Bash', { command: 'cat a' }, DONE)],
  ['the end of an earlier task with its id', (s) => serve(s.say(DONE))],
])('a task is not ended by %s', (_, step) => {
  expect(listed(step(serve(begin()))).match(/b\d$/gm)).toEqual(['b1']);
});

test('a fold does not see an end that comes after it', () => {
  const script = serve(begin()).work();
  const turn = timelineOf(script.records).turns.length - 1;
  const timeline = timelineOf(script.say('Go on.').work().say(DONE).work().records);
  expect([turn, undefined].map((at) => foldOf(timeline, {}, at).log.includes(BACKGROUND_HEADING))).toEqual([
    true,
    false,
  ]);
});

test('the newest are listed, within the budget', () => {
  const script = begin();
  for (let task = 0; task < 100; task++) serve(script, `b${task}`);
  const list = listed(script);
  expect(list).toMatch(/^.* b99\n.* b98\n/);
  expect(list.endsWith(MORE_BACKGROUND)).toBe(true);
  expect(Buffer.byteLength(BACKGROUND_HEADING + list)).toBeLessThanOrEqual(
    FOLD_BUDGETS.backgroundTokens * BYTES_PER_TOKEN,
  );
});
