// Real transcripts, forked and resumed in the real client. WINNOW_CORPUS names a folder laid out like `projects`.
import fs from 'node:fs';
import { basename, join } from 'node:path';
import { sessionsIn } from '../../lib/transcript/locate.ts';
import { readTranscript } from '../../lib/transcript/read.ts';
import { startMock } from '../mock-api/index.js';
import { expectOnlyPlanned, expectSameResults, firstRequest } from './fork-support.js';
import { createSandbox } from './harness.js';

const CORPUS = process.env.WINNOW_CORPUS;
const folders = CORPUS ? fs.readdirSync(CORPUS).map((name) => join(CORPUS, name)) : [];
const PATHS = sessionsIn(folders)
  .map(({ path }) => path)
  .sort();

/** A session that was near the usual limit needs the long window, or the client sends nothing. */
const LONG_WINDOW_FROM_TOKENS = 150_000;

function optionsFor({ turns }) {
  const usage = turns.findLast(({ request }) => request)?.request.usage;
  const long = usage && usage.input + usage.read + usage.write5m + usage.write1h > LONG_WINDOW_FROM_TOKENS;
  // On any model but its own, the client would leave out a session's thinking by itself.
  const { model } = turns.at(-1);
  return { model: model && model + (long ? '[1m]' : ''), env: { DISABLE_AUTO_COMPACT: '1' } };
}

(CORPUS ? describe : describe.skip).each([
  { name: 'as recorded', prunes: ['--tier CB', '--tier CBA'], relabel: (text) => text, minForks: 100 },
  {
    // Real signatures cannot be verified, but this shows that thinking leaves real trees cleanly.
    name: 'relabelled as a model that binds thinking',
    prunes: ['--policy auto'],
    relabel: (text) => text.replace(/"model":"claude-[^"]*"/g, '"model":"claude-opus-5-6"'),
    minForks: 50,
  },
])('$name', ({ name, prunes, relabel, minForks }) => {
  const totals = { sources: 0, forks: 0, distinctForks: 0, pointers: 0, thinkingBlocks: 0 };

  async function check(path, sandbox, mock) {
    const id = basename(path, '.jsonl');
    fs.writeFileSync(sandbox.transcriptPath(id), relabel(fs.readFileSync(path, 'latin1')), 'latin1');
    const { current } = readTranscript(sandbox.transcriptPath(id));
    // Resuming appends to a file, so all forks are made first, and are kept aside: two tiers may give the same one.
    const reports = [];
    for (const args of prunes) {
      const forced = [...args.split(' '), '--force', '--out', sandbox.root, '--json'];
      const { code, stdout } = await sandbox.winnow(['prune', id, ...forced]);
      expect(code).toBe(0);
      reports.push(JSON.parse(stdout));
    }

    const options = optionsFor(current);
    const sourceBody = await firstRequest(sandbox, mock, id, options);
    expectSameResults(current, sourceBody);
    totals.sources++;

    const forked = reports.filter(({ fork }) => fork);
    for (const report of forked) {
      const forkBody = await firstRequest(sandbox, mock, sandbox.install(report.fork.path), options);
      expectOnlyPlanned(sourceBody, forkBody, report);
      totals.forks++;
      totals.pointers += report.stripped.length;
      totals.thinkingBlocks += report.thinking.blocks;
    }
    totals.distinctForks += new Set(forked.map(({ fork }) => fork.id)).size;
  }

  for (const path of PATHS) {
    test(`${basename(path)} and its forks resume alike`, async () => {
      const [sandbox, mock] = [createSandbox(), await startMock()];
      try {
        await check(path, sandbox, mock);
      } finally {
        await mock.close();
        sandbox.remove();
      }
    });
  }

  test(`at least ${minForks} forks were resumed`, () => {
    process.stdout.write(`${name}: ${JSON.stringify(totals)}\n`);
    expect(totals.forks).toBeGreaterThanOrEqual(minForks);
  });
});
