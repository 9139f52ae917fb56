// `winnow forks`, and what `--clean` must leave.
import fs from 'node:fs';
import { join } from 'node:path';
import { scratch } from '../support/cli.js';
import { toJsonl } from '../support/play.js';
import { SESSION, user } from '../support/records.js';
import { ID, recorded } from './sessions.js';

const records = await recorded();

function setUp() {
  const box = scratch();
  const source = box.write(records);
  const prune = (session, ...args) => box.json(['prune', session, '--keep-last', '0', ...args]).fork;
  return { box, source, prune, clean: (...args) => box.json(['forks', '--clean', ...args]).forks };
}

const resume = ({ path, id }) =>
  fs.appendFileSync(path, toJsonl([user('next', null, 'Go on.', { sessionId: id })]));

test('an unused fork is listed, and deleted with its sidecars and nothing else', () => {
  const { box, source, prune, clean } = setUp();
  const tasks = (id) => join(box.config, 'tasks', id, '1.json');
  fs.mkdirSync(join(tasks(ID), '..'), { recursive: true });
  fs.writeFileSync(tasks(ID), '{}');
  const fork = prune(ID);
  box.write('saved', `${ID}/tool-results/a.txt`);
  const ours = [fork.path, tasks(fork.id), box.write('saved', `${fork.id}/tool-results/a.txt`)];
  expect(box.json(['forks']).forks).toMatchObject([
    { id: fork.id, kind: 'prune', source: { id: ID, exists: true }, resumed: false, deleted: false },
  ]);
  expect(box.run(['forks']).stdout).toMatch(new RegExp(`${fork.id.slice(0, 8)} +prune .* unused`));
  expect(clean('--dry-run')).toMatchObject([{ deleted: true }]);
  expect(clean('--project', 'elsewhere')).toEqual([]);
  expect(ours.filter((path) => fs.existsSync(path))).toEqual(ours);

  expect(clean()).toMatchObject([{ deleted: true }]);
  expect([...ours, source, tasks(ID)].filter((path) => fs.existsSync(path))).toEqual([source, tasks(ID)]);
  expect(box.run(['forks'])).toMatchObject({ status: 0, stdout: 'There are no forks.\n' });
});

test.each([
  ['was resumed', ({ fork }) => resume(fork)],
  [
    'was renamed',
    ({ fork }) => fs.appendFileSync(fork.path, '{"type":"custom-title","customTitle":"Mine"}\n'),
  ],
  ['ends in a torn line', ({ fork }) => fs.appendFileSync(fork.path, '{"type":"us')],
  ['has outlived its source', ({ source }) => fs.rmSync(source)],
  [
    'has the only copy of a saved output',
    ({ box, fork }) => box.write('saved', `${fork.id}/tool-results/a.txt`),
  ],
  ['has a source that lost its end', ({ box }) => box.write(records.slice(0, 3))],
  [
    'is open in a client',
    ({ box, fork }) => {
      fs.mkdirSync(join(box.config, 'sessions'));
      fs.writeFileSync(
        join(box.config, 'sessions/1.json'),
        JSON.stringify({ pid: process.pid, sessionId: fork.id }),
      );
    },
  ],
  [
    "another session's pointer names",
    ({ box, fork }) => box.write([user('u', null, `see winnow recover ${fork.id} 0123456789]`)]),
  ],
  [
    "holds another session's saved output",
    ({ box, fork }) =>
      box.write([user('u', null, `saved to: /p/${fork.id}/tool-results/a.txt`)], `../other/${SESSION}.jsonl`),
  ],
])('a fork that %s stays', (_, change) => {
  const { box, source, prune, clean } = setUp();
  const fork = prune(ID);
  change({ box, source, fork });
  expect(clean()).toMatchObject([{ id: fork.id, deleted: false }]);
  expect(fs.existsSync(fork.path)).toBe(true);
});

test('an unused fork goes with its unused child, and stays for a resumed one', () => {
  const { prune, clean } = setUp();
  const chain = () => {
    const parent = prune(ID, '--tier', 'C');
    return [parent, prune(parent.id)];
  };
  chain();
  expect(clean().map(({ deleted }) => deleted)).toEqual([true, true]);
  const [parent, child] = chain();
  resume(child);
  expect(clean().find(({ id }) => id === parent.id)).toMatchObject({ deleted: false, neededBy: child.id });
});
