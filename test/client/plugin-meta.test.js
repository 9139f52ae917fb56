// Folds among meta records: what the client adds in the user's role, such as a skill's text. A plugin is shown no row
// for them.
import { join } from 'node:path';
import { call, delegate, read, say, think } from './model.js';
import { FURNISHINGS, images, ONCE_EACH, PIXEL, supplied } from './plugin-furnishings.js';
import {
  count,
  eachWithProject,
  foldLines,
  HOUR_MS,
  isFolded,
  LIVE_MODES,
  MODES,
  SMALL_WINDOW,
  textSent,
  tokensSent,
} from './plugin-support.js';
import { until } from './terminal.js';

let project;
eachWithProject((made) => (project = made), FURNISHINGS);

const SKILL_TEXT = 'Sweep twice.';
const COMMAND_TEXT = 'Check every comma in the preface';
const CONTEXT_TEXT = '## Context Usage';
const loadSkill = call('Skill', { skill: 'tidy' });
const tooLongForTail = say(`${'Report. '.repeat(12_000)}Done.`);
const filling = (...content) => ({ content, usage: { cache_read_input_tokens: 120_000 } });

function expectFoldedWith(request, text) {
  expect([isFolded(request), project.summaries()]).toEqual([true, 0]);
  expect(count(textSent(request), text)).toBe(1);
}

/** For each reason to fold at a prompt, a session whose next prompt has that reason. */
const DUE = {
  cold: (mode) => resumed(mode, 12, { idleMs: 2 * HOUR_MS }),
  full(mode) {
    project.chooseFold('off');
    return resumed(mode, 16, { env: SMALL_WINDOW });
  },
};

async function resumed(mode, pages, { idleMs = 0, env }) {
  const session = await project.start(mode);
  await session.ask('Read the manual', ...project.reading(pages));
  const resume = session.id();
  await session.close();
  project.wait(resume, idleMs);
  return project.start(mode, { resume, env });
}

async function askWithImage(mode, session) {
  if (mode === 'pipe') {
    const source = { type: 'base64', media_type: 'image/png', data: PIXEL };
    return session.ask([say('What is this?'), { type: 'image', source }]);
  }
  const first = project.requests().length;
  await session.press(`\x1b[200~${join(project.project, 'shot.png')}\x1b[201~`);
  await session.shows('[Image #1]');
  await session.press('What is this?');
  await session.shows('What is this?');
  await session.press('Enter');
  return until(() => project.requests()[first], session.screen);
}

describe.each(Object.keys(DUE))('a session that is %s', (why) => {
  test.each(
    MODES.flatMap((mode) => [
      [mode, '/proofread the preface', COMMAND_TEXT],
      [mode, '/tidy up', SKILL_TEXT],
    ]),
  )('in %s mode, folds at the prompt %s', async (mode, line, text) => {
    const request = await (await DUE[why](mode)).ask(line);
    expectFoldedWith(request, text);
    expect(supplied(request)).toEqual(ONCE_EACH);
  });

  test.each(LIVE_MODES)('in %s mode, folds at a prompt with an image', async (mode) => {
    const request = await askWithImage(mode, await DUE[why](mode));
    expectFoldedWith(request, 'What is this?');
    expect(images(request)).toBe(1);
  });
});

describe.each(MODES)('in %s mode', (mode) => {
  test.each([
    ['alone', () => [loadSkill]],
    ['after another call', (other) => [other, loadSkill]],
    ['before another call', (other) => [loadSkill, other]],
  ])('a context that fills as a skill is loaded %s is folded', async (_, calls) => {
    const session = await project.start(mode, { env: SMALL_WINDOW });
    const other = read(join(project.project, 'docs/intro.txt'));
    await session.ask('Read the manual', ...project.reading(12), filling(think('Tidy.'), ...calls(other)));
    expectFoldedWith(project.requests().at(-1), SKILL_TEXT);
  });

  test('so is that of a subagent', async () => {
    const session = await project.start(mode, { env: SMALL_WINDOW });
    project.model.queueSubagent(...project.reading(12), filling(think('Tidy.'), loadSkill), 'Tidied.');
    await session.ask('Have it read', [delegate('Read every page')]);
    expectFoldedWith(project.subagentRequests().at(-1), SKILL_TEXT);
  });

  test("a context that is full when a hook refuses to stop is folded, with the hook's reason", async () => {
    const command = `[ -e refused ] || { touch refused; printf 'The %s is missing' index >&2; exit 2; }`;
    project.writeSettings({ hooks: { Stop: [{ hooks: [{ type: 'command', command }] }] } });
    const session = await project.start(mode, { env: SMALL_WINDOW });
    await session.ask('Read the manual', ...project.reading(12), filling(tooLongForTail));
    expectFoldedWith(project.requests().at(-1), 'The index is missing');
  });

  test('listings that came with a slash command are in every request once, through two folds', async () => {
    const session = await project.start(mode, { env: SMALL_WINDOW });
    await session.ask('/proofread the preface', ...project.reading(28));
    const requests = project.requests();
    expect(requests.map(supplied)).toEqual(requests.map(() => ONCE_EACH));
    expect(textSent(requests.at(-1))).toContain(COMMAND_TEXT);
    expect([project.boundaries(session.id()), project.summaries()]).toEqual([2, 0]);
  });

  test('/compact folds just after /context', async () => {
    const session = await project.start(mode);
    await session.ask('Read the manual', ...project.reading(12));
    await session.command('/context');
    await session.command('/compact');
    expectFoldedWith(await session.ask('Go on'), CONTEXT_TEXT);
  });

  test('a tail can start with the output of /context', async () => {
    project.chooseFold('off');
    const session = await project.start(mode);
    project.model.queue(...project.reading(12), [tooLongForTail]);
    await session.prompt('Read the manual', 'Done.');
    await session.command('/context');
    await session.ask('Thanks');
    await session.command('/compact');
    const request = await session.ask('Go on');
    expectFoldedWith(request, CONTEXT_TEXT);
    // The output hangs on the long reply, which so stays too, and has to be counted.
    await session.shows(/Folded/);
    const [, after] = /to (\d+)k/.exec((await foldLines(session))[0]);
    expect(Math.abs(after * 1000 - tokensSent(request))).toBeLessThan(3000);
  });

  test('a skill that was loaded before a parallel call is in the log', async () => {
    const session = await project.start(mode);
    await session.ask(
      'Read the manual',
      [loadSkill, read(join(project.project, 'docs/intro.txt'))],
      ...project.reading(12),
    );
    await session.command('/compact');
    expectFoldedWith(await session.ask('Go on'), SKILL_TEXT);
  });
});
