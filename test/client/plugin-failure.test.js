// When winnow cannot fold, the session goes on as it would without the plugin.
import fs from 'node:fs';
import { join } from 'node:path';
import { textOf } from './fork-support.js';
import { bash, reportingContext } from './model.js';
import {
  eachWithProject,
  foldLines,
  HOUR_MS,
  isFolded,
  lastResult,
  LIVE_MODES,
  MANAGED,
  MODES,
  count,
  SMALL_WINDOW,
  textSent,
} from './plugin-support.js';
import { until } from './terminal.js';

let project;
eachWithProject((made) => (project = made));

const helper = () => join(project.copyOfPlugin(), 'plugin-helper.cjs');
/** Only folding is broken, so that the policy still asks for one. */
const onFold = (code) => () => {
  fs.renameSync(helper(), `${helper()}.real.cjs`);
  const pass = `require('child_process').execFileSync(process.execPath, [__filename + '.real.cjs'], { input })`;
  fs.writeFileSync(
    helper(),
    `const input = require('fs').readFileSync(0, 'utf8');
    if (JSON.parse(input).ask === 'fold') { ${code} } else process.stdout.write(${pass});`,
  );
};
const MISHAPS = {
  'is missing': () => fs.rmSync(helper()),
  'is slow': onFold('setTimeout(() => {}, 60_000)'),
  crashes: onFold('process.abort()'),
  'answers nonsense': onFold(`console.log('{"log": 7}')`),
};

const full = (tokens = 380_000) => reportingContext(tokens, [bash('echo full')]);
const printThreshold = () => [
  bash('echo "[$CLAUDE_AUTOCOMPACT_PCT_OVERRIDE$CLAUDE_CODE_AUTO_COMPACT_WINDOW]"'),
];
const OPTIONS = { allowed: ['Read', 'Bash'] };

/** A session that the policy wants folded at its next prompt. */
async function coldSession(mode, options) {
  const session = await project.start(mode, { ...OPTIONS, ...options });
  await session.ask('Read the manual', ...project.reading(18));
  const resume = session.id();
  await session.close();
  project.wait(resume, 2 * HOUR_MS);
  return resume;
}

