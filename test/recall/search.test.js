// `winnow search`, through the built CLI.
import { hash } from 'node:crypto';
import fs from 'node:fs';
import { join } from 'node:path';
import { recordId } from '../../lib/engine/record-pointer.ts';
import { scratch } from '../support/cli.js';
import { toJsonl } from '../support/play.js';
import { assistant, record, result, SESSION, summary, user } from '../support/records.js';
import { ID, recorded, TEXTS } from '../fork/sessions.js';
import { editedInPlace, foldedTwice, LOG, Session } from '../transcript/in-place.js';

const texts = (box, ...args) => box.json(['search', ...args]).matches.map(({ text }) => text);

function boxWith(records) {
  const box = scratch();
  box.write(records, `${SESSION}.jsonl`);
  return box;
}

/** The session with all of it folded away. */
const folded = (session) => session.compact('k').hook('log', LOG).records;

const shell = (session, id, command, output) =>
  session
    .add(
      assistant(id, session.leaf, { content: [{ type: 'tool_use', id, name: 'Bash', input: { command } }] }),
    )
    .add(result(id, output));

describe('what has left the context', () => {
  test('by folds in place, and not what they kept', () => {
    const box = boxWith(foldedTwice().records);
    const found = box.json(['search', SESSION, 'output of']);
    expect(found.matches.map(({ text }) => text)).toEqual(['output of c', 'output of b', 'output of a']);
    expect(found).toMatchObject({ inContext: 2, more: 0 });
    expect(texts(box, SESSION, 'output of', '--all')).toHaveLength(5);
    expect(texts(box, SESSION, 'What happened so far')).toEqual([]);
  });

  test("by another plugin's edit, which a call's pointer sees through", () => {
    const box = boxWith(editedInPlace().records);
    expect(texts(box, SESSION, 'output of')).toEqual(['output of a']);
    const [call] = box.json(['search', SESSION, 'Glob', '--all']).matches;
    expect(box.run(['recover', SESSION, call.pointer]).stdout).toMatch(/output of [ab]$/);
  });

  test.each([
    ['list', { preservedMessages: { uuids: ['b', 'rb'], anchorUuid: 's' } }],
    ['segment', { preservedSegment: { headUuid: 'b', tailUuid: 'rb', anchorUuid: 's' } }],
  ])("by the client's summary, less the %s that it preserved", (_, metadata) => {
    const session = new Session().say('u').use(['a']).use(['b']).compact('k');
    session.records.at(-1).compactMetadata = metadata;
    expect(texts(boxWith(session.add(summary('s', 'k')).use(['c']).records), SESSION, 'output')).toEqual([
      'output of a',
    ]);
  });

  test('by a microcompaction', () => {
    const session = new Session().say('u').use(['a']).use(['b']);
    const fields = { subtype: 'microcompact_boundary', microcompactMetadata: { compactedToolIds: ['a'] } };
    expect(
      texts(boxWith(session.add(record('system', 'm', 'rb', fields)).records), SESSION, 'output'),
    ).toEqual(['output of a']);
  });

  test('by the filter', () => {
    const box = boxWith(new Session().say('u').use(['a']).use(['b']).use(['c']).records);
    const decided = (event, id) => ({
      v: 2,
      event,
      at: '2026-12-01T09:00:00.000Z',
      session: SESSION,
      tool_use_id: id,
      tool: 'Glob',
      rule: 'C1',
      bytes: 11,
      sha256: hash('sha256', `output of ${id}`),
    });
    const ledger = box.write([decided('drop', 'a'), decided('keep', 'b')], '../../ledger.jsonl');
    expect(texts(box, SESSION, 'output', '--ledger', ledger)).toEqual(['output of a']);
  });

  test('by a prune, thinking too, with the source deleted and under its id', async () => {
    const box = scratch();
    const source = box.write(await recorded({ model: 'claude-opus-5-6' }));
    const { fork, thinking } = box.json(['prune', ID, '--keep-last', '0', '--force']);
    fs.rmSync(source);
    for (const session of [fork.id, ID]) {
      const [match, ...others] = box.json(['search', session, 'GLOB plain']).matches;
      expect(others).toEqual([]);
      expect(box.run(['recover', session, match.pointer]).stdout).toBe(TEXTS[0]);
    }
    expect(thinking.blocks).toBeGreaterThan(0);
    expect(texts(box, fork.id, 'Thought', '--kind', 'thinking')).toHaveLength(thinking.blocks);
    expect(texts(box, fork.id, 'kept some code')).toEqual([]);
  });

  test("in subagents and saved outputs, a fork's source's too, and in no other session's", async () => {
    const box = scratch();
    box.write(await recorded());
    const agent = (text, sessionId) => [user(text, null, text, { isSidechain: true, sessionId })];
    box.write(agent('needle in a subagent', ID), `${ID}/subagents/agent-1.jsonl`);
    box.write(agent('needle beside', ID), 'agent-2.jsonl');
    box.write(agent('needle of another', SESSION), 'agent-3.jsonl');
    box.write('needle saved', `${ID}/tool-results/big.txt`);
    box.write('needle elsewhere', `${SESSION}/tool-results/big.txt`);
    fs.symlinkSync(
      join(box.project, SESSION, 'tool-results/big.txt'),
      join(box.project, ID, 'tool-results/link.txt'),
    );
    const { fork } = box.json(['prune', ID, '--keep-last', '0']);
    const { matches } = box.json(['search', fork.id, 'needle']);
    expect(matches.map(({ pointer }) => box.run(['recover', fork.id, pointer]).stdout)).toEqual([
      'needle saved',
      'needle in a subagent',
      'needle beside',
    ]);
  });
});

