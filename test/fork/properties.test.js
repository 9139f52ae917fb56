// What holds of every fork, over generated sessions. Judged from the records alone, not by the product's reader.
import fs from 'node:fs';
import fc from 'fast-check';
import { recover } from '../../lib/api/recover.ts';
import { withFile } from '../../lib/base/lines.ts';
import { Models } from '../../lib/cost/models.ts';
import { callOnlyId } from '../../lib/engine/pointer.ts';
import { asResumed, decide } from '../../lib/fork/session.ts';
import { prunedFork } from '../../lib/fork/pruned.ts';
import { writeFork } from '../../lib/fork/write.ts';
import { actionsIn } from '../../lib/ledger/actions.ts';
import { noObjection, pruner } from '../../lib/policy/pruner.ts';
import { readOpenTranscript } from '../../lib/transcript/read.ts';
import { selectRules } from '../../rules/index.ts';
import { createApi } from '../mock-api/index.js';
import { readRecords, scratch } from '../support/cli.js';
import { playOnMock } from '../support/play.js';
import { scripts, seeded, STUB } from '../support/scripts.js';
import { BINDING, blocksIn } from './sessions.js';

const box = scratch();
// The task lists of forks are looked for there.
process.env.CLAUDE_CONFIG_DIR = box.config;

const ledger = `${box.root}/ledger.jsonl`;
fs.writeFileSync(ledger, '');

const selections = fc.record({
  rules: fc.constantFrom(['C'], ['CB'], ['CBA'], ['CBA', ['M1']]).map((args) => selectRules(...args)),
  keepLast: fc.constantFrom(0, 2, 6),
  minBytes: fc.constantFrom(0, 256, 2048),
  age: fc.nat(5),
});

function prune(path, selection) {
  return withFile(path, (file) => {
    const surroundings = { models: new Models(), ledger: actionsIn(ledger), now: 0 };
    const session = asResumed(readOpenTranscript(file), 0, surroundings);
    const { context } = decide(session, pruner(selection, noObjection));
    const cut = new Set(context.cuts.map(({ result }) => result.call.id));
    return {
      cut,
      fork:
        cut.size > 0
          ? writeFork(file, session.transcript, prunedFork(session, context, 'CB'), undefined)
          : undefined,
    };
  });
}

const inContext = (records) =>
  records.slice(
    Math.max(
      0,
      records.findLastIndex((each) => each.isCompactSummary),
    ),
  );
const outputOf = ({ content }) => content.split('\n\n<system-reminder>')[0];

function expectGuardsHold(source, cut, { keepLast, minBytes }) {
  const results = blocksIn(inContext(source), 'tool_result');
  const calls = new Map(blocksIn(source, 'tool_use').map((call) => [call.id, call]));
  const taken = results.filter(({ tool_use_id }) => cut.has(tool_use_id));
  expect(taken).toHaveLength(cut.size);
  const lastRead = new Map();
  const dependedOn = new Set();
  for (const result of results) {
    const { name, input } = calls.get(result.tool_use_id);
    if (name === 'Read' && result.content === STUB) dependedOn.add(lastRead.get(input.file_path));
    else if (name === 'Read' && !input.offset) lastRead.set(input.file_path, result);
  }
  for (const result of taken) {
    expect(results.indexOf(result)).toBeLessThan(results.length - keepLast);
    expect(Buffer.byteLength(outputOf(result))).toBeGreaterThanOrEqual(minBytes);
    expect([result.is_error, result.content.endsWith('1 failed'), dependedOn.has(result)]).not.toContain(
      true,
    );
  }
}

function expectOnlyPlanned(source, forked, cut, binds) {
  const firstCut = source.findIndex(({ message }) => cut.has(message?.content[0].tool_use_id));
  const lastResponse = source.findLast(({ type }) => type === 'assistant').requestId;
  expect(forked).toHaveLength(source.length + 2);
  for (const [at, before] of source.entries()) {
    const { winnow, ...after } = forked[at];
    const block = before.message?.content[0];
    const same = { ...before, sessionId: after.sessionId };
    if (binds && at > firstCut && block?.type === 'thinking') {
      expect(after).toMatchObject({ type: 'system', uuid: before.uuid, parentUuid: before.parentUuid });
      expect(winnow.record).toEqual(same);
      continue;
    }
    if (cut.has(block?.tool_use_id)) {
      const [pointer, reminder] = after.message.content[0].content.split(/(?<=\])/);
      expect(pointer).toMatch(/^\[winnow: /);
      expect(pointer.length).toBeLessThan(outputOf(block).length);
      after.message.content[0].content = outputOf(block) + (reminder ?? '');
    } else if (before.requestId === lastResponse) after.message.usage = winnow.usage;
    expect(JSON.stringify(after)).toBe(JSON.stringify(same));
  }
}

/** The mock checks pairing and every thinking signature. */
function expectAccepted(forked, { body }) {
  const messages = [];
  for (const { message } of inContext(forked)) {
    if (!message) continue;
    const { role, content } = message;
    if (messages.at(-1)?.role !== role) messages.push({ role, content: [] });
    messages.at(-1).content.push(...(Array.isArray(content) ? content : [{ type: 'text', text: content }]));
  }
  const api = createApi();
  api.handle({ ...body, messages: [...messages, { role: 'user', content: 'Go on.' }] });
  expect(api.rejections.map(({ error }) => error)).toEqual([]);
}

test('guards hold, only the plan changes, the API accepts it, and all of it comes back', async () => {
  let forks = 0;
  const property = fc.asyncProperty(scripts({ maxSteps: 25 }), selections, async (script, selection) => {
    const { records, requests } = await playOnMock({
      ...script,
      steps: [...script.steps, { text: 'Done.' }],
    });
    const path = box.write(records);
    const { cut, fork } = prune(path, selection);
    if (!fork) return;
    forks++;
    const source = readRecords(path);
    fs.rmSync(path);
    expectGuardsHold(source, cut, selection);
    expectOnlyPlanned(source, readRecords(fork.path), cut, script.model === BINDING);
    expectAccepted(readRecords(fork.path), requests.at(-1));
    for (const result of blocksIn(source, 'tool_result').filter(({ tool_use_id }) => cut.has(tool_use_id)))
      expect(recover(fork.path, callOnlyId(result.tool_use_id), { ledger }).text).toBe(outputOf(result));
    expect([...prune(fork.path, selection).cut]).toEqual([]);
    fs.rmSync(fork.path);
  });
  await fc.assert(property, seeded(150));
  expect(forks).toBeGreaterThan(75);
});
