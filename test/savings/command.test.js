// Which requests `savings` counts, and how it reports them.
import fs from 'node:fs';
import { join } from 'node:path';
import { FIXTURES, scratch } from '../support/cli.js';
import { playOnMock } from '../support/play.js';
import { editedInPlace } from '../transcript/in-place.js';
import { chores, listings, playAided, routeIn, task } from './support.js';

const START = [...task(listings('a', 10)), ...task(chores(8))];
const NEXT_DAY = { gapSeconds: 86_400 };
const sum = (rows, key) => rows.reduce((total, row) => total + row[key], 0);
const said = ({ stdout }) => stdout.replace(/\s+/g, ' ');

describe('a session pruned on its first day and folded on its second', () => {
  let home, path, whole;
  beforeAll(async () => {
    const steps = [
      ...START,
      ...task([...listings('b', 8), ...chores(20)], { before: 'prune --force' }),
      ...task(chores(10), { before: 'fold --force', ...NEXT_DAY }),
    ];
    ({ home, path } = await playAided({ steps }));
    whole = home.json(['savings']);
  });

  test('adds up by route, by session and by day, with no ledger', () => {
    expect(fs.existsSync(join(home.root, '.winnow/filter.jsonl'))).toBe(false);
    expect(whole.savedUsd).toBeGreaterThan(0.5);
    for (const rows of [whole.byRoute, whole.bySession, whole.byDay])
      expect(sum(rows, 'savedUsd')).toBeCloseTo(whole.savedUsd, 9);
    expect(sum(whole.byDay, 'billUsd')).toBeCloseTo(whole.billUsd, 9);
    expect(whole.savedShare).toBeCloseTo(whole.savedUsd / (whole.billUsd + whole.savedUsd), 9);
    expect(whole.byDay).toMatchObject([
      { day: '2026-12-01', counts: { prune: 1, fold: 0 } },
      { day: '2026-12-02', counts: { prune: 0, fold: 1 } },
    ]);
    expect(whole).toMatchObject({ results: 0, netUsd: 0, unjoined: 0 });
  });

  test.each([
    ['--until', '2026-12-01', 0],
    ['--since', '2026-12-02', 1],
  ])("gives one day's figures for %s, and replay's bill", (option, date, day) => {
    const { savedUsd, billUsd } = home.json(['savings', option, date]);
    expect(savedUsd).toBeCloseTo(whole.byDay[day].savedUsd, 9);
    expect(billUsd).toBeCloseTo(home.json(['replay', option, date]).billUsd, 9);
  });

  test('gives the same from the last fork alone, as once the client has deleted the others', () => {
    const alone = home.json(['savings', path]);
    expect(alone.savedUsd).toBeCloseTo(whole.savedUsd, 9);
    expect(alone.requests).toBe(whole.requests);
  });

  test('takes a project, and says when nothing matched', () => {
    expect(home.json(['savings', '--project', 'shop']).savedUsd).toBe(whole.savedUsd);
    for (const scope of [
      ['--project', 'garden'],
      ['--since', '2027-01-01'],
    ]) {
      const run = home.run(['savings', ...scope]);
      expect([run.status, said(run)]).toEqual([0, expect.stringContaining('Nothing matched')]);
    }
    expect(home.run(['savings', '--since', '2026-12-02', '--until', '2026-11-01']).status).toBe(2);
  });

  test('shows the same figures on the page as in the terminal', () => {
    const { stdout } = home.run(['savings', '--html', 'saved.html']);
    const page = fs.readFileSync(join(home.root, 'saved.html'), 'utf8');
    const figures = stdout.match(/\$[\d.]*\d|[\d.]+%/g);
    expect(figures).toContain(`$${whole.savedUsd.toFixed(2)}`);
    for (const figure of figures) expect(page).toContain(figure);
  });
});

test('a fork that was never resumed saves nothing', async () => {
  const home = scratch();
  const { records, api } = await playOnMock({ steps: START });
  const path = home.write(records);
  for (const command of ['prune', 'fold']) expect(home.json([command, path, '--force']).fork).toBeTruthy();
  expect(home.json(['savings'])).toMatchObject({
    savedUsd: 0,
    bySession: [],
    billUsd: expect.closeTo(api.billUsd(), 9),
  });
  expect(said(home.run(['savings']))).toContain('nothing was saved');
});

test("a loss is called a loss, and a session's title stays text", async () => {
  const { home, records } = await playAided({ steps: [...START, { prompt: 'Thanks.', before: 'plugin' }] });
  home.write([...records, { type: 'custom-title', customTitle: '<b>Shop\u001b[31m' }]);
  const run = home.run(['savings', '--html', 'lost.html']);
  expect(said(run)).toMatch(/it lost \$0\.\d\d, or [\d.]+% of what was paid.*Plugin 1 fold -\$/);
  expect(run.stdout).not.toContain('\u001b');
  expect(fs.readFileSync(join(home.root, 'lost.html'), 'utf8').match(/(<b>)?Shop/g)).toEqual(['Shop']);
});

test("neither the client's summaries nor another plugin's compactions are winnow's", async () => {
  const home = scratch();
  const { records } = await playOnMock({ steps: [...START, ...task(chores(9), { compact: 'So far.' })] });
  home.write(records);
  home.write(editedInPlace().records, 'other.jsonl');
  expect(home.json(['savings'])).toMatchObject({ sessions: 2, savedUsd: 0, bySession: [] });
});

test("a subagent's fold in mid-turn answered a compaction, and counts for its session", async () => {
  const { records } = await playAided({ steps: [...START, ...task(chores(20), { before: 'plugin' })] });
  // With the prompt after the fold made into a tool's result, nothing but the client can have asked for it.
  const at = records.findLastIndex(({ message }) => message?.content === 'Please do the next part.');
  const call = { type: 'tool_use', id: 'toolu_last', name: 'Bash', input: { command: './last' } };
  records[at - 1].message.content = records.find(
    ({ uuid }) => uuid === records[at - 1].copyOf,
  ).message.content = [call];
  records[at].message.content = [{ type: 'tool_result', tool_use_id: call.id, content: 'ok' }];
  const [home, { sessionId }] = [scratch(), records[0]];
  home.write(
    records.map((record) => ({ ...record, isSidechain: true, agentId: 'a1' })),
    `${sessionId}/subagents/agent-a1.jsonl`,
  );
  const report = home.json(['savings']);
  expect(report.bySession).toMatchObject([{ id: sessionId, counts: { plugin: 1 } }]);
  expect(routeIn(report, 'plugin').summariesUsd).toBeGreaterThan(0.125);
});

test('a file that is wholly damaged is named, and the rest are counted', () => {
  const home = scratch();
  fs.cpSync(FIXTURES, join(home.config, 'projects'), { recursive: true });
  const path = home.write('{"type":"user","mess\n\u0001\u0002\n', 'broken.jsonl');
  const run = home.run(['savings']);
  expect([run.status, run.stderr, said(run)]).toEqual([
    0,
    expect.stringContaining(path),
    expect.stringContaining('1 file that could not be read'),
  ]);
  const { billUsd, requests } = home.json(['replay']);
  expect(home.json(['savings'])).toMatchObject({
    requests,
    billUsd: expect.closeTo(billUsd, 9),
    unreadable: [expect.any(String)],
  });
  expect(home.run(['savings', path]).status).toBe(1);
});
