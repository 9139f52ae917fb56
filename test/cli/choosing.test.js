// Which session a command takes, and which files it passes over.
import fs from 'node:fs';
import { dirname, join } from 'node:path';
import { slugOf } from '../../lib/base/paths.ts';
import { ID, recorded } from '../fork/sessions.js';
import { scratch } from '../support/cli.js';
import { toJsonl } from '../support/play.js';
import { assistant, summary, user } from '../support/records.js';

const idOf = (digit) => `${String(digit).repeat(8)}-0000-4000-8000-000000000000`;
const on = (day) => ({ timestamp: `2026-06-${day}T09:00:00.000Z` });
const chat = (day, cwd) => [
  user('u', null, 'Hello', { ...on(day), cwd }),
  assistant('a', 'u', { fields: on(day) }),
];
const listed = (home, ...args) => home.json(['sessions', ...args]).sessions.map(({ id }) => id);

function save(folder, id, records) {
  const path = join(folder, `${id}.jsonl`);
  fs.mkdirSync(dirname(path), { recursive: true });
  fs.writeFileSync(path, toJsonl(records));
  return path;
}

describe('the latest session', () => {
  test('is the unused fork of the latest work, but not of older work', async () => {
    const home = scratch();
    fs.utimesSync(home.write(await recorded()), 1e9, 1e9);
    const { fork } = home.json(['prune', ID]);
    expect(home.json(['inspect', 'latest']).id).toBe(fork.id);
    fs.utimesSync(save(home.project, idOf(2), chat(10)), 1e9, 1e9);
    expect(home.json(['inspect', 'latest']).id).toBe(idOf(2));
    expect(listed(home)).toEqual([idOf(2), fork.id, ID]);
    expect(listed(home, '--limit', '1')).toEqual([idOf(2)]);
  });

  test.each([
    ['a title', { type: 'custom-title', customTitle: 'x'.repeat(100_000), ...on(20) }],
    ['a command of the client', user('x', 'a', '<command-name>/exit</command-name>', on(20))],
    ['a made-up reply', assistant('x', 'a', { model: '<synthetic>', fields: on(20) })],
    ['a summary', { ...summary('x', 'a'), ...on(20) }],
    ["a subagent's message", user('x', null, 'Look', { ...on(20), isSidechain: true })],
  ])('does not go by %s', (_, record) => {
    const home = scratch();
    save(home.project, idOf(2), chat(10));
    save(home.project, idOf(1), [...chat('01'), record]);
    expect(listed(home)).toEqual([idOf(2), idOf(1)]);
  });

  test('is found behind a long last message and a torn line', () => {
    const home = scratch();
    const path = save(home.project, idOf(1), [...chat('01'), user('x', 'a', 'é'.repeat(300_000), on(20))]);
    fs.appendFileSync(path, '{"type":"user","mess');
    save(home.project, idOf(2), chat(10));
    expect(home.json(['inspect', 'latest']).id).toBe(idOf(1));
  });

  test('is named on stderr by every command, and so is the one that a prefix chose', async () => {
    const home = scratch();
    home.write(await recorded());
    const [{ toolUseId }] = home.json(['prune', ID, '--dry-run']).stripped;
    for (const name of ['latest', '0000']) {
      for (const args of [
        ['inspect', name, '--json'],
        ['prune', name, '--dry-run'],
        ['recover', name, toolUseId],
      ])
        expect(home.run(args)).toMatchObject({ status: 0, stderr: `winnow: "${name}" is session ${ID}\n` });
    }
    expect(home.run(['inspect', ID]).stderr).toBe('');
  });
});

