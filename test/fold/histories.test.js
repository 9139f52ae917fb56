// Folds of sessions that the plugin or a subagent has had a hand in.
import { wholeTimeline } from '../../lib/engine/timeline.ts';
import { readTranscript } from '../../lib/transcript/read.ts';
import { readRecords, scratch } from '../support/cli.js';
import { SESSION } from '../support/records.js';
import { foldedTwice } from '../transcript/in-place.js';
import { foldOf, lines, parse, Script } from './script.js';

test('a session that was folded in place is folded from its originals, each once', () => {
  const box = scratch();
  box.write(
    foldedTwice()
      .say('more')
      .use(['f'], () => lines('OUTPUT', 4000))
      .use(['g'])
      .answer('end').records,
  );
  const records = readRecords(box.json(['fold', SESSION]).fork.path);
  const log = records.findLast(({ isCompactSummary }) => isCompactSummary).message.content;
  const { texts, outside } = parse(log);
  expect([texts('user'), texts('reply')]).toEqual([
    ['u', 'v', 'w', 'more'],
    ['x', 'y', 'z'],
  ]);
  expect(outside.match(/^r\w{9} Glob$/gm)).toHaveLength(6);
  expect(log).not.toMatch(/What happened so far|Carry on\./);
  const { compactMetadata } = records.findLast(({ subtype }) => subtype === 'compact_boundary');
  expect(compactMetadata.preservedMessages.uuids).toEqual(['g', 'rg', 'end']);
});

test('a subagent folds in mid-turn, and its log says who gave the task', () => {
  const { records } = new Script().say('Find the bug.').work().use('Read', { file_path: '/a' });
  const path = scratch().write(records.map((record) => ({ ...record, isSidechain: true, agentId: 'a1' })));
  const { conversations } = readTranscript(path, undefined, { quotes: true });
  const { log, tail } = foldOf(wholeTimeline(conversations.at(-1)));
  expect(log).toContain('past-user quotes the agent that gave you this task');
  expect(parse(log).texts('user')).toEqual(['Find the bug.']);
  expect([tail.startsAt, tail.blocks.at(-1).kind]).toEqual(['reply', 'output']);
});
