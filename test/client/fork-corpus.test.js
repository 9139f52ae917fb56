// Real transcripts, forked and resumed in the real client. WINNOW_CORPUS names a folder laid out like `projects`.
import fs from 'node:fs';
import { basename } from 'node:path';
import { readTranscript } from '../../lib/transcript/read.ts';
import { startMock } from '../mock-api/index.js';
import { AS_BINDING, CORPUS, optionsFor, PATHS } from './corpus.js';
import { expectOnlyPlanned, expectSameResults, firstRequest } from './fork-support.js';
import { createSandbox } from './harness.js';

(CORPUS ? describe : describe.skip).each([
  { name: 'as recorded', prunes: ['--tier CB', '--tier CBA'], relabel: (text) => text, minForks: 100 },
  {
    // Real signatures cannot be verified, but this shows that thinking leaves real trees cleanly.
    name: 'relabelled as a model that binds thinking',
    prunes: ['--policy auto'],
    relabel: AS_BINDING,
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