describe("a project's folder", () => {
  test.each([
    ['is cut short', (cwd) => slugOf(cwd), {}],
    ['has another hash', (cwd) => `${slugOf(cwd).slice(0, 200)}-abc123`, {}],
    ['was chosen', () => 'mine', { CLAUDE_CODE_PROJECT_DIR_NAME: 'mine' }],
    ['was chosen in another shell', () => 'mine', {}],
  ])('is found when its name %s', (_, nameOf, env) => {
    const home = scratch();
    const [cwd, neighbour] = ['shop', 'blog'].map((name) => join(home.root, 'a'.repeat(200), name));
    fs.mkdirSync(cwd, { recursive: true });
    save(join(home.config, 'projects', nameOf(cwd)), idOf(1), chat(10, cwd));
    save(join(home.config, 'projects', slugOf(neighbour)), idOf(2), chat(20, neighbour));
    const json = (...args) => JSON.parse(home.run([...args, '--json'], env, { cwd }).stdout);
    expect(json('inspect', 'latest').id).toBe(idOf(1));
    for (const project of ['.', 'shop'])
      expect(json('sessions', '--project', project).sessions).toMatchObject([{ id: idOf(1) }]);
  });

  test('is the chosen one, wherever its sessions began', () => {
    const home = scratch();
    save(home.project, idOf(2), chat(20));
    save(join(home.config, 'projects/mine'), idOf(1), chat(10, '/elsewhere'));
    const latest = (name) => home.run(['inspect', 'latest'], { CLAUDE_CODE_PROJECT_DIR_NAME: name }).stderr;
    expect(latest('mine')).toContain(idOf(1));
    expect(latest('not plain')).toContain(idOf(2));
  });
});

test("the client's journals, title-only files and empty files get no warning, but a damaged file does", () => {
  const home = scratch();
  save(home.project, idOf(1), chat(10));
  save(home.project, idOf(2), [{ type: 'ai-title', aiTitle: 'Only this' }]);
  save(join(home.project, idOf(1), 'subagents/workflows/wf'), 'journal', [{ type: 'started', key: 'k' }]);
  home.write('', `${idOf(3)}.jsonl`);
  for (const args of [['replay'], ['sessions'], ['sessions', home.project], ['inspect', idOf(1)]])
    expect(home.run(args)).toMatchObject({ status: 0, stderr: '' });
  expect(home.json(['replay']).unreadable).toEqual([]);
  expect(home.run(['replay', join(home.project, `${idOf(2)}.jsonl`)]).status).toBe(1);
  home.write('not JSON\n', 'damaged.jsonl');
  expect(home.json(['replay']).unreadable).toEqual([expect.stringContaining('damaged.jsonl')]);
});

describe('projects', () => {
  function twoNamesakes() {
    const home = scratch();
    const cwds = [join(home.root, 'acme/api'), '/home/me/hobby/api'];
    for (const [place, cwd] of cwds.entries()) {
      const records = [chat(10, cwd)[0], assistant(`a${place}`, 'u', { fields: on(10) })];
      save(join(home.config, 'projects', slugOf(cwd)), idOf(place), records);
    }
    return { home, cwds };
  }

  test('two of one name are told apart by their paths', () => {
    const { home, cwds } = twoNamesakes();
    const names = home.json(['replay']).spendByProject.map(({ project }) => project);
    expect(names.sort()).toEqual(cwds.sort());
  });

  test.each(['acme/api/', './acme/api', './acme/../acme/api/'])('--project %s finds one', (project) => {
    const { home } = twoNamesakes();
    expect(home.json(['replay', '--project', project]).bySession).toMatchObject([
      { id: idOf(0), project: 'api' },
    ]);
  });

  test('the model that the user runs now is the latest in any, whatever --project says', () => {
    const { home } = twoNamesakes();
    const later = [chat(20, '/new')[0], assistant('b', 'u', { model: 'claude-sonnet-5-6', fields: on(20) })];
    save(join(home.config, 'projects/-new'), idOf(3), later);
    expect(home.json(['replay', '--project', 'hobby']).currentModel).toBe('claude-sonnet-5-6');
  });
});

test('a session named by itself brings the subagents that lie beside it, and only its own', () => {
  const home = scratch();
  const path = save(home.project, idOf(1), chat(10));
  for (const digit of [1, 2]) {
    const fields = { ...on(10), isSidechain: true, agentId: `x${digit}`, sessionId: idOf(digit) };
    save(home.project, `agent-x${digit}`, [
      user('s', null, 'Look', fields),
      assistant(`t${digit}`, 's', { fields }),
    ]);
  }
  expect(home.json(['replay', path]).requests).toBe(2);
  expect(home.json(['inspect', path]).subagentRequests).toBe(1);
});
