// The `fold` policy, at a prompt.
import fs from 'node:fs';
import { dirname, join } from 'node:path';
import { bash, call } from './model.js';
import {
  eachWithProject,
  foldLines,
  heldCall,
  HOUR_MS,
  isFolded,
  LIVE_MODES,
  MODES,
  textSent,
  tokensSent,
} from './plugin-support.js';
import { until } from './terminal.js';

let project;
eachWithProject((made) => (project = made));

/** Enough for a fold when the cache is cold, and too little when it is warm. */
const MIDDLING = 11;
const LARGE = 28;

async function closedSession(mode, pages, options) {
  const session = await project.start(mode, options);
  await session.ask('Read the manual', ...project.reading(pages));
  const id = session.id();
  await session.close();
  return id;
}

describe.each([...new Set([...MODES, ...LIVE_MODES])])('in %s mode', (mode) => {
  test('a warm session is folded once that pays, and not again until it has grown', async () => {
    const session = await project.start(mode);
    await session.ask('Read the manual', ...project.reading(MIDDLING));
    expect(isFolded(await session.ask('Read on', ...project.reading(LARGE - MIDDLING)))).toBe(false);
    const folded = await session.ask('Sum it up');
    await session.shows(
      /Folded \d+k tokens to \d+k, as that saves more than it costs\. To undo: .*winnow unfold/,
    );
    expect(textSent(folded)).toMatch(/\[winnow fold\][^]*Sum it up/);
    expect(tokensSent(folded)).toBeLessThan(60_000);
    expect(folded.usage.cache_read_input_tokens).toBeGreaterThan(10_000);
    for (const line of ['More', 'Still more', 'Even more', 'Enough'])
      await session.ask(line, ...project.reading(1));
    expect(await foldLines(session)).toHaveLength(1);
    expect([project.boundaries(session.id()), project.summaries()]).toEqual([1, 0]);
  });
});

describe.each(MODES)('in %s mode', (mode) => {
  test.each([
    ['pays', MIDDLING, true, true],
    ['cold', MIDDLING, true, true],
    ['cold', LARGE, false, false],
    ['off', LARGE, true, false],
    ['pays', 1, true, false],
  ])(
    'with the option %s and %i pages read, cold: %s, a prompt folds: %s',
    async (fold, pages, cold, folds) => {
      project.chooseFold(fold);
      const resume = await closedSession(mode, pages);
      if (cold) project.wait(resume, 2 * HOUR_MS);
      const session = await project.start(mode, { resume });
      expect(isFolded(await session.ask('Go on'))).toBe(folds);
      if (folds) await session.shows(/Folded .*, as the cache was cold/);
      expect(project.summaries()).toBe(0);
    },
  );

  test('a session from before the plugin is judged by its transcript, and so is its cache of an hour', async () => {
    const env = { CLAUDE_CODE_PROMPT_CACHE_TTL: '1h' };
    const resume = await closedSession(mode, MIDDLING, { plugin: false, env });
    for (const [ms, folds] of [
      [HOUR_MS / 2, false],
      [2 * HOUR_MS, true],
    ]) {
      project.wait(resume, ms);
      const session = await project.start(mode, { resume, env });
      expect(isFolded(await session.ask('Go on'))).toBe(folds);
      await session.close();
    }
  });

  test('a fold that the user undid is not made again', async () => {
    const id = await closedSession(mode, LARGE);
    const folding = await project.start(mode, { resume: id });
    expect(isFolded(await folding.ask('Go on'))).toBe(true);
    await folding.close();
    const resume = (await project.winnow(['unfold', id, '--print-id'])).stdout.trim();
    const session = await project.start(mode, { resume });
    for (const line of ['Once more', 'And again'])
      expect(textSent(await session.ask(line))).toContain('page0 line1');
  });
});

