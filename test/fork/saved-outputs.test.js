// Large outputs that the client saved in files stay in the model's reach once the source is deleted.
import fs from 'node:fs';
import { join } from 'node:path';
import { readRecords, scratch } from '../support/cli.js';
import { Dialogue, listingOf, resultsIn } from '../support/dialogue.js';

const FULL = listingOf('report', 2000);
let home;
beforeEach(() => (home = scratch()));

function session(model, before) {
  const chat = new Dialogue(undefined, model);
  const saved = home.write(FULL, `${chat.id}/tool-results/big.txt`);
  home.write('Not named.', `${chat.id}/tool-results/other.txt`);
  const notice = `<persisted-output>\nToo long, so saved to: ${saved}\n</persisted-output>`;
  chat.run('big', './report', notice).run('w', './build', 'ok', { before });
  chat.run('a', 'ls', listingOf('a')).run('b', 'git diff', listingOf('b')).work(7).say('assistant', 'Done.');
  home.write(chat.records());
  return { id: chat.id, notice };
}

/** Forks a session and deletes it, as the client does in time. */
function forkAndDelete(id, ...args) {
  const { fork } = home.json(['prune', id, ...args]);
  for (const name of [id, `${id}.jsonl`]) fs.rmSync(join(home.project, name), { recursive: true });
  return { id: fork.id, results: resultsIn(readRecords(fork.path).map(({ message }) => message)) };
}

test('a fork names its own copy, and so does a fork of that', () => {
  let { id } = session();
  for (const args of [['--keep-last', '8'], []]) {
    const fork = forkAndDelete(id, ...args);
    id = fork.id;
    expect(fs.readFileSync(/saved to: (.*)/.exec(fork.results[0])[1], 'utf8')).toBe(FULL);
    expect(fs.readdirSync(join(home.project, id, 'tool-results'))).toEqual(['big.txt']);
  }
});

test('a path that thinking is signed over stays, and a note leads to the copy', () => {
  const { id, notice } = session('claude-opus-5-6', [
    { type: 'thinking', thinking: 'Hm.', signature: 'made-up' },
  ]);
  const { results } = forkAndDelete(id);
  expect(results[0]).toBe(notice);
  expect(fs.readFileSync(join(/of that name in (.*)]/.exec(results[2])[1], 'big.txt'), 'utf8')).toBe(FULL);
});
