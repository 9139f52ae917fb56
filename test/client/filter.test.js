// The real client through the built proxy, against the same scripted session without it.
import fs from 'node:fs';
import { join } from 'node:path';
import { slugOf } from '../../lib/base/paths.ts';
import { startMock } from '../mock-api/index.js';
import { startFilter } from '../proxy/process.js';
import { createSandbox } from './harness.js';
import { bash, createModel, delegate, read, say, think } from './model.js';

const range = (from, to) => Array.from({ length: to - from }, (_, index) => from + index);
const prose = (tag, lines) => `note ${tag} says little\n`.repeat(lines);
const FILES = Object.fromEntries(
  range(0, 70).flatMap((index) => [
    [`logs/${index}.log`, prose(index, 300 + 40 * (index % 5))],
    [`docs/${index}.md`, prose(index, 500)],
  ]),
);

const cleanups = [];
afterEach(async () => {
  for (const cleanup of cleanups.splice(0).reverse()) await cleanup();
});

/** A client, a mock and, if there are `flags`, a proxy that is started afresh for each run of the client. */
async function createSession(model, flags) {
  const sandbox = createSandbox(FILES);
  const script = createModel();
  const mock = await startMock({ reply: script.reply });
  cleanups.push(sandbox.remove, mock.close);
  const session = {
    sandbox,
    script,
    api: mock.api,
    lastSent: () => JSON.stringify(mock.api.requests.at(-1).body.messages),
    ledger: () => fs.readFileSync(join(sandbox.env.HOME, '.winnow/filter.jsonl'), 'utf8'),
    async winnow(...args) {
      const { stdout, stderr, code } = await sandbox.winnow([...args, '--json']);
      expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
      return JSON.parse(stdout);
    },
    async run(turns, { direct = !flags, ...options } = {}) {
      script.queue(...turns);
      const proxy = direct ? undefined : await startFilter(sandbox, mock.url, flags);
      const allowedTools = ['Read', 'Bash', 'Agent'];
      const running = sandbox.run({
        url: (proxy ?? mock).url,
        model,
        allowedTools,
        resume: session.id,
        ...options,
      });
      const { code, sessionId } = await running.finally(() => proxy?.close());
      expect(mock.api.rejections.map(({ error }) => error)).toEqual([]);
      expect([code, script.pending()]).toEqual([0, 0]);
      session.id = sessionId;
    },
  };
  return session;
}

/** Plays a session with and without the filter, and holds `savings` to the difference between the bills. */
async function compare(model, flags, play) {
  const [plain, filtered] = [await createSession(model), await createSession(model, flags)];
  await play(plain);
  await play(filtered);
  const savedUsd = plain.api.billUsd() - filtered.api.billUsd();
  const savings = await filtered.winnow('savings');
  expect(filtered.api.requests).toHaveLength(plain.api.requests.length);
  expect(savings).toMatchObject({ unjoined: 0, unpriced: 0 });
  expect(savedUsd).toBeGreaterThan(0);
  expect(Math.abs(savings.netUsd / savedUsd - 1)).toBeLessThan(0.05);
  return filtered;
}

async function resumeForkDirectly(session) {
  const { fork } = await session.winnow('prune', session.id, '--force');
  await session.run([[think('Carry on.'), bash('pwd')]], { resume: fork.id, direct: true });
  expect(session.lastSent()).toContain('[winnow: ');
}

function look(index) {
  const calls = [bash(`cat logs/${index}.log`)];
  if (index % 4 === 1) calls.push(bash(`head -n 200 docs/${index}.md`), bash('ls logs docs'));
  return index % 5 === 0 ? [think(`What is in log ${index}?`), say('Looking.'), ...calls] : calls;
}

describe.each([
  ['claude-opus-5-6', ['--allow-bound']],
  ['claude-opus-4-6', []],
])('%s', (model, flags) => {
  test('50 requests with parallel calls, a subagent, a compaction and restarts; then a fork without the proxy', async () => {
    const session = await compare(model, flags, async ({ run, script }) => {
      script.queueSubagent(...range(60, 65).map(look), 'Nothing there.');
      await run([...range(0, 12).map(look), [delegate('Read the last logs.')], ...range(12, 16).map(look)]);
      await run(range(16, 22).map(look));
      await run([], { prompt: '/compact' });
      await run(range(22, 32).map(look));
      await run(range(32, 40).map(look));
    });
    expect(session.api.requests.length).toBeGreaterThanOrEqual(50);
    expect(session.ledger()).toMatch(/"event":"drop".*"agent":/);

    const [, id, pointer] = /winnow recover ([\w-]+) (\w+)/.exec(session.lastSent());
    expect((await session.sandbox.winnow(['recover', id, pointer])).stdout).toMatch(
      /^note \d+ says little\n/,
    );
    await resumeForkDirectly(session);
  });

  test('a long session under auto makes a warm cut; then a fork without the proxy', async () => {
    const session = await compare(model, [...flags, '--policy', 'auto'], async ({ run, sandbox }) => {
      const study = (index) => [
        ...(index % 7 === 0 ? [think(`What does page ${index} say?`)] : []),
        index % 3 === 0
          ? read(join(sandbox.project, `docs/${index}.md`))
          : bash(index % 3 === 1 ? `cat logs/${index}.log | head -n 50` : 'pwd'),
      ];
      await run(range(0, 40).map(study));
      await run(range(40, 70).map(study));
    });
    const cuts = session.ledger().match(/"event":"cut".*/g);
    expect(cuts.filter((line) => !line.includes('"cold"'))).not.toEqual([]);
    await resumeForkDirectly(session);
  });
});

test('the client names the folder of a long project path as we do', async () => {
  const { sandbox } = await createSession('claude-opus-4-6');
  const mock = await startMock({ reply: createModel().reply });
  cleanups.push(mock.close);
  const cwd = join(sandbox.project, 'é'.repeat(100), 'b'.repeat(120));
  fs.mkdirSync(cwd, { recursive: true });
  await sandbox.run({ url: mock.url, cwd });
  expect(fs.readdirSync(join(sandbox.config, 'projects'))).toContain(slugOf(cwd));
});

test('a model that binds thinking passes untouched by default', async () => {
  const session = await createSession('claude-opus-5-6', []);
  await session.run(range(0, 4).map(look));
  expect(session.lastSent()).not.toContain('[winnow: ');
  expect(session.ledger()).toBe('');
});
