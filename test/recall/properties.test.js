// Nothing is lost, by any mix of prunes and folds. What has left is judged from the records, not by `search`.
import fs from 'node:fs';
import fc from 'fast-check';
import { fold, prune, recover, search, unfold } from '../../lib/api/index.ts';
import { lines, Script } from '../fold/script.js';
import { readRecords, scratch } from '../support/cli.js';
import { seeded } from '../support/scripts.js';

const box = scratch();
process.env.CLAUDE_CONFIG_DIR = box.config;
const ledger = box.write('', '../../ledger.jsonl');

/** Each writes the text once, and gives what `recover` must print for it. */
const STEPS = {
  prompt: (script, text) => script.answer('Yes.').say(text) && text,
  typed: (script, text) => script.attach({ type: 'queued_command', prompt: text }) && text,
  reply: (script, text) => script.answer(text).say('Go on.') && text,
  thinking: (script, text) => script.use('Glob', {}, 'none', { thinking: text }) && text,
  input: (script, text) =>
    script.use('Write', { content: text }) && `Write\ncontent: ${text}\n\nResult:\ndone`,
  result: (script, text) =>
    script.use('Glob', {}, text + lines('\nLONG', 150)) && text + lines('\nLONG', 150),
  memory: (script, text) => script.attach({ type: 'nested_memory', content: text }) && text,
};
const awkward = fc.oneof(
  fc.string({ unit: 'binary' }),
  fc.constantFrom('"\\', '\r\n\t', '</a>', 'İß', '\u2028', '$&'),
);
const steps = fc.array(fc.tuple(fc.constantFrom(...Object.keys(STEPS)), awkward), {
  minLength: 8,
  maxLength: 20,
});
const models = fc.constantFrom('claude-opus-5-6', 'claude-opus-4-6');
const CUTS = {
  prune: (path) => prune(path, { ledger, keepLast: 0, rule: ['M1'], age: 0, force: true }).fork?.path,
  fold: (path) => fold(path, { ledger }).fork?.path,
};

function played(model, before, after) {
  const script = new Script({ model }).say('Start.');
  const texts = [];
  const play = ([name, rest]) => {
    const text = `Mark${texts.length}x${rest}`;
    texts.push({ text, whole: STEPS[name](script, text) });
  };
  before.forEach(play);
  script.work(4);
  after.forEach(play);
  return { texts, records: script.answer('Done.').records };
}

/** What a resume sends, as JSON. */
function sentBy(records) {
  const at = records.findLastIndex(({ subtype }) => subtype === 'compact_boundary');
  const kept = new Set(records[at]?.compactMetadata.preservedMessages?.uuids);
  const sent = records.filter(
    ({ uuid, isCompactSummary }, index) => !isCompactSummary && (index > at || kept.has(uuid)),
  );
  return JSON.stringify(sent.map(({ message, attachment }) => message?.content ?? attachment));
}

test('all that leaves the context is found and recovers exactly, with every source deleted', () => {
  const counts = { gone: 0, there: 0, pointers: 0 };
  const routes = fc.constantFrom(['fold'], ['prune'], ['prune', 'fold'], ['fold', 'prune']);
  const property = fc.property(models, steps, steps, routes, (model, before, after, route) => {
    const { texts, records } = played(model, before, after);
    let path = box.write(records);
    for (const cut of route) {
      const fork = CUTS[cut](path);
      if (fork) fs.rmSync(path);
      path = fork ?? path;
    }
    const forked = readRecords(path);
    const sent = sentBy(forked);
    for (const [index, { text, whole }] of texts.entries()) {
      const isThere = sent.includes(`Mark${index}x`);
      counts[isThere ? 'there' : 'gone']++;
      const { matches } = search(path, text, { ledger });
      expect(matches.map(({ pointer }) => recover(path, pointer, { ledger }).text)).toEqual(
        isThere ? [] : [whole],
      );
    }
    const log = forked.findLast(({ isCompactSummary }) => isCompactSummary)?.message.content ?? '';
    for (const pointer of log.match(/\br[\da-f]{9}(?:\.\d+|\.\.r[\da-f]{9})*/g) ?? []) {
      const { text, entries = [] } = recover(path, pointer, { ledger });
      expect(text.length + entries.length).toBeGreaterThan(0);
      counts.pointers++;
    }
    fs.rmSync(path);
  });
  fc.assert(property, seeded(25));
  expect(Math.min(...Object.values(counts))).toBeGreaterThan(100);
});

test('an unfold gives back every record as it was', () => {
  const property = fc.property(models, steps, steps, (model, before, after) => {
    const path = box.write(played(model, before, after).records);
    const source = readRecords(path);
    const folded = fold(path, { ledger });
    const { fork, contextTokens } = unfold(folded.fork.path, { ledger });
    const records = readRecords(fork.path);
    expect(records.slice(0, source.length)).toEqual(
      source.map((record) => ({ ...record, sessionId: fork.id })),
    );
    expect(
      records.slice(source.length).filter(({ message, compactMetadata }) => message ?? compactMetadata),
    ).toEqual([]);
    expect(contextTokens.after).toBe(folded.contextTokens.before);
  });
  fc.assert(property, seeded(20));
});