test('a common word is still found behind a long context, and in what a prune has stored there', () => {
  const session = new Session().say('u', 'word folded').compact('k').hook('log', LOG);
  session.use(['a'], () => 'word cut\n'.repeat(1000));
  for (let index = 0; index < 300; index++) session.say(`u${index}`, `word ${index}`);
  const box = boxWith(session.records);
  const { fork } = box.json(['prune', SESSION, '--keep-last', '0', '--force']);
  const found = box.json(['search', fork.id, 'word']);
  expect(found).toMatchObject({ matches: [{ kind: 'result' }, { text: 'word folded' }], countedAll: false });
});

test("only the user's own words are called a prompt", () => {
  const session = new Session()
    .say('u', 'word typed')
    .say('v', '<task-notification>word reported</task-notification>')
    .say('w', '<system-reminder>word reminded</system-reminder>')
    .add(user('x', 'w', 'word relayed', { origin: { kind: 'peer' } }));
  const box = boxWith(folded(session));
  expect(texts(box, SESSION, 'word', '--kind', 'prompt')).toEqual(['word typed']);
  expect(texts(box, SESSION, 'word', '--kind', 'note')).toHaveLength(3);
});

test("what a fold took from a subagent ranks with the session's own, and the rest of its work last", () => {
  const box = boxWith(folded(new Session().say('u', 'word of the session')));
  const agent = new Session()
    .say('p')
    .say('q', 'word folded')
    .compact('b')
    .hook('l', LOG)
    .say('r', 'word held');
  box.write(
    agent.records.map((each) => ({ ...each, isSidechain: true, agentId: '1' })),
    `${SESSION}/subagents/agent-1.jsonl`,
  );
  expect(texts(box, SESSION, 'word')).toEqual(['word folded', 'word of the session', 'word held']);
  expect(box.json(['recover', SESSION, `${recordId('p')}..${recordId('r')}`]).entries).toHaveLength(4);
});

describe('matching', () => {
  const TEXT = 'Der "Größte" Fehler:\n\tC:\\tmp/<a> 😀 (x+y)*';
  const records = folded(new Session().say('u', TEXT));
  const escaped = toJsonl(records).replace(/[^\0-~]|[<>/]/g, (unit) =>
    unit === '/' ? '\\/' : `\\u${unit.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0')}`,
  );

  test.each([
    ['as the client writes it', toJsonl(records)],
    ['re-saved with escapes, CRLF and a byte-order mark', `\ufeff${escaped.replaceAll('\n', '\r\n')}`],
  ])('finds text that JSON escapes, in any case, in a file %s', (_, content) => {
    const box = boxWith(content);
    for (const query of ['"gRÖßte" fehler: c:\\TMP/<a>', '😀', '(x+y)*'])
      expect(texts(box, SESSION, query)).toEqual([TEXT]);
    expect(texts(box, SESSION, 'G.*e')).toEqual([]);
  });

  test('takes words apart only where they are nowhere together', () => {
    const box = boxWith(folded(new Session().say('u', 'red old fox').say('v', 'a red fox').say('w', 'red')));
    expect(texts(box, SESSION, 'red', 'fox')).toEqual(['a red fox']);
    expect(box.json(['search', SESSION, 'fox red'])).toMatchObject({
      isPhrase: false,
      matches: { length: 2 },
    });
  });

  test.each(['--force', 'help', '007', '"quoted"'])('takes %s as text', (text) => {
    const box = boxWith(folded(new Session().say('u', `say ${text}`).say('v', 'quoted')));
    const args = ['search', '--json', SESSION, ...(text.startsWith('-') ? ['--'] : []), text];
    expect(JSON.parse(box.run(args).stdout).matches.map(({ text }) => text)).toEqual([`say ${text}`]);
  });

  test('passes over its own earlier searches, but not other output on their line', () => {
    const session = new Session().say('u', 'the needle');
    shell(session, 'a', `winnow search ${SESSION} 'needle'`, 'r123 a needle again');
    shell(session, 'b', `winnow search ${SESSION} 'pin'; make`, 'make: no needle');
    expect(texts(boxWith(folded(session)), SESSION, 'needle')).toEqual(['make: no needle', 'the needle']);
  });

  test.each([
    ['an empty file', ''],
    ['a JSON array', JSON.stringify(records)],
  ])('says that %s is no transcript', (_, content) =>
    expect(boxWith(content).run(['search', SESSION, 'Der'])).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('not a Claude Code transcript'),
    }),
  );

  test('refuses empty text, and names an unknown session', () => {
    const box = boxWith(records);
    expect(box.run(['search', SESSION, ' '])).toMatchObject({ status: 2, stdout: '' });
    expect(box.run(['search', ID, 'Der'])).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('no session'),
    });
  });
});

describe('the report', () => {
  const session = new Session();
  for (let index = 0; index < 300; index++)
    session.say(`u${index}`, `${'x'.repeat(500)} item ${index} \x1b[2J${'y'.repeat(500)}`);
  const box = boxWith(folded(session));

  test('is short, newest first and harmless to a terminal, and its next command goes on', () => {
    const { stdout } = box.run(['search', SESSION, 'item']);
    expect(stdout.length).toBeLessThan(6000);
    expect(stdout).not.toContain('\x1b');
    expect(stdout).toContain('Not shown: at least 200 more');
    expect(/item \d+/.exec(stdout)[0]).toBe('item 299');
    const next = /go on: winnow (.*)/.exec(stdout)[1].split(' ');
    expect(/item \d+/.exec(box.run(next).stdout)[0]).toBe('item 284');
  });

  test('stays under what the client shows, whatever the limit', () => {
    const { stdout } = box.run(['search', SESSION, 'item', '--limit', '1000']);
    expect(stdout.length).toBeLessThan(26_000);
    expect(stdout).toContain(`--skip ${stdout.match(/item \d/g).length}`);
  });
});
