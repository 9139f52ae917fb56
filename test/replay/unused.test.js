// What is listed in a project's requests and never used. test/client/hiding.test.js proves the settings.
import { attached, billedSession, calling, said, words } from '../support/billed.js';
import { scratch } from '../support/cli.js';

const ENTRY_TOKENS = 500;
const line = (name) => `- ${name}: ${words(ENTRY_TOKENS)}`;
const skills = (...names) => attached('skill_listing', { content: names.map(line).join('\n') });
const agents = (...names) =>
  attached('agent_listing_delta', { addedTypes: names, addedLines: names.map(line) });
const tools = (...names) => attached('deferred_tools_delta', { addedNames: names, addedLines: names });
const advice = (name) =>
  attached('mcp_instructions_delta', { addedNames: [name], addedBlocks: [line(name)] });
const listing = (entries, ...input) => ({ input: [...input, said('Go.')], grows: entries * ENTRY_TOKENS });
const using = (name, input) => ({ message: { content: [calling('c', name, input)] } });

/** Each session is a list of steps, and starts a day after the one before. */
function unusedIn(sessions, flags = []) {
  const home = scratch();
  for (const [day, steps] of sessions.entries())
    home.write(billedSession(steps, { tag: `s${day}`, start: Date.UTC(2026, 11, 1 + day) }), `s${day}.jsonl`);
  return home.json(['replay', ...flags]).unusedListings[0];
}
const names = ({ items }) => items.map(({ name }) => name).sort();

test('an entry costs its write, its reads and its part of each miss', () => {
  const { items, hiddenUsd, settings } = unusedIn([
    [listing(2, skills('bake', 'kit:weld')), {}, {}, { read: 0 }],
  ]);
  const usd = ENTRY_TOKENS * (2 * 6.25e-6 + 2 * 0.5e-6);
  expect(items.map((item) => item.usd / usd)).toEqual([expect.closeTo(1, 1), expect.closeTo(1, 1)]);
  expect(hiddenUsd / usd).toBeCloseTo(1, 1);
  expect(settings).toEqual({ skillOverrides: { bake: 'user-invocable-only' } });
});

test('a use in any session of the project counts, before the dates too', () => {
  const earlier = [
    using('Skill', { skill: 'weld' }),
    using('Task', { subagent_type: 'judge' }),
    using('mcp__star_chart__find'),
    using('ReadMcpResourceTool', { server: 'shelf' }),
    { input: [said('<command-message>brew</command-message>\n<command-name>/brew</command-name>')] },
  ];
  const offered = [
    skills('bake', 'brew', 'kit:weld', 'winnow:fold', 'workflow-authoring'),
    agents('judge', 'scout', 'Explore'),
    tools(
      'WebFetch',
      'mcp__star_chart__find',
      'mcp__shelf__find',
      'mcp__atlas__find',
      'mcp__plugin_winnow_winnow__recover',
    ),
    advice('star.chart'),
  ];
  const unused = unusedIn([earlier, [listing(9, ...offered)]], ['--since', '2026-12-02']);
  expect([names(unused), unused.sessions]).toEqual([['atlas', 'bake', 'scout'], 2]);
});

test('what the newest session no longer lists is left out', () => {
  expect(names(unusedIn([[listing(2, skills('bake', 'gone'))], [listing(1, skills('bake'))]]))).toEqual([
    'bake',
  ]);
});

test("a list inside a skill's description is no skill", () => {
  const content = `${line('bake')}\n- first: knead\n${line('brew')}`;
  const unused = unusedIn([[listing(2, attached('skill_listing', { content, names: ['bake', 'brew'] }))]]);
  expect(names(unused)).toEqual(['bake', 'brew']);
});

test('a name that is not plain never enters a setting', () => {
  const hostile = ['*', 'a), Bash(rm', '"}}', 'two\nlines'];
  const offered = [
    agents(...hostile, 'scout'),
    tools('mcp__*__find'),
    advice('claude.ai Mail'),
    skills('__proto__'),
  ];
  const { settings, items } = unusedIn([[listing(7, ...offered)]]);
  expect(items).toHaveLength(8);
  expect(JSON.stringify(settings)).toBe(
    '{"skillOverrides":{"__proto__":"user-invocable-only"},"permissions":{"deny":["Agent(scout)"]}}',
  );
});
