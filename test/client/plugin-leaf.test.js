// Folds where the transcript ends on another branch than the running client's.
import fs from 'node:fs';
import { promptsIn, rewind } from './history-support.js';
import { eachWithProject, isFolded, textSent } from './plugin-support.js';
import { until } from './terminal.js';

const SLOW_MS = 120_000;

let project;
eachWithProject((made) => (project = made));

const json = async (...args) => JSON.parse((await project.winnow([...args, '--json'])).stdout);
const stateOf = (request) => [isFolded(request) ? 'folded' : 'whole', promptsIn(request)];
const resumed = async (mode, resume) => stateOf(await (await project.start(mode, { resume })).ask('Go on.'));

async function promptsFound(id, ...options) {
  const { matches } = await json('search', id, 'WORD-', ...options);
  return [...new Set(matches.map(({ text }) => text.at(-1)))].sort().join('');
}

async function begin(mode) {
  project.chooseFold('off');
  const session = await project.start(mode);
  await session.ask('WORD-A', ...project.reading(8));
  await session.ask('WORD-B', ...project.reading(1));
  return session;
}

async function takeBackUnanswered(session) {
  const { api } = project.mock;
  const { handle } = api;
  let isRefused = false;
  api.handle = (body, ...rest) => {
    if (!body.tools?.length) return handle(body, ...rest);
    isRefused = true;
    return {
      status: 529,
      body: { type: 'error', error: { type: 'overloaded_error', message: 'Overloaded' } },
    };
  };
  await session.enter('WORD-X');
  await until(() => isRefused && project.transcript(session.id()).includes('WORD-X'));
  await session.press('Escape');
  await session.shows(/─\n❯\sWORD-X/);
  await session.press('C-u');
  await session.shows(/─\n❯(?!\sWORD)[^\n]*\n─+\n[^─]*$/);
  api.handle = handle;
}

async function askAndRewind(session) {
  await session.ask('WORD-X', ...project.reading(1));
  await rewind(session, 'WORD-X');
}

async function askInAnotherClient(session) {
  await until(() => project.transcript(session.id()).includes('That was answer 2.'));
  const other = await project.start('print', { resume: session.id() });
  await other.ask('WORD-X');
}

test.each([
  ['Esc took a prompt back', 'terminal', takeBackUnanswered],
  ['a rewind', 'terminal', askAndRewind],
  ['a second client added a turn', 'pipe', askInAnotherClient],
])(
  '/compact folds after %s, and that turn stays gone',
  async (_, mode, abandon) => {
    const session = await begin(mode);
    await abandon(session);
    await session.command('/compact');
    expect(stateOf(await session.ask('WORD-C', ...project.reading(8)))).toEqual(['folded', 'ABC']);
    await session.command('/compact');
    expect(stateOf(await session.ask('Go on.'))).toEqual(['folded', 'ABC']);
    expect(project.summaries()).toBe(0);
    const id = session.id();
    await until(() => project.transcript(id).includes('Go on.'));
    await session.close();

    expect(await promptsFound(id)).toBe('BC');
    expect(await promptsFound(id, '--all')).toBe('ABCX');
    const { fork } = await json('unfold', (await json('unfold', id)).fork.id);
    expect(await resumed(mode, fork.id)).toEqual(['whole', 'ABC']);
    expect(await resumed(mode, id)).toEqual(['folded', 'ABC']);
  },
  SLOW_MS,
);

async function switchBy(session, command) {
  const source = session.id();
  await session.enter(command);
  await until(() => ![source, undefined].includes(session.id()), session.screen);
  await session.idle();
}

test(
  '/winnow-fold just after a rewind leaves the rewound turn out',
  async () => {
    const session = await begin('terminal');
    await askAndRewind(session);
    await switchBy(session, '/winnow-fold');
    expect(await promptsFound(session.id())).toBe('A');
    expect(stateOf(await session.ask('WORD-C'))).toEqual(['folded', 'ABC']);
    await switchBy(session, '/winnow-unfold');
    expect(stateOf(await session.ask('Go on.'))).toEqual(['whole', 'ABC']);
  },
  SLOW_MS,
);

describe.each([
  ['in place', (session) => session.command('/compact')],
  ['to a fork', (session) => switchBy(session, '/winnow-fold')],
])('after a fold %s', (_, fold) => {
  test.each([
    ['a later turn', 'WORD-D', 'ABC'],
    ['a turn of the tail', 'WORD-C', 'AB'],
  ])(
    '/winnow-unfold just after a rewind of %s leaves that out',
    async (_, prompt, left) => {
      const session = await begin('terminal');
      await session.ask('WORD-C');
      await fold(session);
      await session.ask('WORD-D');
      await rewind(session, prompt);
      await switchBy(session, '/winnow-unfold');
      const request = await session.ask('Go on.');
      expect(stateOf(request)).toEqual(['whole', left]);
      expect(textSent(request)).toContain('That was answer 2.');
    },
    SLOW_MS,
  );
});

test('a transcript whose links pass over a prompt is left to the summary', async () => {
  const session = await begin('pipe');
  await session.ask('WORD-C', ...project.reading(8));
  const id = session.id();
  await until(() => project.transcript(id).includes('That was answer 3.'));
  const [skipped, next] = ['WORD-B', 'WORD-C'].map((text) =>
    project.records(id).find(({ message }) => message?.content === text),
  );
  const linkOf = ({ parentUuid }) => `"parentUuid":"${parentUuid}"`;
  fs.writeFileSync(project.transcriptPath(id), project.transcript(id).replace(linkOf(next), linkOf(skipped)));
  await session.command('/compact');
  await session.shows(/No fold.*pass over a prompt/);
  expect(project.summaries()).toBe(1);
});
