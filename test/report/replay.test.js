import { FIXTURES, scratch } from '../support/cli.js';
import { playOnMock } from '../support/play.js';
import { bash, filler, stepsOf } from '../support/scripts.js';

const id = (n) => `0000000${n}-0000-4000-8000-000000000000`;
const demo = (...args) => scratch().run(['replay', FIXTURES, ...args]).stdout;
const advisedIn = ({ verdict }) => verdict.map((step) => step.id);

/** A home with one session for each script, a month apart. */
async function history(...scripts) {
  const home = scratch();
  for (const [index, script] of scripts.entries()) {
    const start = `2026-0${index + 1}-01T12:00Z`;
    home.write((await playOnMock({ sessionId: id(index), ...script }, { start })).records);
  }
  return home;
}

test('the default report opens with the advice of the JSON, in plain words', () => {
  const [shown, { verdict }] = [demo(), scratch().json(['replay', FIXTURES])];
  expect(shown).toMatch(/simulation[^]*What to do[^]*Where the money went[^]*What each option/);
  expect(shown).not.toMatch(/Reach|touched|T\*|\b[MG]\d\b|mask-10|self-gc|allow-bound/);
  expect([...shown.matchAll(/^\d\. .*\((\S+)\): saves/gm)].map(([, name]) => name)).toEqual(
    advisedIn({ verdict }),
  );
  for (const { commands } of verdict) expect(shown).toContain(`  ${commands[0]}\n`);
  expect(shown).toMatch(/alternatives|overlap/);
});

test.each([80, 60])('--all, --sessions and --explain add the detail, within %i columns', (columns) => {
  const args = ['replay', FIXTURES, '--all', '--sessions', '--explain'];
  const { stdout } = scratch().run(args, { COLUMNS: String(columns) });
  expect(
    stdout.split('\n').filter((line) => line.length > columns && !/^ +\S*(winnow |WINNOW|\{)/.test(line)),
  ).toEqual([]);
  for (const part of [
    'mask-10',
    'Likely',
    'upper',
    'By model',
    'By project',
    'Remedy',
    'T*',
    'bash-inspection',
  ])
    expect(stdout).toContain(part);
});

describe('advice follows what the user now runs', () => {
  const listings = stepsOf(Array.from({ length: 12 }, (_, at) => bash(`ls ${at}`, filler(at, 20_000))));
  const old = { model: 'claude-opus-4-6', ttl: '5m', steps: listings };
  const proxied = (report) =>
    report.verdict.some(({ commands }) => commands.join().includes('winnow filter'));

  test('the proxy is not advised after a move to a model that it leaves alone', async () => {
    const before = await history(old);
    expect(proxied(before.json(['replay']))).toBe(true);
    expect(proxied(before.json(['replay', '--as-model', 'claude-opus-5-6']))).toBe(false);

    const moved = { model: 'claude-opus-5-6', ttl: '5m', steps: stepsOf([]) };
    const after = await history(old, moved);
    for (const period of [[], ['--until', '2026-01-15']]) {
      const report = after.json(['replay', ...period]);
      expect([proxied(report), report.currentModel]).toEqual([false, 'claude-opus-5-6']);
      expect(report.notAdvised).toContainEqual({ id: 'filter', reason: 'no effect' });
    }
    expect(after.run(['replay']).stdout).toMatch(/^filter\* [^]*\* has no effect/m);
    expect(proxied((await history(moved, old)).json(['replay']))).toBe(true);
  });

  test('a cache lifetime is not advised once it is in use', async () => {
    const steps = stepsOf([]).map((step) => ({ ...step, gapSeconds: 600 }));
    const paused = { ttl: '5m', steps };
    expect(advisedIn((await history(paused)).json(['replay']))).toContain('cache-1h');
    const report = (await history(paused, { ttl: '1h', steps })).json(['replay']);
    expect(report.notAdvised).toContainEqual({ id: 'cache-1h', reason: 'no effect' });
    expect(advisedIn(report)).not.toContain('cache-1h');
  });
});

test('prune --explain groups results by name, with pointers and whole commands', async () => {
  const command = `grep -rn "a long pattern that takes room" ${'some/folder '.repeat(6)}| sort -u`;
  const { records } = await playOnMock({ steps: stepsOf([bash(command, filler('a', 9000))]) });
  const home = scratch();
  const args = ['prune', home.write(records), '--explain', '--dry-run'];
  const { stdout } = home.run(args);
  const { stripped, explained } = home.json(args);
  expect(explained[0]).toMatchObject({
    reason: 'bash-inspection',
    pointer: stripped[0].pointer,
    subject: command,
  });
  expect(stdout).toMatch(new RegExp(`To cut: bash-inspection[^]*${stripped[0].pointer}`));
  expect(stdout.replace(/\s+/g, ' ')).toContain(command);
  expect(stdout).not.toMatch(/\b[ABCGM]\d\b/);
  expect(stdout.split('\n').filter((line) => line.length > 80)).toEqual([]);
  expect(home.json([...args, '--no-rule', 'bash-inspection']).stripped).toEqual([]);
});