describe.each(MODES)('in %s mode', (mode) => {
  test.each(Object.keys(MISHAPS))(
    'if winnow %s, our fold is skipped and the client gets its summary',
    async (mishap) => {
      const resume = await coldSession(mode);
      MISHAPS[mishap]();
      const session = await project.start(mode, { ...OPTIONS, resume });
      expect(textSent(await session.ask('Go on', printThreshold()))).toContain('page0 line1');
      expect(textOf(lastResult(project.requests().at(-1)))).toBe('[]');
      expect([project.summaries(), project.boundaries(resume)]).toEqual([0, 0]);

      await session.ask('Fill up', full());
      expect([project.summaries(), project.boundaries(resume)]).toEqual([1, 1]);
      await session.shows(/No fold, so the client writes its summary/);
    },
  );

  test('a transcript that has lost what would be folded away is not folded', async () => {
    const session = await project.start(mode === 'print' ? 'pipe' : mode, OPTIONS);
    await session.ask('Read the manual', ...project.reading(12));
    await session.ask('Thanks');
    const path = project.transcriptPath(session.id());
    await until(() => project.transcript(session.id()).includes('answer 2'));
    fs.writeFileSync(path, project.transcript(session.id()).replace(/^.*page1 line1 .*\n/m, ''));
    await session.command('/compact');
    expect(project.summaries()).toBe(1);
    expect(await foldLines(session)).toEqual([]);
  });

  test('a session with no transcript is not folded', async () => {
    const unsaved = { ...OPTIONS, env: { CLAUDE_CODE_SKIP_PROMPT_HISTORY: '1' } };
    const session = await project.start(mode, unsaved);
    await session.ask('Read the manual', ...project.reading(12), full());
    expect(fs.readdirSync(project.transcripts).filter((name) => name.endsWith('.jsonl'))).toEqual([]);
    expect(project.requests().some(isFolded)).toBe(false);
    expect(project.summaries()).toBe(1);
  });

  test('a context that is full again just after a fold gets the summary', async () => {
    const session = await project.start(mode, { ...OPTIONS, env: SMALL_WINDOW });
    await session.ask('Read the manual', ...project.reading(12), full(120_000), full(120_000));
    expect(await foldLines(session)).toHaveLength(1);
    expect([project.summaries(), project.boundaries(session.id())]).toEqual([1, 2]);
  });

  test('under managed settings no summary is bought, and the user is told once', async () => {
    const resume = await coldSession(mode, { plugin: false, args: MANAGED });
    const session = await project.start(mode, { ...OPTIONS, args: MANAGED, resume });
    await session.ask('Go on', printThreshold());
    expect(textOf(lastResult(project.requests().at(-1)))).toBe('[]');
    await session.ask('And on');
    expect(count(await session.screen(), '/winnow-fold folds to a fork')).toBe(1);
    expect([project.summaries(), project.boundaries(resume)]).toEqual([0, 0]);
    const later = await project.start(mode, { args: MANAGED });
    await later.ask('Hello');
    expect(await later.screen()).not.toContain('/winnow-fold');
  });

  test("the user's own threshold is put back, after a fold and where none can come", async () => {
    const resume = await coldSession(mode);
    for (const [more, folds] of [
      [{ DISABLE_AUTO_COMPACT: '1' }, 0],
      [{}, 1],
    ]) {
      const env = { CLAUDE_AUTOCOMPACT_PCT_OVERRIDE: '85', ...more };
      const session = await project.start(mode, { ...OPTIONS, resume, env });
      await session.ask('Go on', printThreshold());
      expect(textOf(lastResult(project.requests().at(-1)))).toBe('[85]');
      expect(project.boundaries(resume)).toBe(folds);
      await session.close();
      project.wait(resume, 2 * HOUR_MS);
    }
    expect(fs.existsSync(join(project.config, 'settings.json'))).toBe(false);
  });
});

test.each(LIVE_MODES)('in %s mode, a fold that failed is not tried at every prompt', async (mode) => {
  const resume = await coldSession(mode);
  const tries = join(project.root, 'tries');
  onFold(`require('fs').appendFileSync('${tries}', 'x'); process.exit(1)`)();
  const session = await project.start(mode, { ...OPTIONS, resume });
  await session.ask('Go on', ...project.reading(12));
  for (const line of ['And on', 'Further']) await session.ask(line);
  expect(fs.readFileSync(tries, 'utf8').length).toBeLessThanOrEqual(2);
  expect(project.summaries()).toBe(0);
});

test('under managed settings, /winnow-fold folds to a fork and switches to it', async () => {
  const session = await project.start('terminal', { args: MANAGED });
  await session.ask('Read the manual', ...project.reading(14));
  const source = session.id();
  await session.enter('/winnow-fold');
  await session.shows(/Folded \d+k tokens to \d+k in a fork/);
  const after = await session.ask('Go on');
  expect(session.id()).not.toBe(source);
  expect(isFolded(after)).toBe(true);
  expect(textSent(after)).not.toContain('page0 line1');
  expect([project.summaries(), project.boundaries(source)]).toEqual([0, 0]);
});

test('/winnow-unfold switches to a fork with the fold undone', async () => {
  const session = await project.start('terminal');
  await session.ask('Read the manual', ...project.reading(14));
  await session.command('/compact');
  await session.ask('After the fold');
  await session.enter('/winnow-unfold');
  await session.shows('with the last fold undone');
  const after = await session.ask('Go on');
  expect(isFolded(after)).toBe(false);
  expect(textSent(after)).toMatch(/page0 line1[^]*After the fold/);
});
