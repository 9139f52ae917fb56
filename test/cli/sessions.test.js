import fs from 'node:fs';
import { scratch } from '../support/cli.js';
import { playOnMock } from '../support/play.js';
import { bash, filler, read, stepsOf } from '../support/scripts.js';

test('lists the newest first, with what a prune would free', async () => {
  const home = scratch();
  const steps = stepsOf([bash('ls', filler('a', 20_000)), read('/a.ts')]);
  for (const [index, [title, minutesAgo]] of [
    ['Yesterday', 1440],
    ['Just now', 10],
  ].entries()) {
    const start = new Date(Date.now() - minutesAgo * 60_000);
    const { records } = await playOnMock(
      { sessionId: `0000000${index}-0000-4000-8000-000000000000`, title, steps },
      { start },
    );
    fs.utimesSync(home.write(records), start, start);
  }
  home.write('{"type":"summary"}\n', 'no-messages.jsonl');

  const { sessions } = home.json(['sessions']);
  expect(sessions.map(({ title, cold }) => [title, cold])).toEqual([
    ['Just now', false],
    ['Yesterday', true],
  ]);
  const freed = (...args) => home.json(['prune', sessions[1].id, '--dry-run', ...args]).trade.D;
  expect(sessions[1]).toMatchObject({ freesTokens: freed(), autoFreesTokens: freed('--policy', 'auto') });
  expect(sessions[1].autoFreesTokens).toBeGreaterThan(sessions[1].freesTokens);
  expect(home.json(['sessions', '--limit', '1', '--project', '.']).sessions).toMatchObject([
    { title: 'Just now' },
  ]);
});

test('says in one line that there are none', () => {
  expect(scratch().run(['sessions'])).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/^winnow: no sessions in .*\n$/),
  });
});
