// Real transcripts, folded and resumed in the real client. WINNOW_CORPUS names a folder laid out like `projects`.
import fs from 'node:fs';
import { basename } from 'node:path';
import { readTranscript } from '../../lib/transcript/read.ts';
import { parsedLines } from '../bench/inputs.js';
import { startMock } from '../mock-api/index.js';
import { AS_BINDING, CORPUS, optionsFor, PATHS } from './corpus.js';
import { expectSameTail, logSent } from './fold-support.js';
import { blocksSent, firstRequest } from './fork-support.js';
import { createSandbox } from './harness.js';

const MIN_FOLDS = 100;
const MAX_ABOVE_PREFIX_TOKENS = 45_000;
const totals = { folds: 0, tailBlocks: 0, prompts: 0, mostAbovePrefixTokens: 0 };

/** The plain prompts that the source sends, found with none of winnow's reader. */
function promptsIn(records, sourceBody) {
  const sent = new Set(blocksSent(sourceBody).map(({ text }) => text?.trim()));
  return records
    .filter(({ type, isMeta, isCompactSummary }) => type === 'user' && !isMeta && !isCompactSummary)
    .flatMap(({ message }) => [message.content].flat().map((block) => block.text ?? block))
    .filter((text) => typeof text === 'string' && !/^\s*[<[]/.test(text) && sent.has(text.trim()));
}

async function check(path, relabel, sandbox, mock) {
  const id = basename(path, '.jsonl');
  fs.writeFileSync(sandbox.transcriptPath(id), relabel(fs.readFileSync(path, 'latin1')), 'latin1');
  const options = optionsFor(readTranscript(sandbox.transcriptPath(id)).current);
  const records = parsedLines(fs.readFileSync(path, 'utf8'));
  const { code, stdout } = await sandbox.winnow(['fold', id, '--json']);
  expect(code).toBe(0);
  const report = JSON.parse(stdout);
  if (!report.fork) return;

  const forkBody = await firstRequest(sandbox, mock, report.fork.id, options);
  const sourceBody = await firstRequest(sandbox, mock, id, options);
  logSent(forkBody);
  totals.tailBlocks += expectSameTail(sourceBody, forkBody, report).length;
  const sent = blocksSent(forkBody)
    .map(({ text }) => text)
    .join('\n');
  const prompts = promptsIn(records, sourceBody);
  const { shortened, leftOut } = report.kept.usersWords;
  expect(prompts.filter((text) => !sent.includes(text.trim())).length).toBeLessThanOrEqual(
    shortened + leftOut,
  );
  totals.prompts += prompts.length;
  totals.folds++;

  await sandbox.run({ url: mock.url, ...options });
  const above = mock.api.countTokens(forkBody) - mock.api.countTokens(mock.api.requests.at(-1).body);
  expect(above).toBeLessThanOrEqual(MAX_ABOVE_PREFIX_TOKENS);
  totals.mostAbovePrefixTokens = Math.max(totals.mostAbovePrefixTokens, above);
}

(CORPUS ? describe : describe.skip)('the corpus', () => {
  for (const [name, relabel] of Object.entries({
    'as recorded': (text) => text,
    'as a binding model': AS_BINDING,
  })) {
    for (const path of PATHS) {
      test(`${basename(path)} folds and resumes, ${name}`, async () => {
        const [sandbox, mock] = [createSandbox(), await startMock()];
        try {
          await check(path, relabel, sandbox, mock);
        } finally {
          await mock.close();
          sandbox.remove();
        }
      });
    }
  }

  test(`at least ${MIN_FOLDS} folds were resumed`, () => {
    process.stdout.write(`${JSON.stringify(totals)}\n`);
    expect(totals.folds).toBeGreaterThanOrEqual(MIN_FOLDS);
  });
});
