// The harness itself: fresh sessions of the real client satisfy the mock, and hit its cache.
import { join } from 'node:path';
import { startMock } from '../mock-api/index.js';
import { createSandbox } from './harness.js';
import { bash, createModel, delegate, read, reportingContext, say, think } from './model.js';

const SOURCE = Array.from({ length: 120 }, (_, index) => `export const limit${index} = ${index};\n`).join('');

describe.each(['claude-opus-5-6', 'claude-opus-4-6'])('%s', (model) => {
  let sandbox, script, mock, source;
  beforeEach(async () => {
    sandbox = createSandbox({ 'limits.js': SOURCE });
    source = join(sandbox.project, 'limits.js');
    script = createModel({ summary: 'We read the limits.' });
    mock = await startMock({ reply: script.reply });
  });
  afterEach(async () => {
    await mock.close();
    sandbox.remove();
  });

  async function run(options) {
    const outcome = await sandbox.run({
      url: mock.url,
      model,
      allowedTools: ['Read', 'Bash', 'Agent'],
      ...options,
    });
    expect(mock.api.rejections.map(({ error }) => error)).toEqual([]);
    expect(outcome.code).toBe(0);
    expect(script.pending()).toBe(0);
    return outcome.sessionId;
  }
  const lastSent = () => JSON.stringify(mock.api.requests.at(-1).body.messages);

  test('every request of a resumed session reads all that the one before it cached', async () => {
    script.queue(
      [think('Look first.'), say('Looking.'), read(source), bash('ls')],
      [think('Count them.'), bash('wc -l limits.js')],
    );
    await run({ resume: await run() });

    const usages = mock.api.requests.map(({ usage }) => usage);
    const cached = usages.map((usage) => usage.cache_read_input_tokens + usage.cache_creation_input_tokens);
    expect(usages).toHaveLength(4);
    expect(usages.map((usage) => usage.cache_read_input_tokens)).toEqual([0, ...cached.slice(0, -1)]);
    for (const text of ['limit119', '120 limits.js', 'Look first.']) expect(lastSent()).toContain(text);
  });

  test('a transcript from another project resumes once installed', async () => {
    script.queue([think('Look first.'), read(source)]);
    const origin = sandbox;
    const path = origin.transcriptPath(await run());
    sandbox = createSandbox();
    const resume = sandbox.install(path);
    origin.remove();
    await run({ resume });
    expect(lastSent()).toContain('limit119');
  });

  test('a subagent has its own conversation', async () => {
    script.queue([think('Delegate.'), delegate('Read limits.js')]);
    script.queueSubagent([think('Read it.'), read(source)], 'It holds constants.');
    await run({ resume: await run() });
    expect(lastSent()).toContain('It holds constants.');
    expect(lastSent()).not.toContain('limit119');
  });

  test.each([
    ['on request', [say('Done.')], '/compact'],
    ['near the limit', reportingContext(990_000, [bash('ls')]), 'Go on'],
  ])('a session compacts %s', async (_, turn, prompt) => {
    script.queue([think('Look first.'), read(source)], [bash('pwd')], turn);
    const resume = await run();
    await run({ resume, prompt });
    await run({ resume });
    expect(lastSent()).toContain('We read the limits.');
    expect(sandbox.records(resume).some(({ subtype }) => subtype === 'compact_boundary')).toBe(true);
  });
});
