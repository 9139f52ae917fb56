// A ledger and a fork that 0.1.0 wrote. These files are never written again.
import fs from 'node:fs';
import { join } from 'node:path';
import { readRecords, scratch } from '../support/cli.js';
import { commandIn, Dialogue, listingOf, resultsIn, sessionId, startUpstream } from '../support/dialogue.js';
import { startFilter } from './process.js';

const fixture = (name) => fs.readFileSync(new URL(name, import.meta.url), 'utf8');
const resultsOf = (path) => resultsIn(readRecords(path).map(({ message }) => message));
const REFUSED = { status: 1, stdout: '' };
let home;
beforeEach(() => (home = scratch()));

describe('a ledger of format 1', () => {
  const SENT = JSON.parse(fixture('format-1/sent.json'));
  const TEXTS = [`${listingOf('a')}\n`, listingOf('b')];
  let chat;
  beforeEach(() => {
    chat = new Dialogue().run('call_0', 'ls', TEXTS[0]).run('call_1', 'ls src', TEXTS[1]).work();
    fs.mkdirSync(join(home.root, '.winnow'));
    fs.writeFileSync(join(home.root, '.winnow/filter.jsonl'), fixture('format-1/ledger.jsonl'));
  });

  test('keeps its pointers word for word beside new ones, and all recover', async () => {
    const upstream = await startUpstream();
    const proxy = await startFilter(home, upstream.url);
    for (const call of [
      ['call_0', 'ls lib', listingOf('new')],
      ['call_2', './build', 'ok'],
    ]) {
      home.write(chat.run(...call).records());
      await chat.send(proxy.url);
    }
    await proxy.close();
    upstream.close();
    const sent = upstream.results();
    expect(sent.slice(0, 3)).toEqual(SENT);
    expect(sent.filter(commandIn).map((text) => home.run(commandIn(text)).stdout)).toEqual([
      ...TEXTS,
      listingOf('new'),
    ]);
  });

  test('tells which result an ambiguous pointer means; without it, the hash shown does', () => {
    home.write(chat.run('call_0', 'ls lib', listingOf('new')).records());
    expect(home.run(commandIn(SENT[0])).stdout).toBe(TEXTS[0]);
    fs.rmSync(join(home.root, '.winnow'), { recursive: true });
    expect(home.run(commandIn(SENT[0]))).toMatchObject({
      ...REFUSED,
      stderr: expect.stringContaining('sha256'),
    });
    expect(home.run(['recover', chat.id, /sha256 (\w+)/.exec(SENT[0])[1]]).stdout).toBe(TEXTS[0]);
  });

  test('never leads to another text with the same call id', () => {
    home.write(new Dialogue().run('call_0', 'cat notes', 'Private.').records());
    expect(home.run(commandIn(SENT[0]))).toMatchObject(REFUSED);
  });
});

describe('a fork of 0.1.0 whose results share a call id', () => {
  const stored = fixture('../fork/golden/format-1-reused-ids.jsonl');
  const { sessionId: id } = JSON.parse(stored.split('\n')[0]);

  test.each([id, sessionId(3)])('recovers from the file %s', (name) => {
    home.write(
      new Dialogue(sessionId(4)).run('call_1', 'cat notes', 'Private.').records(),
      '../other/s.jsonl',
    );
    const results = resultsOf(home.write(stored, `${name}.jsonl`)).slice(0, 3);
    expect(results.filter(commandIn)).toHaveLength(2);
    const texts = results.map((text) => (commandIn(text) ? home.run(commandIn(text)).stdout : text));
    expect(texts).toEqual([...'cde'].map((tag) => listingOf(tag, 70)));
  });
});
