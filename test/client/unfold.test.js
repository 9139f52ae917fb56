// Sessions that were folded, carried on in the real client, and unfolded. The mock checks every thinking signature.
import fs from 'node:fs';
import { join } from 'node:path';
import { readTranscript } from '../../lib/transcript/read.ts';
import { isThinking } from '../mock-api/blocks.js';
import { startMock } from '../mock-api/index.js';
import { CORPUS, optionsFor, PATHS } from './corpus.js';
import { blocksSent, eachWithClient, firstRequest } from './fork-support.js';
import { createSandbox } from './harness.js';
import { bash, isCompaction, say, think } from './model.js';

const NOTES = Array.from({ length: 700 }, (_, index) => `The notes hold line ${index}.`).join('\n');

/** Another plugin: it answers a compaction with a note of its own and the last rows, less their thinking. */
const PLUGIN = {
  'plugin/.claude-plugin/plugin.json': '{"name":"keeper"}',
  'plugin/hooks/hooks.json': '{"modules":["./register.js"]}',
  'plugin/hooks/register.js': `export function register(on) {
    on('session.compact', ($, { messages }) => {
      const rows = messages.filter(({ role, text, toolUses }) => role === 'user' || text || toolUses.length > 0);
      const tail = rows.slice(rows.findLastIndex(({ text }) => text === 'Looking.'));
      return { messages: [{ role: 'user', text: 'KEEPER-NOTE', toolUses: [], toolResults: [] }, ...tail] };
    });
  }`,
};

const workOf = ({ body }) =>
  blocksSent(body).filter(({ role, type }) => role === 'assistant' || type === 'tool_result');

describe.each([
  ['claude-opus-5-6', true],
  ['claude-opus-4-6', false],
])('%s', (model, binds) => {
  let sandbox, script, mock;
  const run = eachWithClient((made) => ({ sandbox, script, mock } = made), {
    files: { 'notes.txt': NOTES, ...PLUGIN },
    model,
    allowedTools: ['Bash'],
  });

  function work(tag, resume) {
    for (let step = 0; step < 5; step++)
      script.queue([think(`${tag} ${step}.`), bash(`cat notes.txt # ${tag} ${step}`)]);
    script.queue(
      [think(`${tag} both.`), say('Looking.'), bash('pwd'), bash('ls')],
      [think(`${tag} end.`), say('Done.')],
    );
    return run({ prompt: `Do the ${tag} part.`, resume });
  }

  const winnow = async (...args) => JSON.parse((await sandbox.winnow([...args, '--json'])).stdout);

  /** What a resume sends. It leaves the transcript as it was. */
  async function resumed(id, options) {
    const bytes = fs.readFileSync(sandbox.transcriptPath(id));
    const body = await firstRequest(sandbox, mock, id, { model, ...options });
    const { usage } = sandbox.records(id).findLast(({ type }) => type === 'assistant').message;
    fs.writeFileSync(sandbox.transcriptPath(id), bytes);
    return {
      body,
      tokens: usage.input_tokens + usage.cache_read_input_tokens + usage.cache_creation_input_tokens,
    };
  }

  const ROUTES = {
    'a folded fork': async (id) => (await winnow('fold', id)).fork.id,
    'a compaction in place': (id) =>
      run({ prompt: '/compact', resume: id, args: ['--plugin-dir', join(sandbox.project, 'plugin')] }),
  };

  describe.each(Object.keys(ROUTES))('%s', (route) => {
    test('with nothing after it gives the conversation as it was, thinking and all', async () => {
      const id = await work('first');
      const before = await resumed(id);
      const folded = await ROUTES[route](id);
      expect(workOf(await resumed(folded)).length).toBeLessThan(workOf(before).length);
      const after = await resumed((await winnow('unfold', folded)).fork.id);
      expect(workOf(after).slice(0, workOf(before).length)).toEqual(workOf(before));
      if (route === 'a folded fork') expect(blocksSent(after.body)).toEqual(blocksSent(before.body));
      expect(JSON.stringify(after.body)).not.toMatch(/winnow fold]|KEEPER-NOTE/);
    });

    test('keeps the work since, and tells the client how full it is', async () => {
      const id = await work('first');
      const before = workOf(await resumed(id));
      const folded = await work('second', await ROUTES[route](id));
      const sent = workOf(await resumed(folded));
      const since = sent.slice(sent.findIndex(({ thinking }) => thinking === 'second 0.'));
      const report = await winnow('unfold', folded);
      const after = await resumed(report.fork.id);
      const isRecorded = ({ text }) => text !== 'No response requested.';
      expect(workOf(after).filter(isRecorded)).toEqual([
        ...before,
        ...since.filter((block) => !(binds && isThinking(block))),
      ]);
      expect(JSON.stringify(after.body).match(/Do the \w+ part/g)).toEqual([
        'Do the first part',
        'Do the second part',
      ]);

      // The mock counts tokens in its own way, so only the recorded part of the estimate can agree with it.
      expect(report.contextTokens.after / after.tokens).toBeCloseTo(1, 1);
      const between = (report.contextTokens.before + report.contextTokens.after) / 2;
      const env = {
        CLAUDE_CODE_AUTO_COMPACT_WINDOW: '200000',
        CLAUDE_AUTOCOMPACT_PCT_OVERRIDE: String(between / 1800),
      };
      expect(isCompaction((await resumed(folded, { env })).body)).toBe(false);
      const from = mock.api.requests.length;
      await sandbox.run({ url: mock.url, model, resume: report.fork.id, env });
      expect(isCompaction(mock.api.requests[from].body)).toBe(true);
    });
  });
});

(CORPUS ? test : test.skip)(
  'real transcripts send after a fold, a resume and an unfold what they sent before',
  async () => {
    let unfolds = 0;
    for (const path of PATHS) {
      const [sandbox, mock] = [createSandbox(), await startMock()];
      try {
        const id = sandbox.install(path);
        const forkBy = async (command, session) =>
          JSON.parse((await sandbox.winnow([command, session, '--json'])).stdout).fork?.id;
        const folded = await forkBy('fold', id);
        if (!folded) continue;
        const options = optionsFor(readTranscript(path).current);
        const sent = async (session) =>
          workOf({ body: await firstRequest(sandbox, mock, session, options) })
            .filter(({ text }) => text !== 'No response requested.')
            .map((block) => block.id ?? block.tool_use_id ?? block.text ?? block.signature);
        await sent(folded);
        const after = await sent(await forkBy('unfold', folded));
        expect({ path, sent: after }).toEqual({ path, sent: [...(await sent(id)), 'OK'] });
        unfolds++;
      } finally {
        await mock.close();
        sandbox.remove();
      }
    }
    process.stdout.write(`${unfolds} unfolds were resumed\n`);
    expect(unfolds).toBeGreaterThan(0);
  },
  900_000,
);
