// A crash can leave NUL bytes in a transcript. The whole records beside them still count.
import fs from 'node:fs';
import { ID, recorded, TEXTS } from '../fork/sessions.js';
import { readRecords, scratch } from '../support/cli.js';

const NULS = '\0'.repeat(300);
const uuids = (records) => records.map(({ uuid }) => uuid).filter(Boolean);

test.each([
  ['before records', (line) => `${NULS}${line}\n`, /^$/],
  ['after records', (line) => `${line}${NULS}\r\n`, /^$/],
  ['between records', (line, index) => line + (index % 3 === 2 ? '\n' : NULS), /^$/],
  ['after a torn record', (line) => `{"type":"user","message":{"con${NULS}${line}\n`, /:1: part of a record/],
  ['before the end of a torn record', (line) => `${line}${NULS}tent":"x"}}\n`, /:1: part of a record/],
])('NUL bytes %s lose nothing in a bill, a fork or recover', async (_, spoil, warning) => {
  const home = scratch();
  const records = await recorded();
  const path = home.write(records);
  const { requests, billUsd } = home.json(['replay', path]);
  const { stripped } = home.json(['prune', ID, '--dry-run']);
  fs.writeFileSync(path, records.map((record, index) => spoil(JSON.stringify(record), index)).join(''));

  expect(home.json(['replay', path])).toMatchObject({ requests, billUsd });
  expect(home.run(['inspect', ID]).stderr).toMatch(warning);
  expect(home.json(['sessions']).sessions).toMatchObject([{ id: ID }]);
  expect(home.run(['recover', ID, stripped[0].toolUseId]).stdout).toBe(TEXTS[0]);
  const pruned = home.json(['prune', ID]);
  expect(pruned.stripped).toEqual(stripped);
  expect(uuids(readRecords(pruned.fork.path))).toEqual(uuids(records));
  expect(home.run(['recover', pruned.fork.id, stripped[0].pointer]).stdout).toBe(TEXTS[0]);
});
