// Looking back from inside the real client, and resuming sessions that a plugin compacted in place.
import fs from 'node:fs';
import { recordId } from '../../lib/engine/record-pointer.ts';
import { readTranscript } from '../../lib/transcript/read.ts';
import { startMock } from '../mock-api/index.js';
import { toJsonl } from '../support/play.js';
import { SESSION } from '../support/records.js';
import { filler } from '../support/scripts.js';
import { editedInPlace, foldedTwice, LOG, Session } from '../transcript/in-place.js';
import {
  blocksSent,
  expectOnlyPlanned,
  expectSameResults,
  firstRequest,
  resultsSent,
  textOf,
} from './fork-support.js';
import { logSent } from './fold-support.js';
import { createSandbox } from './harness.js';
import { bash, createModel, read } from './model.js';

const PIXEL =
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==';

let sandbox, model, mock;
beforeEach(async () => {
  sandbox = createSandbox();
  model = createModel();
  mock = await startMock({ reply: model.reply });
});
afterEach(async () => {
  await mock.close();
  sandbox.remove();
});

function install({ records }) {
  fs.writeFileSync(sandbox.transcriptPath(SESSION), toJsonl(records));
  return sandbox.transcriptPath(SESSION);
}

const lastResult = (body) => resultsSent(body).at(-1);

test('a model finds a folded result, reads it in pages, and sees a folded image', async () => {
  const long = `${filler('long', 40_000)}the needle`;
  const image = { type: 'image', source: { type: 'base64', media_type: 'image/png', data: PIXEL } };
  install(
    new Session()
      .say('u', [image])
      .use(['a'], () => long)
      .answer('x')
      .compact('k')
      .hook('log', LOG),
  );
  const seen = [];
  const then = (pattern, next) => (body) => {
    seen.push(textOf(lastResult(body)));
    return [next(pattern.exec(seen.at(-1))[1])];
  };
  model.queue(
    [bash(`winnow search ${SESSION} 'the needle'`)],
    then(/whole of one: (.*)/, bash),
    then(/; see (winnow .*)]/, bash),
    then(/(needle)/, () => bash(`winnow recover ${SESSION} ${recordId('ra')} | wc -c`)),
    then(/(\d+)/, () => bash(`winnow recover ${SESSION} ${recordId('u')}`)),
    then(/read (.*)]/, read),
  );
  await firstRequest(sandbox, mock, SESSION, { allowedTools: ['Bash(winnow:*)', 'Bash(wc:*)'] });
  expect(seen[1].replace(/\n\[winnow: .*/, '') + seen[2]).toBe(long);
  expect(Number(seen[3])).toBe(long.length);
  expect(lastResult(mock.api.requests.at(-1).body).content).toMatchObject([{ type: 'image' }]);
});

test.each([
  ['folded twice', foldedTwice, ['u', LOG, 'y', 'w', 'Carry on.', 'z']],
  ['edited by another plugin', editedInPlace, ['u', 'z']],
])('the client sends what we read of a session %s in place', async (_, make, texts) => {
  const { current } = readTranscript(install(make()));
  const body = await firstRequest(sandbox, mock, SESSION);
  expectSameResults(current, body);
  const sent = blocksSent(body).map(({ text }) => text?.trim());
  expect(sent.filter((text) => [...texts, 'x', 'v'].includes(text))).toEqual(texts);
});

test('a prune of what a fold in place kept resumes', async () => {
  const session = new Session()
    .say('u')
    .use(['a'])
    .use(['b', 'c'], (id) => filler(id, 9000));
  install(
    session.compact('k').hook('log', LOG).copy('b', 'c', 'rb', 'rc').hook('on', 'Carry on.').answer('z'),
  );
  const report = JSON.parse(
    (await sandbox.winnow(['prune', SESSION, '--keep-last', '0', '--force', '--json'])).stdout,
  );
  expect(report.stripped).toHaveLength(2);
  expectOnlyPlanned(
    await firstRequest(sandbox, mock, SESSION),
    await firstRequest(sandbox, mock, report.fork.id),
    report,
  );
});

test('a fold of a session that was folded in place resumes, with a log of the originals', async () => {
  const session = new Session()
    .say('u')
    .use(['a'])
    .use(['big'], () => filler('big', 200_000))
    .use(['b', 'c']);
  session
    .compact('k')
    .copy('u')
    .hook('log', LOG)
    .copy('big', 'rbig', 'b', 'c', 'rb', 'rc')
    .hook('on', 'Carry on.');
  session.contextTokens = 100_000;
  install(session.use(['d']).answer('z'));
  const { fork } = JSON.parse((await sandbox.winnow(['fold', SESSION, '--json'])).stdout);
  const body = await firstRequest(sandbox, mock, fork.id);
  expect(resultsSent(body).map(textOf)).toEqual(['output of d']);
  expect(logSent(body).match(/^r\w+(?= Glob)/gm)).toEqual(['a', 'big', 'b', 'c'].map(recordId));
  expectSameResults(readTranscript(fork.path).current, body);
});
