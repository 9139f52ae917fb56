// Sessions that the real client has just recorded, pruned and resumed. The mock checks every thinking signature.
import fs from 'node:fs';
import { join } from 'node:path';
import { isThinking } from '../mock-api/blocks.js';
import { toJsonl } from '../support/play.js';
import {
  blocksSent,
  eachWithClient,
  expectOnlyPlanned,
  firstRequest,
  resultsSent,
  textOf,
} from './fork-support.js';
import { bash, call, isCompaction, read, reportingContext, say, think } from './model.js';

const textFile = (tag, lines = 400) =>
  Array.from({ length: lines }, (_, index) => `${tag} holds line ${index} of the notes`).join('\n');
const FILES = { 'a.txt': textFile('alpha'), 'b.txt': textFile('beta'), 'c.txt': textFile('gamma') };
const ALL_THINKING = ['Before.', 'The cut call.', 'After.', 'Last call.', 'Wrapping up.'];

const thinkingSent = (body) =>
  blocksSent(body)
    .filter(isThinking)
    .map(({ thinking }) => thinking);
const holds = (type) => (record) => record.message?.content?.some?.((block) => block.type === type);

describe.each([
  ['claude-opus-5-6', true],
  ['claude-opus-4-6', false],
])('%s', (model, binds) => {
  let sandbox, script, mock;
  const run = eachWithClient((made) => ({ sandbox, script, mock } = made), {
    files: FILES,
    model,
    allowedTools: ['Read', 'Bash'],
  });

  /** Three results that tier CB cuts, two of them parallel, with thinking on both sides. */
  function work(options, last = [think('Wrapping up.'), say('Done.')]) {
    script.queue(
      [think('Before.'), bash('true')],
      [think('The cut call.'), say('Looking.'), bash('cat a.txt'), bash('cat b.txt')],
      [think('After.'), bash('cat c.txt')],
      [think('Last call.'), bash('pwd')],
      last,
    );
    return run(options);
  }

  const PRUNE = ['--force', '--keep-last', '0'];
  async function prune(id, ...args) {
    const { code, stdout, stderr } = await sandbox.winnow(['prune', id, ...PRUNE, '--json', ...args]);
    expect([code, stderr]).toEqual([0, '']);
    return JSON.parse(stdout);
  }
  const resume = (id, options) => firstRequest(sandbox, mock, id, { model, ...options });

  /** Gives the fork's first request, once that has been compared with the source's. */
  async function forkAndCompare(id, cuts = 3) {
    const report = await prune(id);
    expect(report.stripped).toHaveLength(cuts);
    const body = await resume(report.fork.id);
    expectOnlyPlanned(await resume(id), body, report);
    return { body, report };
  }

  test('a fork sends less, keeps the thinking that it may, and goes on', async () => {
    const { body, report } = await forkAndCompare(await work());
    expect(thinkingSent(body)).toEqual(binds ? ALL_THINKING.slice(0, 2) : ALL_THINKING);
    const [forkTokens, sourceTokens] = mock.api.requests
      .slice(-2)
      .map((each) => mock.api.countTokens(each.body));
    expect(report.trade.D / (sourceTokens - forkTokens)).toBeCloseTo(1, 1);
    expect(report.contextTokens.after / forkTokens).toBeCloseTo(1, 1);

    script.queue([think('New.'), bash('head -300 a.txt')], [think('Newer.'), say('Seen.')]);
    await run({ resume: report.fork.id });
    const again = await forkAndCompare(report.fork.id, 1);
    expect(thinkingSent(again.body).at(-1)).toBe(binds ? 'New.' : 'Newer.');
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
    await forkAndCompare(id);
  });

  test('after a compaction, only what is still in context is cut', async () => {
    const id = await work({}, [say('Done.')]);
    await run({ resume: id, prompt: '/compact' });
    await work({ resume: id });
    await forkAndCompare(id);
  });

  test('a result that a compaction preserved is cut', async () => {
    script.queue([bash('true')], [bash('pwd')], reportingContext(990_000, [bash('cat a.txt')]));
    const id = await run();
    expect(mock.api.requests.some(({ body }) => isCompaction(body))).toBe(true);
    await forkAndCompare(id, 1);
  });

  test("the model gets a result back with the pointer's command, the source deleted", async () => {
    const id = await work();
    const { stdout } = await sandbox.winnow(['prune', id, ...PRUNE]);
    const [, fork] = /claude --resume (\S+)/.exec(stdout);
    const allowed = /--allowedTools "(.+)"/.exec(stdout)[1].split('" "');
    fs.rmSync(sandbox.transcriptPath(id));

    const recovered = async (allowedTools) => {
      script.queue((body) => {
        const pointer = resultsSent(body)
          .map(textOf)
          .findLast((text) => text.startsWith('[winnow:'));
        return [think('Fetch it.'), bash(/winnow recover [^\]]+/.exec(pointer)[0])];
      });
      await run({ resume: fork, allowedTools, args: ['--permission-mode', 'default'] });
      return textOf(resultsSent(mock.api.requests.at(-1).body).at(-1));
    };
    expect(await recovered(['Read'])).not.toContain('gamma');
    expect((await recovered(allowed)).slice(0, FILES['c.txt'].length)).toBe(FILES['c.txt']);
  });

  test('a near-limit session compacts on resume, and its fork does not', async () => {
    // A small window keeps the session small: all of it is real, and none of its usage is made up.
    const env = { CLAUDE_CODE_AUTO_COMPACT_WINDOW: '100000' };
    const big = Array.from({ length: 10 }, (_, index) => `big${index}.txt`);
    for (const name of big) fs.writeFileSync(join(sandbox.project, name), textFile(name, 650));
    script.queue(...big.map((name) => [bash(`cat ${name}`)]));
    const id = await run({ env: { DISABLE_AUTO_COMPACT: '1' } });
    const { fork } = await prune(id);
    expect(isCompaction(await resume(fork.id, { env }))).toBe(false);
    expect(isCompaction(await resume(id, { env }))).toBe(true);
  });

  test('a running session is refused, and the same session is not once it has ended', async () => {
    // The client writes its transcript a moment after the fact.
    const written = `until grep -rq tool_result ${sandbox.transcripts}; do sleep 0.05; done`;
    const pruning = `${written}; winnow prune latest --force --keep-last 0; echo "exit $?"`;
    script.queue([bash('cat a.txt')], [bash(pruning)]);
    const id = await run();
    expect(textOf(resultsSent(mock.api.requests.at(-1).body).at(-1))).toMatch(
      /the session is running[^]*--allow-running\nexit 3/,
    );
    expect((await prune(id)).status).toBe('written');
  });

  test('a fork resumes by its title, and can still edit a file whose Read was cut', async () => {
    const path = join(sandbox.project, 'a.txt');
    script.queue([read(path)], [bash('pwd')]);
    const { fork } = await prune(await run(), '--rule', 'M1', '--age', '0');
    script.queue([call('Edit', { file_path: path, old_string: 'line 7 of', new_string: 'line seven of' })]);
    const { customTitle } = sandbox.records(fork.id).at(-1);
    expect(await run({ resume: customTitle, allowedTools: ['Edit'] })).toBe(fork.id);
    expect(fs.readFileSync(path, 'utf8')).toContain('line seven of');
  });
});
