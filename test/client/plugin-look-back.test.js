// The model searches and recovers with no permission prompt, and that permission covers nothing else.
import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import { join } from 'node:path';
import { FORK_MARK } from '../../lib/transcript/stored.ts';
import { textOf } from './fork-support.js';
import { bash, delegate } from './model.js';
import { eachWithProject, lastResult, MODES, pageText, SMALL_WINDOW, textSent } from './plugin-support.js';

let project;
eachWithProject((made) => (project = made));

const NO_BASH = ['Read', 'Agent'];
const resultOf = (request) => textOf(lastResult(request));
const recoverFound = (body) => [
  bash(/winnow recover \S+ r[\da-f]+(?: --lines [\d-]+)?/.exec(resultOf({ body }))[0]),
];
const searchAsLogSays = (text) => (body) => [
  bash(`${/winnow search [\da-f-]+/.exec(textSent({ body }))[0]} '${text}'`),
];

async function foldedSession(mode, options) {
  const session = await project.start(mode, { allowed: NO_BASH, ...options });
  await session.ask('Read the manual', ...project.reading(12));
  await session.command('/compact');
  return session;
}

describe.each(MODES)('in %s mode', (mode) => {
  test('the commands in the log run unasked, and never by another program of that name', async () => {
    const session = await foldedSession(mode);
    fs.writeFileSync(join(project.root, 'bin/winnow'), '#!/bin/sh\necho somebody else\n');
    await session.ask('What was on the first page?', searchAsLogSays('page0 line7 of'), recoverFound);
    const [found, recovered] = project.requests().slice(-2).map(resultOf);
    expect(found).toContain('page0 line7 of');
    expect(recovered).toContain(pageText(0).split('\n')[8]);
  });

  test('a search for words beyond ASCII needs no quotes', async () => {
    fs.writeFileSync(join(project.project, 'pages/0.txt'), `${pageText(0)}\n日本語のページ für Müller`);
    const session = await foldedSession(mode);
    await session.ask('Which page was that?', [bash(`winnow search ${session.id()} 日本語のページ für`)]);
    expect(resultOf(project.requests().at(-1))).toContain('Müller');
  });

  test('the commands in the log run unasked in a fork, once the session that they name is deleted', async () => {
    const source = await foldedSession(mode);
    await source.ask('Go on', ...project.reading(12));
    await source.command('/compact');
    const id = source.id();
    await source.close();
    const resume = (await project.winnow(['unfold', id, '--print-id'])).stdout.trim();
    fs.rmSync(project.transcriptPath(id));
    const session = await project.start(mode, { allowed: NO_BASH, resume });
    const asked = await session.ask('What was on page 0?', searchAsLogSays('page0 line7 of'), recoverFound);
    expect(textSent(asked)).toContain(`winnow search ${id}`);
    expect(resultOf(project.requests().at(-1))).toContain(pageText(0).split('\n')[8]);
  });

  test('a subagent looks back at what its own fold removed', async () => {
    const session = await project.start(mode, { allowed: NO_BASH, env: SMALL_WINDOW });
    project.model.queueSubagent(
      ...project.reading(18),
      searchAsLogSays('page0 line7 of'),
      recoverFound,
      'Read.',
    );
    await session.ask('Have it read', [delegate('Read every page')]);
    expect(resultOf(project.subagentRequests().at(-1))).toContain(pageText(0).split('\n')[8]);
  });

  test('the model can look back in plan mode', async () => {
    const session = await foldedSession(mode, { args: ['--permission-mode', 'plan'] });
    await session.ask('What was on the first page?', searchAsLogSays('page0 line7 of'));
    expect(resultOf(project.requests().at(-1))).toContain('page0 line7 of');
  });

  test('any other command, or a session of another project, still needs permission', async () => {
    const session = await foldedSession(mode);
    const id = session.id();
    const foreign = randomUUID();
    const foreignPath = join(project.config, 'projects/-another-project', `${foreign}.jsonl`);
    fs.cpSync(project.transcriptPath(id), foreignPath);
    // A deleted session whose heir is in the other project, and a living one there that this session descends from.
    const deleted = randomUUID();
    const forkMark = (source) => `${JSON.stringify({ type: FORK_MARK, winnow: { v: 1, source } })}\n`;
    fs.appendFileSync(foreignPath, forkMark(deleted));
    fs.appendFileSync(project.transcriptPath(id), forkMark(foreign));
    const commands = [
      `winnow search ${deleted} page0`,
      `winnow search ${id} page0; touch made`,
      `winnow search ${id} page0 > made`,
      `winnow search ${id} "$(touch made)"`,
      `winnow search ${id} page0\ntouch made`,
      `winnow search ${foreign} page0`,
      `winnow search ${foreignPath} page0`,
      `winnow search ../-another-project/${foreign} page0`,
      `winnow search ${id} page0 --ledger made`,
      `winnow fold ${id}`,
      `NODE_OPTIONS=--version winnow search ${id} page0`,
    ];
    for (const command of commands) {
      project.model.queue([bash(command)]);
      if (mode === 'print') {
        await session.ask('Look back');
        expect(lastResult(project.requests().at(-1))).toMatchObject({
          is_error: true,
          content: expect.stringMatching(/approval|permission|blocked|substitution|checked before/),
        });
      } else {
        await session.enter('Look back');
        await session.shows('Do you want to proceed?');
        await session.press('Escape');
        await session.idle();
      }
    }
    expect(fs.existsSync(join(project.project, 'made'))).toBe(false);
  });

  const rule = { permissions: { deny: ['Bash(winnow search:*)'] } };
  const refuse = { type: 'command', command: 'echo denied by my hook >&2; exit 2' };
  const hook = { hooks: { PreToolUse: [{ matcher: 'Bash', hooks: [refuse] }] } };
  test.each([
    ['rule', 'default', rule],
    ['rule', 'plan', rule],
    ['hook', 'default', hook],
    ['hook', 'plan', hook],
  ])("the user's own %s against it holds, in %s mode", async (_, permissions, settings) => {
    project.writeSettings(settings);
    const session = await foldedSession(mode, { args: ['--permission-mode', permissions] });
    await session.ask('What was on the first page?', searchAsLogSays('page0 line7 of'));
    expect(resultOf(project.requests().at(-1))).toMatch(/denied/);
  });
});
