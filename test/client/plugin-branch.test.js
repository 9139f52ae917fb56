// Folds in place where a conversation has inherited its past: by /branch, or as a fork subagent.
import { promptsIn } from './history-support.js';
import { call, reportingContext, say, think } from './model.js';
import { FURNISHINGS, supplied } from './plugin-furnishings.js';
import { eachWithProject, isFolded, SMALL_WINDOW, textSent } from './plugin-support.js';
import { until } from './terminal.js';

let project;
eachWithProject((made) => (project = made), FURNISHINGS);

const json = async (...args) => JSON.parse((await project.winnow([...args, '--json'])).stdout);

async function branch(session) {
  const source = session.id();
  await session.enter('/branch');
  await until(() => ![source, undefined].includes(session.id()), session.screen);
  await until(() => project.transcript(session.id()).includes('<local-command-std'), session.screen);
}

async function branched(options) {
  const session = await project.start('terminal', options);
  await session.ask('WORD-A', ...project.reading(8));
  await session.ask('WORD-B', ...project.reading(1));
  await session.ask('WORD-C', ...project.reading(2));
  await branch(session);
  return session;
}

function expectFolded(request, prompts) {
  expect(isFolded(request)).toBe(true);
  expect(promptsIn(request)).toBe(prompts);
  expect(textSent(request)).not.toContain('page0 line1 ');
  expect(supplied(request)).not.toContain(0);
  expect(project.summaries()).toBe(0);
}

test.each([
  ['/compact at once', (session) => session.command('/compact')],
  [
    '/compact after a short turn',
    async (session) => {
      await session.ask('Go on.', ...project.reading(1));
      await session.command('/compact');
    },
  ],
  ['a full context', (session) => session.ask('Go on.', ...project.reading(6))],
])(
  'a fold by %s holds on a resume, and can be undone',
  async (_, fold) => {
    project.chooseFold('off');
    const session = await branched({ env: SMALL_WINDOW });
    await fold(session);
    expectFolded(project.requests().find(isFolded) ?? (await session.ask('Go on.')), 'ABC');
    expectFolded(await session.ask('WORD-D'), 'ABCD');
    const id = session.id();
    await session.close();

    expectFolded(await (await project.start('terminal', { resume: id })).ask('Go on.'), 'ABCD');
    const { fork } = await json('unfold', id, '--allow-running');
    const unfolded = await (await project.start('terminal', { resume: fork.id })).ask('Go on.');
    expect([isFolded(unfolded), promptsIn(unfolded)]).toEqual([false, 'ABCD']);
    expect(textSent(unfolded)).toContain('page0 line1 ');
  },
  120_000,
);

test("a second fold keeps all of the user's prompts, and savings counts both", async () => {
  project.chooseFold('off');
  const session = await branched();
  await session.ask('WORD-D', ...project.reading(6));
  await session.command('/compact');
  await session.ask('WORD-E', ...project.reading(8));
  await session.command('/compact');
  expectFolded(await session.ask('Go on.'), 'ABCDE');
  expect((await json('savings')).byRoute).toContainEqual(
    expect.objectContaining({ route: 'plugin', count: 2 }),
  );
}, 120_000);

test('a branch of a folded session folds again, and that holds on a resume', async () => {
  project.chooseFold('off');
  const session = await project.start('terminal');
  await session.ask('WORD-A', ...project.reading(8));
  await session.command('/compact');
  await session.ask('WORD-B', ...project.reading(8));
  await branch(session);
  await session.command('/compact');
  expectFolded(await session.ask('WORD-C'), 'ABC');
  const resume = session.id();
  await session.close();
  const request = await (await project.start('terminal', { resume })).ask('Go on.');
  expectFolded(request, 'ABC');
  expect(textSent(request)).not.toContain('page8 line1 ');
}, 120_000);

test('a full context whose open turn began before /branch is left to the summary', async () => {
  project.chooseFold('off');
  const session = await project.start('terminal', { env: SMALL_WINDOW });
  await session.ask('WORD-A', ...project.reading(8));
  project.model.queue(reportingContext(130_000, [say('That was a lot.')]));
  await session.prompt('WORD-B', 'That was a lot.');
  await session.command('/rename Manual');
  await branch(session);
  await session.ask('WORD-C');
  await session.shows(/No fold.*began before \/branch/);
  expect(project.summaries()).toBe(1);
}, 120_000);

test("a full fork subagent, whose past is in its parent's transcript, is left to the summary", async () => {
  project.chooseFold('off');
  const session = await project.start('terminal', {
    env: SMALL_WINDOW,
    args: ['--model', 'claude-opus-4-6'],
  });
  await session.ask('WORD-A', ...project.reading(9));
  project.model.queueSubagent(...project.reading(10));
  const fork = call('Agent', { description: 'Read on', prompt: 'Read on.', subagent_type: 'fork' });
  project.model.queue([think('A fork can do it.'), fork]);
  await session.enter('WORD-B');
  await session.shows(/No fold.*the transcript lacks some of the conversation/);
  await until(() => project.summaries() === 1);
  expect(project.subagentRequests().some(isFolded)).toBe(false);
}, 120_000);
