// The user's own PreCompact hooks, which a fold owes the same as the client's summary does.
import fs from 'node:fs';
import { join } from 'node:path';
import { delegate } from './model.js';
import { eachWithProject, foldLines, HOUR_MS, isFolded, MODES, SMALL_WINDOW } from './plugin-support.js';

let project;
eachWithProject((made) => (project = made));

const BLOCKS = { 'by its exit code': 'exit 2', 'in JSON': `echo '{"decision":"block","reason":"Not now"}'` };
const heardPath = () => join(project.root, 'heard');

function setHook(ending, matcher) {
  fs.writeFileSync(heardPath(), '');
  const hooks = [{ type: 'command', command: `{ cat; echo; } >> ${heardPath()}; ${ending}` }];
  project.writeSettings({ hooks: { PreCompact: [{ matcher, hooks }] } });
}

const heard = () => fs.readFileSync(heardPath(), 'utf8').split('\n').filter(Boolean).map(JSON.parse);

/** For each way to a fold: its trigger, and a session that has gone that way, with its last request. */
const WAYS = {
  '/compact': [
    'manual',
    async (mode) => {
      const session = await project.start(mode);
      await session.ask('Read the manual', ...project.reading(8));
      await session.command('/compact');
      return [session, await session.ask('Go on')];
    },
  ],
  'a cold prompt': [
    'auto',
    async (mode) => {
      const first = await project.start(mode);
      await first.ask('Read the manual', ...project.reading(12));
      const resume = first.id();
      await first.close();
      project.wait(resume, 2 * HOUR_MS);
      const session = await project.start(mode, { resume });
      return [session, await session.ask('Go on')];
    },
  ],
  'a full context': [
    'auto',
    async (mode) => {
      const session = await project.start(mode, { env: SMALL_WINDOW });
      await session.ask('Read the manual', ...project.reading(16));
      return [session, project.requests().at(-1)];
    },
  ],
  'a full subagent': [
    'auto',
    async (mode) => {
      const session = await project.start(mode, { env: SMALL_WINDOW });
      project.model.queueSubagent(...project.reading(17), 'Read.');
      await session.ask('Have it read', [delegate('Read every page')]);
      return [session, project.subagentRequests().at(-1)];
    },
  ],
};

describe.each(MODES)('in %s mode', (mode) => {
  describe.each(Object.entries(WAYS))('at %s', (_, [trigger, go]) => {
    test('a hook runs once, and the fold follows', async () => {
      setHook('true', trigger);
      const [, request] = await go(mode);
      expect(heard()).toEqual([expect.objectContaining({ trigger, custom_instructions: null })]);
      expect([isFolded(request), project.summaries()]).toEqual([true, 0]);
    });

    test.each(Object.entries(BLOCKS))('a hook can block the fold %s', async (_, ending) => {
      setHook(ending);
      const [session, request] = await go(mode);
      expect(heard()).not.toEqual([]);
      expect([isFolded(request), project.summaries(), await foldLines(session)]).toEqual([false, 0, []]);
    });
  });

  test('a summary that is asked for after a fold runs the hook once more, and is written', async () => {
    setHook('true');
    const [session] = await WAYS['/compact'][1](mode);
    await session.command('/compact keep the names');
    expect(heard().map((input) => input.custom_instructions)).toEqual([null, 'keep the names']);
    expect(project.summaries()).toBe(1);
  });
});

test("a hook that outlasts the client's patience with a plugin buys no summary", async () => {
  setHook('sleep 12');
  const [, request] = await WAYS['a cold prompt'][1]('print');
  expect([isFolded(request), project.summaries(), heard().length]).toEqual([true, 0, 1]);
});
