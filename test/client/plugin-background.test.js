// The log's list of background tasks, against the client's own words for their starts and ends.
import { BACKGROUND_HEADING, sectionIn } from '../../lib/fold/wording.ts';
import { blocksSent } from './fork-support.js';
import { bash, call, think } from './model.js';
import { eachWithProject, heldCall, lastResult } from './plugin-support.js';

let project;
eachWithProject((made) => (project = made));

test('a fold lists the shells that are still running, and none that has ended or was stopped', async () => {
  const session = await project.start('pipe', {
    allowed: ['Read', 'Bash'],
    env: { ENABLE_TOOL_SEARCH: 'false' },
  });
  async function start(name, how = { run_in_background: true }) {
    const held = heldCall(project, name);
    await session.ask(`Start ${name}`, [think('Start.'), call('Bash', { ...held.call.input, ...how })]);
    return { ...held, id: /ID: (\w+)/.exec(lastResult(project.requests().at(-1)).content)[1] };
  }
  const [running, late] = [await start('running'), await start('late', { timeout: 300 })];
  const [stopped, ended] = [await start('stopped'), await start('ended')];
  await session.ask('Stop one', [think('Stop.'), call('TaskStop', { task_id: stopped.id })]);
  // It ends during a call, which lasts until the client has noticed.
  const noticed = `grep -q 'task-i[d]>${ended.id}' ${project.transcriptPath(session.id())}`;
  await session.ask('Wait', [
    think('Wait.'),
    bash(`touch ended-released; until ${noticed}; do sleep 0.05; done`),
  ]);
  await session.ask('Read the manual', ...project.reading(10));
  await session.command('/compact');
  const { body } = await session.ask('Go on');
  for (const held of [running, late]) held.release();

  const list = blocksSent(body)
    .map(({ text = '' }) => sectionIn(text, BACKGROUND_HEADING))
    .join('');
  expect(list.match(/\w+$/gm)).toEqual([late.id, running.id]);
  expect(list).toContain('running-started');
});
