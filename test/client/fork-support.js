// What the fork suites share: resuming a session, and comparing the request that it sends with its source's.
import { blocksOf, isThinking } from '../mock-api/blocks.js';
import { startMock } from '../mock-api/index.js';
import { createSandbox } from './harness.js';
import { createModel } from './model.js';

/**
 * Gives each test a sandbox with these `files`, a scripted model and a mock. Returns a function that runs the client
 * through the whole script, with the other options as its defaults, and resolves to the session's id.
 */
export function eachWithClient(use, { files, summary, ...defaults }) {
  let sandbox, script, mock;
  beforeEach(async () => {
    [sandbox, script] = [createSandbox(files), createModel({ summary })];
    mock = await startMock({ reply: script.reply });
    use({ sandbox, script, mock });
  });
  afterEach(async () => {
    await mock.close();
    sandbox.remove();
  });
  return async (options) => {
    const { code, sessionId } = await sandbox.run({ url: mock.url, ...defaults, ...options });
    expect(mock.api.rejections.map(({ error }) => error)).toEqual([]);
    expect([code, script.pending()]).toEqual([0, 0]);
    return sessionId;
  };
}

/** The blocks that a request sends, each with its role, and without the breakpoint that moves. */
export const blocksSent = ({ messages }) =>
  messages.flatMap(({ role, content }) =>
    blocksOf(content).map((block) => ({ role, ...block, cache_control: undefined })),
  );

export const resultsSent = (body) => blocksSent(body).filter(({ type }) => type === 'tool_result');

export const textOf = ({ content }) =>
  blocksOf(content)
    .map(({ text }) => text)
    .join('\n');

/** Resumes a session against the mock, and gives the first request of its conversation. */
export async function firstRequest(sandbox, mock, resume, options) {
  const from = mock.api.requests.length;
  const { code, stdout, stderr } = await sandbox.run({ url: mock.url, resume, ...options });
  // The client hides a 400 behind retries, and still exits 0.
  expect(mock.api.rejections.splice(0).map(({ error }) => error)).toEqual([]);
  if (code !== 0) throw new Error(`exit ${code}: ${stderr}${stdout}`);
  return mock.api.requests.slice(from).find(({ body }) => body.tools?.length > 0).body;
}

/** Some results say that their Read was partial. Once such a one is cut, the client says so in a message instead. */
const isPartialReadNotice = ({ role, text }) => role === 'system' && text.startsWith('[Truncated: ');

/** The fork's request must be the source's but for the planned results, the dropped thinking and the identity. */
export function expectOnlyPlanned(sourceBody, forkBody, { source, fork, stripped, thinking }) {
  const pointers = new Map(stripped.map(({ toolUseId, pointer }) => [toolUseId, pointer]));
  const isCut = ({ tool_use_id }) => pointers.has(tool_use_id);
  const sent = resultsSent(forkBody).filter(isCut);
  expect(sent.map(({ tool_use_id }) => tool_use_id).sort()).toEqual([...pointers.keys()].sort());
  for (const block of sent) {
    expect(textOf(block)).toMatch(
      new RegExp(`^\\[winnow: [^\\n]* winnow recover ${fork.id} ${pointers.get(block.tool_use_id)}\\]`),
    );
  }

  const before = blocksSent(sourceBody);
  const firstCut = before.findIndex(isCut);
  const kept = before.filter((block, at) => !(thinking.blocks > 0 && at > firstCut && isThinking(block)));
  expect(before.length - kept.length).toBeLessThanOrEqual(thinking.blocks);

  const remindersOf = (block) =>
    /<system-reminder>[^]*<\/system-reminder>\s*$/.exec(textOf(block))?.[0].trim();
  const comparable = (body, blocks) =>
    [
      { ...body, messages: undefined, metadata: undefined },
      ...blocks
        .filter((block) => !isPartialReadNotice(block))
        .map((block) => (isCut(block) ? { ...block, content: remindersOf(block) } : block)),
    ].map((part) => JSON.stringify(part).replaceAll(fork.id, source.id));
  const [expected, actual] = [comparable(sourceBody, kept), comparable(forkBody, blocksSent(forkBody))];
  // Only the first difference: a diff of two whole conversations is of no use to anyone.
  const at = expected.findIndex((part, index) => part !== actual[index]);
  expect(actual[at]).toBe(expected[at]);
  expect(actual.length).toBe(expected.length);
}

/** We see the results that the client sends, and no others. It makes up an error for a call that has none. */
export function expectSameResults({ turns, results }, body) {
  const ours = new Set(results.map(({ call }) => call.id));
  const calls = new Set(turns.flatMap(({ reply }) => reply.map(({ id }) => id)));
  const sent = resultsSent(body).filter(
    ({ tool_use_id: id, is_error }) => ours.has(id) || !(is_error && calls.has(id)),
  );
  expect(sent.map(({ tool_use_id }) => tool_use_id).sort()).toEqual([...ours].sort());
}
