// Deferred tools that the model has loaded, across a fold in place.
import { call, delegate } from './model.js';
import { count, eachWithProject, isFolded, MODES, SMALL_WINDOW, textSent } from './plugin-support.js';

const advice = { hookEventName: 'PostToolUse', additionalContext: 'Fetch with care. '.repeat(400) };

let project;
eachWithProject((made) => (project = made), {
  'advice.json': JSON.stringify({ hookSpecificOutput: advice }),
});

const env = { ENABLE_TOOL_SEARCH: 'true' };
const TOLD = /Load one again with ToolSearch before you call it: ([\w, ]+)/;

// The mock binds thinking to deferred tools too, so each script loads them before it first thinks.
const load = (name) => call('ToolSearch', { query: `select:${name}` });
const isLoaded = ({ body }, tool) => body.tools.some(({ name }) => name === tool);
const toldToLoad = (request) => TOLD.exec(textSent(request))?.[1];

describe.each(MODES)('in %s mode', (mode) => {
  test('they stay loaded through two folds and a resume, at one call each', async () => {
    const session = await project.start(mode, { env });
    const loading = [[load('WebFetch')], [load('WebFetch'), load('CronList')]];
    await session.ask('Read the manual', ...loading, ...project.reading(12));
    const requests = [];
    for (const line of ['Go on', 'And on']) {
      await session.command('/compact');
      requests.push(await session.ask(line, ...project.reading(12)));
    }
    const resume = session.id();
    await session.close();
    requests.push(await (await project.start(mode, { env, resume, plugin: false })).ask('Once more'));
    for (const request of requests) {
      expect([isLoaded(request, 'WebFetch'), isLoaded(request, 'CronList')]).toEqual([true, true]);
      expect(count(textSent(request), '"name":"ToolSearch"')).toBe(2);
      expect(toldToLoad(request)).toBeUndefined();
    }
    expect([project.boundaries(resume), project.summaries()]).toEqual([2, 0]);
  });

  test('they stay loaded in mid-turn, and in a subagent', async () => {
    const session = await project.start(mode, { env: { ...env, ...SMALL_WINDOW } });
    project.model.queueSubagent([load('WebFetch')], ...project.reading(18), 'Read.');
    await session.ask('Read the manual', [load('CronList')], ...project.reading(16), [delegate('Read on')]);
    expect(isLoaded(project.requests().find(isFolded), 'CronList')).toBe(true);
    expect(isLoaded(project.subagentRequests().find(isFolded), 'WebFetch')).toBe(true);
  });

  test('the model is told to load one again whose result is too large to keep', async () => {
    const hooks = [{ type: 'command', command: 'if grep -q WebFetch; then cat advice.json; fi' }];
    project.writeSettings({ hooks: { PostToolUse: [{ matcher: 'ToolSearch', hooks }] } });
    const session = await project.start(mode, { env });
    await session.ask('Read the manual', [load('CronList')], [load('WebFetch')], ...project.reading(12));
    await session.command('/compact');
    const request = await session.ask('Go on');
    expect([isLoaded(request, 'CronList'), isLoaded(request, 'WebFetch')]).toEqual([true, false]);
    expect(toldToLoad(request)).toBe('WebFetch');
  });

  test("the model is told to load one again that only the client's summary kept", async () => {
    const session = await project.start(mode, { env, args: ['--model', 'claude-opus-4-6'] });
    await session.ask('Read the manual', [load('WebFetch')], ...project.reading(2));
    await session.command('/compact keep the page numbers');
    expect(isLoaded(await session.ask('Read on', ...project.reading(12)), 'WebFetch')).toBe(true);
    await session.command('/compact');
    const request = await session.ask('Go on');
    expect([isFolded(request), isLoaded(request, 'WebFetch')]).toEqual([true, false]);
    expect(toldToLoad(request)).toBe('WebFetch');
  });
});
