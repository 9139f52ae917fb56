// Sessions that the real client has just recorded, folded and resumed. The mock checks every thinking signature.
import fs from 'node:fs';
import { join } from 'node:path';
import { isThinking } from '../mock-api/blocks.js';
import { startFilter } from '../proxy/process.js';
import { toJsonl } from '../support/play.js';
import { expectSameTail, logSent } from './fold-support.js';
import { blocksSent, eachWithClient, firstRequest } from './fork-support.js';
import { bash, call, isCompaction, read, reportingContext, say, think } from './model.js';

const PIXEL =
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==';
const FILES = {
  'notes.txt': Array.from({ length: 700 }, (_, index) => `The notes hold line ${index}.`).join('\n'),
  'CLAUDE.md': 'ROOT-RULE: be brief.',
  'ui/CLAUDE.md': 'NESTED-RULE: use tabs.',
  'ui/page.txt': 'A page.',
  'shot.png': Buffer.from(PIXEL, 'base64'),
  '.claude/skills/deploy/SKILL.md':
    '---\nname: deploy\ndescription: SKILL-LISTED ships the app\n---\nSKILL-STEP: tag first.',
  '.claude/agents/checker.md': '---\nname: checker\ndescription: AGENT-LISTED checks work\n---\nCheck.',
};
const PROMPT = 'Fix the login page.\n\nLeave the <cookie> alone.';
const holds = (type) => (record) =>
  record.uuid && record.message?.content?.some?.((block) => block.type === type);

