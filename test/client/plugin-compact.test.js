// The client's compactions, answered with a fold.
import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import { join } from 'node:path';
import { blocksSent } from './fork-support.js';
import { call, delegate, read, say, think } from './model.js';
import { FURNISHINGS, images, ONCE_EACH, supplied } from './plugin-furnishings.js';
import {
  count,
  eachWithProject,
  foldLines,
  heldCall,
  isFolded,
  LIVE_MODES,
  MODES,
  SMALL_WINDOW,
  textSent,
  tokensSent,
} from './plugin-support.js';

let project;
eachWithProject((made) => (project = made), FURNISHINGS);

const readFile = (path) => [think(`Now ${path}.`), read(join(project.project, path))];

describe.each(MODES)('in %s mode', (mode) => {
  test('/compact folds with no model request, loses nothing, and the session resumes without the plugin', async () => {
    const session = await project.start(mode);
    const steering = [readFile('docs/intro.txt'), [call('Skill', { skill: 'tidy' })]];
    await session.ask('Read the manual', ...steering, ...project.reading(14));
    await session.ask('Mind the second chapter', ...project.reading(1), readFile('shot.png'));
    const before = project.requests().at(-1);
    const requests = project.mock.api.requests.length;
    await session.command('/compact');
    await session.shows(/Folded \d+k tokens to \d+k, as you asked\. To undo: .*winnow unfold [\da-f]{8}/);
    expect(project.mock.api.requests).toHaveLength(requests);

    const after = await session.ask('Go on', ...project.reading(1));
    expect(isFolded(after)).toBe(true);
    expect(tokensSent(after)).toBeLessThan(0.6 * tokensSent(before));
    for (const kept of [
      'Read the manual',
      'second chapter',
      'Sweep twice.',
      'whole sentences',
      'page14 line299',
    ])
      expect(textSent(after)).toContain(kept);
    expect(textSent(after)).not.toContain('page0 line1');
    expect(images(after)).toBe(1);
    expect([after, project.requests().at(-1)].map(supplied)).toEqual([ONCE_EACH, ONCE_EACH]);

    const lines = await foldLines(session);
    expect(lines).toHaveLength(1);
    const [, from, to] = /(\d+)k tokens to (\d+)k/.exec(lines[0]);
    expect(Math.abs(from * 1000 - tokensSent(before))).toBeLessThan(2000);
    expect(Math.abs(to * 1000 - tokensSent(after))).toBeLessThan(3000);
    expect(await session.screen()).not.toContain('winnow recover');

    const sent = blocksSent(project.requests().at(-1).body);
    const resume = session.id();
    await session.close();
    const resumed = await (await project.start(mode, { plugin: false, resume })).ask('And on');
    expect(blocksSent(resumed.body).slice(0, sent.length)).toEqual(sent);
    expect(project.summaries()).toBe(0);
  });

  test('/compact with instructions gives the summary', async () => {
    const session = await project.start(mode);
    await session.ask('Read the manual', ...project.reading(12));
    await session.ask('Thanks');
    await session.command('/compact keep the page numbers');
    expect(project.summaries()).toBe(1);
    expect(await foldLines(session)).toEqual([]);
    expect(project.transcript(session.id())).toContain('"isCompactSummary":true');
  });

  test('a context that fills in mid-turn is folded, again and again, with signed thinking', async () => {
    const session = await project.start(mode, { env: SMALL_WINDOW });
    await session.ask('Read the manual', ...project.reading(36));
    const requests = project.requests();
    expect(project.boundaries(session.id())).toBeGreaterThanOrEqual(2);
    expect(project.summaries()).toBe(0);
    expect(requests.map(supplied)).toEqual(requests.map(() => ONCE_EACH));
    // The result that a request is the first to send is the record that the client had not yet written.
    requests.slice(1).forEach((request, page) => expect(textSent(request)).toContain(`page${page} line299`));
    const last = textSent(requests.at(-1));
    expect(last.match(/pages\/0\.txt/g)).toHaveLength(1);
    expect((await foldLines(session))[0]).toMatch(/as the context was full/);
    for (const page of [0, 13, 14, 15, 25]) {
      const { stdout } = await project.winnow([
        'search',
        session.id(),
        `page${page} line299`,
        '--all',
        '--json',
      ]);
      expect(JSON.parse(stdout).matches).toHaveLength(1);
    }
  });

  test('a subagent that fills its context is folded, and the main conversation is not', async () => {
    const session = await project.start(mode, { env: SMALL_WINDOW });
    project.model.queueSubagent(...project.reading(20), 'The manual is long.');
    await session.ask('Have it read', [delegate('Read every page for me')]);
    const requests = project.subagentRequests();
    const folded = requests.find(isFolded);
    expect(tokensSent(folded)).toBeLessThan(0.6 * tokensSent(requests[requests.indexOf(folded) - 1]));
    expect(textSent(folded)).toContain('Read every page for me');
    const hasEach = (request) => supplied(request).map(Boolean);
    expect(hasEach(folded)).toEqual(hasEach(requests[2]));
    expect(project.summaries()).toBe(0);
    expect(project.boundaries(session.id())).toBe(0);
    expect(await foldLines(session)).toEqual([expect.stringMatching(/a subagent's \d+k tokens/)]);
  });

  test('listings that hang on a prompt too large to keep are still in every request', async () => {
    fs.writeFileSync(join(project.project, 'big.txt'), 'A line of the big paste.\n'.repeat(1500));
    const session = await project.start(mode, { env: SMALL_WINDOW });
    const small = () => readFile('docs/intro.txt');
    const turns = project.reading(30).flatMap((turn) => [turn, small()]);
    await session.ask('Read @big.txt and the manual', ...turns);
    const folded = project.requests().filter(isFolded);
    expect(folded.flatMap(supplied)).not.toContain(0);
    expect(count(textSent(folded[0]), 'A line of the big paste')).toBeLessThan(1000);
    // Said twice until the next fold, which keeps the call that the client hung them on.
    expect(supplied(folded.at(-1))).toEqual(ONCE_EACH);
    expect(project.summaries()).toBe(0);
  });

  test('a history of more than 4,096 messages is folded whole', async () => {
    const first = await project.start(mode);
    await first.ask('Read the manual');
    const resume = first.id();
    await first.close();
    const reply = project.records(resume).findLast(({ type }) => type === 'assistant');
    let parentUuid = reply.uuid;
    const lines = Array.from({ length: 4400 }, (_, at) => {
      const content = [say(`Remark ${at} of a very long talk.`)];
      const message = at % 2 ? { ...reply.message, id: `msg_${at}`, content } : { role: 'user', content };
      const record = { ...reply, type: message.role, requestId: `req_${at}`, message, parentUuid };
      return `${JSON.stringify({ ...record, uuid: (parentUuid = randomUUID()) })}\n`;
    });
    const leaf = JSON.stringify({ type: 'last-prompt', leafUuid: parentUuid, sessionId: resume });
    fs.appendFileSync(project.transcriptPath(resume), `${lines.join('')}${leaf}\n`);
    const session = await project.start(mode, { resume });
    await session.command('/compact');
    const after = await session.ask('Go on');
    expect(after.body.messages.length).toBeLessThan(100);
    expect(textSent(after)).toMatch(/Read the manual[^]*Remark 4399/);
    expect(supplied(after)).toEqual(ONCE_EACH);
    expect(project.summaries()).toBe(0);
  });

  test('a fold does not bring back a plan mode that has ended', async () => {
    const planning = await project.start(mode, { args: ['--permission-mode', 'plan'] });
    const first = await planning.ask('Plan the reading');
    expect(textSent(first)).toMatch(/plan mode is active/i);
    const resume = planning.id();
    await planning.close();
    const session = await project.start(mode, { resume, env: SMALL_WINDOW });
    await session.ask('Read the manual', ...project.reading(18));
    const folded = project.requests().find(isFolded);
    expect(textSent(folded)).not.toMatch(/plan mode is active/i);
    expect(supplied(folded)).not.toContain(0);
  });
});

describe.each(LIVE_MODES)('in %s mode', (mode) => {
  test('a prompt typed in mid-turn outlasts the fold that follows it, and the next', async () => {
    const session = await project.start(mode, { env: SMALL_WINDOW, allowed: ['Read', 'Bash'] });
    const held = heldCall(project, 'build');
    const [last, ...rest] = project.reading(16);
    const nearlyFull = { content: [...last, held.call], usage: { cache_read_input_tokens: 116_000 } };
    const asked = session.ask('Read the manual', ...project.reading(11), nearlyFull, ...rest);
    await held.started();
    await session.enter('Skip the appendix');
    await (mode === 'pipe' ? session.heard() : session.shows('Skip the appendix'));
    held.release();
    await asked;
    const requests = project.requests().slice(12);
    expect(isFolded(requests[0])).toBe(true);
    expect(project.boundaries(session.id())).toBeGreaterThanOrEqual(2);
    expect(requests.map((request) => count(textSent(request), 'Skip the appendix'))).toEqual(
      requests.map(() => 1),
    );
  });
});
