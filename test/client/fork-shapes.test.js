// Rare shapes of transcript, which no recording gives: the reader must find the results that the client sends.
import fs from 'node:fs';
import { readTranscript } from '../../lib/transcript/read.ts';
import { startMock } from '../mock-api/index.js';
import { uuidFrom } from '../support/play-recorder.js';
import { toJsonl } from '../support/play.js';
import { SESSION } from '../support/records.js';
import { broken, COMPACTIONS, SHAPES } from '../transcript/shapes.js';
import { expectSameResults, firstRequest } from './fork-support.js';
import { createSandbox } from './harness.js';

/** With real UUIDs for their short names, and a second between them. */
function lifelike(records) {
  const revive = (key, value) => {
    if (key === 'uuids') return value.map(uuidFrom);
    return /uuid$/i.test(key) && value ? uuidFrom(value) : value;
  };
  const stamped = records.map((record) =>
    record.timestamp
      ? { ...record, timestamp: new Date(Date.parse(record.timestamp) + records.indexOf(record) * 1000) }
      : record,
  );
  return JSON.parse(JSON.stringify(stamped), revive);
}

test.each([...SHAPES, ...COMPACTIONS, ['a broken chain', broken]])('%s', async (_, records) => {
  const [sandbox, mock] = [createSandbox(), await startMock()];
  try {
    const path = sandbox.transcriptPath(SESSION);
    fs.writeFileSync(path, toJsonl(lifelike(records)));
    const { current } = readTranscript(path);
    const body = await firstRequest(sandbox, mock, SESSION, { model: 'claude-opus-4-6' });
    expectSameResults(current, body);
  } finally {
    await mock.close();
    sandbox.remove();
  }
});