describe.each([
  ['claude-opus-5-6', true],
  ['claude-opus-4-6', false],
])('%s', (model, binds) => {
  let sandbox, script, mock;
  const run = eachWithClient((made) => ({ sandbox, script, mock } = made), {
    files: FILES,
    summary: 'SUMMARY of the work.',
    model,
    allowedTools: ['Read', 'Bash', 'Skill'],
    prompt: PROMPT,
  });

  /** Whatever is queued, then enough to push that out of the tail, and then a tail with parallel calls. */
  function work(options, last = [think('Wrapping up.'), say('Done.')]) {
    for (let step = 0; step < 5; step++)
      script.queue([think(`Step ${step}.`), bash(`cat notes.txt # ${step}`)]);
    script.queue(
      [think('Both.'), say('Looking.'), bash('pwd'), bash('ls ui')],
      [think('Last.'), bash('true')],
      last,
    );
    return run(options);
  }

  async function fold(id) {
    const { code, stdout, stderr } = await sandbox.winnow(['fold', id, '--json']);
    expect([code, stderr]).toEqual([0, '']);
    return JSON.parse(stdout);
  }
  const resume = (id, options) => firstRequest(sandbox, mock, id, { model, ...options });

  /** Gives the fork's first request, once that has been found to hold all that every fold must. */
  async function foldAndCompare(id, options) {
    const report = await fold(id);
    const body = await resume(report.fork.id, options);
    const sourceBody = await resume(id, options);
    const tail = expectSameTail(sourceBody, body, report);
    const log = logSent(body);
    expect(log).toContain(`>\n${PROMPT}\n</past-user>`);
    expect(log).not.toContain('The notes hold');
    const sent = JSON.stringify(body);
    for (const supplied of ['ROOT-RULE', 'SKILL-LISTED', 'AGENT-LISTED']) expect(sent).toContain(supplied);
    expect(sent.replace(JSON.stringify(log).slice(1, -1), '')).toContain(
      `working directory: ${sandbox.project}`,
    );
    expect(body.tools).toEqual(sourceBody.tools);
    return { body, report, log, tail };
  }

  test('a fold sends what it says, keeps the thinking that it may, and can be folded again', async () => {
    const { body, report, tail } = await foldAndCompare(await work());
    expect(tail.filter(({ type }) => type === 'tool_result').length).toBeGreaterThanOrEqual(3);
    expect(blocksSent(body).some(isThinking)).toBe(!binds);
    expect(report.contextTokens.after / mock.api.countTokens(body)).toBeCloseTo(1, 1);

    await work({ resume: report.fork.id, prompt: 'Now the footer.' });
    const { log } = await foldAndCompare(report.fork.id);
    expect(log).toContain('\nNow the footer.\n</past-user>');
    expect(log.match(/How to read it/g)).toHaveLength(1);
    expect(log.match(/Bash cat notes.txt # 0/g)).toHaveLength(2);
  });

  test.each([
    ['an open tool call', 'tool_use'],
    ['an answered call with no reply', 'tool_result'],
    ['a response that only thought', 'thinking'],
  ])('a session that ends in %s resumes', async (_, type) => {
    const id = await work();
    const records = sandbox.records(id);
    fs.writeFileSync(
      sandbox.transcriptPath(id),
      toJsonl(records.slice(0, records.findLastIndex(holds(type)) + 1)),
    );
    const { tail } = await foldAndCompare(id);
    expect(tail.at(-1).type).toBe('tool_result');
  });

  test('a last reply that is over the budget leaves no tail', async () => {
    const { tail, log } = await foldAndCompare(await work({}, [say(`${'Words. '.repeat(9000)}THE-END`)]));
    expect(tail).toEqual([]);
    expect(log).toContain('THE-END\n</past-reply>');
  });

  test('a skill, a nested CLAUDE.md and an image are in the log', async () => {
    const inProject = (path) => read(join(sandbox.project, path));
    script.queue([call('Skill', { skill: 'deploy' })], [inProject('ui/page.txt')], [inProject('shot.png')]);
    const { log, body } = await foldAndCompare(await work());
    expect(log).toMatch(/<past-skill [^>]*name="deploy"[^]*SKILL-STEP: tag first/);
    expect(log).toMatch(/<past-memory [^>]*name="ui\/CLAUDE.md"[^>]*>\nNESTED-RULE: use tabs/);
    expect(log).toMatch(/r\w{9} Read shot.png → an image/);
    expect(JSON.stringify(body)).not.toContain('"image"');
  });

  test('a prompt typed in mid-turn and a pasted image are in the log, and stay in a tail', async () => {
    const id = await work();
    // Print mode can do neither, so the records are added as the terminal writes them.
    const records = sandbox.records(id);
    const after = (index, uuid, fields) => {
      const { uuid: parentUuid, timestamp, sessionId } = records[index];
      for (const record of records) if (record.parentUuid === parentUuid) record.parentUuid = uuid;
      records.splice(index + 1, 0, { parentUuid, uuid, timestamp, sessionId, isSidechain: false, ...fields });
    };
    const image = { type: 'image', source: { type: 'base64', media_type: 'image/png', data: PIXEL } };
    for (const [place, index] of [
      records.findLastIndex(holds('tool_result')),
      records.findIndex(holds('tool_result')),
    ].entries()) {
      const attachment = { type: 'queued_command', prompt: `TYPED ${place}`, commandMode: 'prompt' };
      after(index, `00000000-0000-4000-8000-00000000001${place}`, {
        type: 'user',
        message: { role: 'user', content: [image] },
      });
      after(index, `00000000-0000-4000-8000-00000000002${place}`, { type: 'attachment', attachment });
    }
    fs.writeFileSync(sandbox.transcriptPath(id), toJsonl(records));
    const body = await resume((await fold(id)).fork.id);
    expect(logSent(body)).toMatch(
      /note="typed while you worked">\nTYPED 1\n<\/past-user>\n\(An image or document/,
    );
    expect(JSON.stringify(body).match(/TYPED 0/g)).toHaveLength(1);
    expect(blocksSent(body).filter(({ type }) => type === 'image')).toHaveLength(1);
  });

  test("the client's earlier summary stays, and the prompt from before it comes back", async () => {
    script.queue([bash('cat notes.txt')], reportingContext(390_000, [bash('pwd')]));
    const { log } = await foldAndCompare(await work());
    expect(log).toMatch(/<past-summary [^]*SUMMARY of the work/);
  });

  test('a nearly full session is not compacted once it is folded', async () => {
    const { fork } = await fold(await work({}, reportingContext(390_000, [say('Done.')])));
    await resume(fork.id);
    expect(mock.api.requests.filter(({ body }) => isCompaction(body))).toEqual([]);
  });

  test('an update to a listing in the tail does not keep the whole from being sent', async () => {
    const id = await work();
    const folder = join(sandbox.project, '.claude/skills/late');
    fs.mkdirSync(folder);
    fs.writeFileSync(join(folder, 'SKILL.md'), '---\nname: late\ndescription: LATE-LISTED\n---\nLate.');
    await run({ resume: id, prompt: 'Anything new?' });
    const { body } = await foldAndCompare(id);
    expect(JSON.stringify(body).match(/LATE-LISTED/g)).toHaveLength(1);
  });

  test("a filtered session resumes without the proxy, with the filter's pointers in its tail", async () => {
    const proxy = await startFilter(sandbox, mock.url, ['--allow-bound']);
    const lines = FILES['notes.txt'].split('\n').length;
    for (let step = 0; step < 5; step++)
      script.queue([bash(`seq -f 'Made line %g of ${step}, as asked.' ${lines}`)]);
    script.queue(
      [bash('cat notes.txt')],
      [bash('cat notes.txt; true')],
      [bash('pwd')],
      [think('Over.'), say('Done.')],
    );
    const id = await run({ url: proxy.url }).finally(() => proxy.close());
    const pointersIn = (body) => JSON.stringify(body.messages).match(/\[winnow: [^\]]*]/g);
    const filtered = pointersIn(mock.api.requests.at(-1).body);
    expect(filtered.length).toBeGreaterThan(0);
    expect(pointersIn(await resume((await fold(id)).fork.id))).toEqual(filtered);
  });

  test('a session that was rewound is folded as far as the rewind', async () => {
    const id = await work();
    const leafUuid = sandbox.records(id).findLast(({ type }) => type === 'assistant').uuid;
    await run({ resume: id, prompt: 'TAKEN-BACK' });
    const rewind = { type: 'last-prompt', leafUuid, explicit: true, sessionId: id };
    fs.appendFileSync(sandbox.transcriptPath(id), toJsonl([rewind]));
    const { body } = await foldAndCompare(id);
    expect(JSON.stringify(body)).not.toContain('TAKEN-BACK');
  });

  test('a tool that was loaded stays loaded', async () => {
    const env = { ENABLE_TOOL_SEARCH: 'true' };
    script.queue([call('ToolSearch', { query: 'select:WebFetch' })]);
    const body = await resume((await fold(await work({ env }))).fork.id, { env });
    expect(body.tools.map(({ name }) => name)).toContain('WebFetch');
  });

  test('a file too large for the client to read whole keeps its tail', async () => {
    const id = await work();
    const records = sandbox.records(id);
    records.find(holds('tool_result')).toolUseResult.stdout = 'x'.repeat(12e6);
    fs.writeFileSync(sandbox.transcriptPath(id), toJsonl(records));
    const { tail } = await foldAndCompare(id);
    expect(tail.length).toBeGreaterThan(6);
  });
});
