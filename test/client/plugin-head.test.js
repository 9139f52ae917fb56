// What a fold keeps ahead of its log, in sessions where the client has announced much, and often.
import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import { say } from './model.js';
import { FURNISHINGS, supplied } from './plugin-furnishings.js';
import { count, eachWithProject, foldLines, HOUR_MS, textSent, tokensSent } from './plugin-support.js';

let project;
eachWithProject((made) => (project = made), FURNISHINGS);

const MAX_ABOVE_PREFIX_TOKENS = 45_000;

/** About 300 bytes a skill. */
function listing(tag, isInitial, length = 100) {
  const names = Array.from({ length }, (_, at) => `${tag}-${at}`);
  const content = names.map((name) => `- ${name}: ${'Does one thing well. '.repeat(14)}`).join('\n');
  return { type: 'skill_listing', content, names, skillCount: names.length, isInitial };
}

/** A cold session in which each of these prompts came with its attachment, and much was read afterwards. */
async function resumedAfter(prompts) {
  project.chooseFold('off');
  let session = await project.start('print');
  const startTokens = tokensSent(await session.ask('Hello'));
  const resume = session.id();
  const reply = project.records(resume).findLast(({ type }) => type === 'assistant');
  const records = prompts.flatMap(([content, attachment], at) => [
    { type: 'user', message: { role: 'user', content } },
    { type: 'attachment', attachment, message: undefined },
    { requestId: `req_${at}`, message: { ...reply.message, id: `msg_${at}`, content: [say('Noted.')] } },
  ]);
  let parentUuid = reply.uuid;
  const lines = records.map((fields) => ({
    ...reply,
    ...fields,
    parentUuid,
    uuid: (parentUuid = randomUUID()),
  }));
  lines.push({ type: 'last-prompt', leafUuid: parentUuid, sessionId: resume });
  fs.appendFileSync(
    project.transcriptPath(resume),
    lines.map((line) => `${JSON.stringify(line)}\n`).join(''),
  );
  session = await project.start('print', { resume });
  await session.ask('Read the manual', ...project.reading(16));
  project.wait(resume, 2 * HOUR_MS);
  return { session, startTokens };
}

async function expectTrueSize(session, request) {
  const [, after] = /to (\d+)k/.exec((await foldLines(session))[0]);
  expect(Math.abs(after * 1000 - tokensSent(request))).toBeLessThan(3000);
}

const RELISTED = ['first', 'second', 'third'].map((tag, at) => ['Go on', listing(tag, true, 200 - 50 * at)]);
const listingsIn = (request) =>
  ['first', 'second', 'third'].map((tag) => count(textSent(request), `- ${tag}-0:`));

test('a fold at a prompt keeps only the listing that is in force, and gives its true size', async () => {
  const { session } = await resumedAfter(RELISTED);
  project.chooseFold('cold');
  const request = await session.ask('Go on');
  expect(listingsIn(request)).toEqual([0, 0, 1]);
  expect(textSent(request)).toContain('OS Version');
  await expectTrueSize(session, request);
});

test('/compact leaves it to the client to list what is on offer now', async () => {
  const { session } = await resumedAfter(RELISTED);
  await session.command('/compact');
  const request = await session.ask('Go on');
  expect(listingsIn(request)).toEqual([0, 0, 0]);
  expect(supplied(request)).not.toContain(0);
});

test.each([
  ['small enough to keep', 1200, 1],
  ['too large to keep', 3000, 0],
])('a fold stays within its bound where listings hang on prompts %s', async (_, lines, kept) => {
  const paste = 'A line of the paste.\n'.repeat(lines);
  const { session, startTokens } = await resumedAfter(
    [...'abcd'].map((tag) => [paste, listing(tag, false, 90)]),
  );
  project.chooseFold('cold');
  const request = await session.ask('Go on');
  // A listing that stays with its prompt is part of the starting prefix.
  const messages = [{ role: 'user', content: listing('a', false, 90).content }];
  const listingTokens = kept * project.mock.api.countTokens({ model: request.body.model, messages });
  expect(tokensSent(request) - startTokens - listingTokens).toBeLessThan(MAX_ABOVE_PREFIX_TOKENS);
  expect(textSent(request)).toContain('too long to repeat');
  await expectTrueSize(session, request);
});
