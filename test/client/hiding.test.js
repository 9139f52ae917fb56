// The settings that replay prints for unused listings, applied to the real client.
import fs from 'node:fs';
import { join } from 'node:path';
import { startMock } from '../mock-api/index.js';
import { createSandbox } from './harness.js';
import { LISTED_FILES } from './listed.js';
import { call, createModel } from './model.js';

const sandbox = createSandbox(LISTED_FILES);
const script = createModel();
let mock;
let before;
let unused;

/** The first request of a new session under these settings. */
async function firstRequest(settings, prompt) {
  if (settings) fs.writeFileSync(join(sandbox.project, unused.settingsFile), JSON.stringify(settings));
  const sent = mock.api.requests.length;
  const { code } = await sandbox.run({
    url: mock.url,
    prompt,
    allowedTools: ['Skill', 'Agent', 'mcp__used'],
    args: ['--plugin-dir', 'kit'],
    env: { ENABLE_TOOL_SEARCH: 'true' },
  });
  expect(code).toBe(0);
  return JSON.stringify(mock.api.requests.slice(sent).find(({ body }) => body.tools?.length).body);
}

beforeAll(async () => {
  mock = await startMock({ reply: script.reply });
  const task = {
    description: 'Judge',
    prompt: 'Judge it.',
    subagent_type: 'judge',
    run_in_background: false,
  };
  script.queue([call('Skill', { skill: 'brew' })], [call('Agent', task)], [call('mcp__used__find_used', {})]);
  before = await firstRequest();
  [unused] = JSON.parse((await sandbox.winnow(['replay', '--json'])).stdout).unusedListings;
});

afterAll(async () => {
  await mock.close();
  sandbox.remove();
});

const itemNamed = (name) => unused.items.find((item) => item.name === name);

test.each([
  ['bake', ['ABOUT_bake']],
  ['claude-api', ['- claude-api:']],
  ['scout', ['ABOUT_scout']],
  ['kit:smith', ['ABOUT_smith']],
  ['statusline-setup', ['- statusline-setup:']],
  ['atlas', ['find_atlas', 'ADVICE_OF_atlas']],
  ['star.chart', ['find_stars', 'ADVICE_OF_stars']],
  ['plugin:kit:depot', ['find_depot', 'ADVICE_OF_depot']],
  ['mute_one', ['find_mute']],
])('the setting for %s takes it out of the request', async (name, marks) => {
  const after = await firstRequest(itemNamed(name).settings);
  expect(marks.map((mark) => [before.includes(mark), after.includes(mark)])).toEqual(
    marks.map(() => [true, false]),
  );
  expect(after.length).toBeLessThan(before.length);
});

test('all settings together free what was priced, and leave what was used', async () => {
  const after = await firstRequest(unused.settings);
  const hidden = unused.items.filter(({ settings }) => settings);
  const pricedBytes = 2.38 * hidden.reduce((total, { tokens }) => total + tokens, 0);
  expect((Buffer.byteLength(before) - Buffer.byteLength(after)) / pricedBytes).toBeCloseTo(1, 1);
  for (const mark of ['ABOUT_brew', 'ABOUT_judge', 'find_used', 'ADVICE_OF_used', '- Explore:'])
    expect(after).toContain(mark);
});

test("hiding any one of the client's own skills makes the request smaller", async () => {
  const skills = unused.items.filter(({ kind, settings }) => kind === 'skill' && settings);
  expect(skills.length).toBeGreaterThan(5);
  for (const { name, settings } of skills)
    expect([name, (await firstRequest(settings)).length < before.length - 20]).toEqual([name, true]);
}, 60_000);

test('a hidden skill still runs as a slash command', async () => {
  expect(await firstRequest(unused.settings, '/bake')).toContain('BODY_OF_bake');
});

test("a plugin's skill gets no setting, since the client would ignore it", async () => {
  expect(itemNamed('kit:weld').settings).toBeNull();
  expect(await firstRequest({ skillOverrides: { 'kit:weld': 'off' } })).toContain('ABOUT_weld');
});

test('the skills of a full list get no setting, since hiding some frees next to nothing', async () => {
  const names = Array.from({ length: 200 }, (_, index) => `chore${index}`);
  for (const name of names) {
    const folder = join(sandbox.project, '.claude/skills', name);
    fs.mkdirSync(folder);
    fs.writeFileSync(
      join(folder, 'SKILL.md'),
      `---\ndescription: ${'A small job. '.repeat(30)}\n---\nDo it.`,
    );
  }
  const full = await firstRequest({});
  const [{ items }] = JSON.parse((await sandbox.winnow(['replay', '--json'])).stdout).unusedListings;
  expect(items.find(({ name }) => name === 'chore0').settings).toBeNull();
  const skillOverrides = Object.fromEntries(names.slice(0, 50).map((name) => [name, 'off']));
  expect(full.length - (await firstRequest({ skillOverrides })).length).toBeLessThan(1000);
});