test.each(LIVE_MODES)(
  'in %s mode, a session from before the plugin is read before its first prompt',
  async (mode) => {
    const resume = await closedSession(mode, MIDDLING, { plugin: false });
    project.wait(resume, 2 * HOUR_MS);
    const [helper, log] = [join(project.copyOfPlugin(), 'plugin-helper.cjs'), join(project.root, 'asked')];
    fs.renameSync(helper, `${helper}.real.cjs`);
    fs.writeFileSync(
      helper,
      `const input = require('fs').readFileSync(0, 'utf8');
    require('fs').appendFileSync('${log}', JSON.parse(input).ask + ' ');
    process.stdout.write(require('child_process').execFileSync(process.execPath, [__filename + '.real.cjs'], { input }));`,
    );
    const session = await project.start(mode, { resume });
    await until(() => fs.existsSync(log));
    expect(isFolded(await session.ask('Go on'))).toBe(true);
    expect(fs.readFileSync(log, 'utf8')).toBe('figures fold ');
  },
);

test.each(['claude-opus-4-6', 'claude-sonnet-4-5', 'claude-haiku-4-5', 'claude-sonnet-5-6'])(
  'a cold session folds on %s',
  async (model) => {
    const args = ['--model', model];
    const resume = await closedSession('print', 16, { args });
    project.wait(resume, 2 * HOUR_MS);
    expect(isFolded(await (await project.start('print', { resume, args })).ask('Go on'))).toBe(true);
  },
);

/** Another plugin, which holds the main thread's compaction up until a subagent's has come too. */
function dawdler() {
  const folder = join(project.root, 'dawdler');
  const source = `let seen = false;
    export function register(on) {
      on('session.compact', async ($, event, next) => {
        if (event.agentId) seen = true;
        while (!seen) await $.clock.sleep(20);
        return next(event);
      });
    }`;
  for (const [path, text] of [
    ['.claude-plugin/plugin.json', '{"name": "dawdler"}'],
    ['hooks/hooks.json', '{"modules": ["./mod.js"]}'],
    ['hooks/mod.js', source],
  ]) {
    fs.mkdirSync(dirname(join(folder, path)), { recursive: true });
    fs.writeFileSync(join(folder, path), text);
  }
  return folder;
}

test.each(LIVE_MODES)('in %s mode, a fold at a prompt leaves a running subagent alone', async (mode) => {
  const args = ['--plugin-dir', dawdler()];
  const session = await project.start(mode, { args, allowed: ['Read', 'Agent', 'Bash'] });
  const held = heldCall(project, 'subagent');
  let isFoldDone = false;
  const busy = () => (isFoldDone || project.model.queueSubagent(busy), [bash('true')]);
  project.model.queueSubagent(...project.reading(10), [held.call], busy);
  const background = { description: 'Read', prompt: 'Read it all', subagent_type: 'general-purpose' };
  await session.ask('Read the manual', ...project.reading(LARGE), [
    call('Agent', { ...background, run_in_background: true }),
  ]);
  await held.started();
  held.release();
  const folded = await session.ask('Sum it up');
  isFoldDone = true;
  await until(() => project.transcript(session.id()).includes('<status>completed'), session.screen);
  expect(isFolded(folded)).toBe(true);
  expect(project.subagentRequests().some(isFolded)).toBe(false);
  expect(textSent(project.subagentRequests().at(-1))).toContain('page0 line1');
  expect(project.summaries()).toBe(0);
});

test("winnow statusline shows in the client's status line", async () => {
  project.writeSettings({
    statusLine: { type: 'command', command: 'winnow statusline', refreshInterval: 1 },
  });
  const session = await project.start('terminal');
  await session.ask('Read the manual', ...project.reading(MIDDLING));
  await session.shows(
    /\d+k tokens · cache expires in \d min · a fold would free about \d+k and save \$[\d.]+ a request/,
  );
  await session.command('/compact');
  await session.ask('Go on');
  await session.shows(/\d+k tokens · cache expires in \d min · nothing to fold yet/);
});
