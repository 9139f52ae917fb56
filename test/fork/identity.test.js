// A pointer gives its own text or none, whoever else used its call id.
import fs from 'node:fs';
import { readRecords, scratch } from '../support/cli.js';
import { commandIn, Dialogue, listingOf, resultsIn, sessionId } from '../support/dialogue.js';

test('results that share a call id get pointers that each recover exactly, and never from another project', () => {
  const home = scratch();
  const texts = [listingOf('a'), listingOf('b'), `${listingOf('b')}\n`];
  const chat = new Dialogue();
  texts.forEach((text, index) => chat.run('call_0', `ls ${index}`, text));
  const source = home.write(chat.work(7).say('assistant', 'Done.').records());
  const { fork, stripped } = home.json(['prune', chat.id]);
  const commands = resultsIn(readRecords(fork.path).map(({ message }) => message))
    .slice(0, 3)
    .map(commandIn);
  expect(commands.map((args) => home.run(args).stdout)).toEqual(texts);
  expect(stripped.map(({ pointer }) => pointer)).toEqual(commands.map((args) => args[2]));
  expect(home.run(['recover', fork.id, 'call_0'])).toMatchObject({ status: 1, stdout: '' });

  home.write(new Dialogue(sessionId(2)).run('call_0', 'cat notes', 'Private.').records(), '../other/s.jsonl');
  for (const path of [source, fork.path]) fs.rmSync(path);
  for (const args of [commands[0], ['recover', fork.id, 'call_0']])
    expect(home.run(args)).toMatchObject({ status: 1, stdout: '' });
});
