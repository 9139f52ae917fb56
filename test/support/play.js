// A stand-in for Claude Code: it plays a scripted session on the wire, and writes the transcript of it.
//
// A script is { sessionId, model, ttl, systemBytes, cwd, title?, agentId?, steps }. A step is one request:
//   { gapSeconds, model?, compact?, prompt?, thinking?, text?, usage?, calls?: [{ id?, name, input, result, isError? }] }
// It is sent `gapSeconds` after the previous one, with that step's results and this step's prompt. The model answers
// with this step's thinking, text and calls.
import { blocksOf, digest, isThinking } from '../mock-api/blocks.js';
import { createApi, startMock } from '../mock-api/index.js';
import { fromEvents } from '../mock-api/sse.js';
import { createRecorder } from './play-recorder.js';
import { messagesOf } from './resume.js';
import { saveResults } from './stand-in.js';

const DEFAULTS = {
  sessionId: '00000000-0000-4000-8000-000000000001',
  model: 'claude-opus-4-6',
  ttl: '1h',
  systemBytes: 30_000,
  cwd: '/home/dev/shop',
};
const GAP_SECONDS = 10;
const REPLY_MS = 2000;
const TOOLS = ['Agent', 'Bash', 'Edit', 'Glob', 'Grep', 'Read', 'Write'].map((name) => ({
  name,
  description: `The ${name} tool.`,
  input_schema: { type: 'object' },
}));

export function createClock(start = '2026-12-01T09:00:00Z') {
  let ms = new Date(start).getTime();
  return { now: () => ms, advance: (seconds) => (ms += seconds * 1000) };
}

/** The id that a step's call gets when the script names none. */
export function callId({ sessionId = DEFAULTS.sessionId, agentId }, stepIndex, callIndex = 0) {
  return `toolu_${digest([sessionId, agentId, stepIndex, callIndex].join()).slice(0, 24)}`;
}

/** The mock's `reply` for these scripts. A header names the step, so a retried request gets the same answer. */
export function replyFor(...scripts) {
  return (_body, headers) => {
    const script = scripts.find(
      ({ sessionId = DEFAULTS.sessionId, agentId }) =>
        sessionId === headers['x-claude-code-session-id'] && agentId === headers['x-claude-code-agent-id'],
    );
    const stepIndex = Number(headers['x-play-step']);
    const { thinking, text, calls = [], usage } = script.steps[stepIndex];
    const content = [];
    if (thinking !== undefined) content.push({ type: 'thinking', thinking });
    if (text || calls.length === 0) content.push({ type: 'text', text: text || 'Done.' });
    calls.forEach(({ id, name, input = {} }, index) => {
      content.push({ type: 'tool_use', id: id ?? callId(script, stepIndex, index), name, input });
    });
    return { content, usage };
  };
}

export const sendTo = (api) => async (body, headers) => {
  const { status, requestId, body: message } = api.handle(body, headers);
  if (status !== 200) throw new Error(`${status}: ${message.error.message}`);
  return { message, requestId };
};

export const sendOver = (url) => async (body, headers) => {
  saveResults(url, headers['x-claude-code-session-id'], body);
  const response = await fetch(`${url}/v1/messages?beta=true`, {
    method: 'POST',
    headers,
    body: JSON.stringify(body),
  });
  const text = await response.text();
  if (!response.ok) throw new Error(`${response.status}: ${text}`);
  return { message: fromEvents(text), requestId: response.headers.get('request-id') };
};

function bodyOf({ model, ttl, systemBytes, cwd }, history) {
  const cache_control = ttl === '1h' ? { type: 'ephemeral', ttl } : { type: 'ephemeral' };
  const system = ['You write code. ', `You work in ${cwd}. `].map((sentence) => ({
    type: 'text',
    text: sentence.padEnd(systemBytes / 2, sentence),
    cache_control,
  }));
  const messages = history.map(({ role, content }, index) => {
    if (index === history.length - 1)
      return { role, content: content.with(-1, { ...content.at(-1), cache_control }) };
    const oneText = role === 'user' && content.length === 1 && content[0].type === 'text';
    return { role, content: oneText ? content[0].text : content };
  });
  return {
    model,
    max_tokens: 32_000,
    stream: true,
    thinking: { type: 'adaptive' },
    tools: TOOLS,
    system,
    messages,
  };
}

function headersOf({ sessionId, agentId }, stepIndex) {
  return {
    'content-type': 'application/json',
    'anthropic-version': '2023-06-01',
    'x-api-key': 'made-up-key',
    'x-claude-code-session-id': sessionId,
    ...(agentId && { 'x-claude-code-agent-id': agentId }),
    'x-play-step': String(stepIndex),
  };
}

function resultOf({ id }, { result = '', isError }) {
  return { type: 'tool_result', tool_use_id: id, content: result, ...(isError && { is_error: true }) };
}

/**
 * Resolves to the transcript's `records`, and the `requests` as `{ body, headers, message, requestId }`.
 * With `stripsThinking`, a signature error makes it drop all thinking and retry, which is `'recorded'` or `'unrecorded'`.
 * `beforePrompt(records, nowMs, stepIndex)` may give the records of a fork, which is then resumed in their place.
 */
export async function play(partial, { send, clock = createClock(), stripsThinking, beforePrompt }) {
  const script = { ...DEFAULTS, ...partial };
  const recorder = createRecorder(script);
  const gapOf = (step) => step?.gapSeconds ?? GAP_SECONDS;
  const requests = [];
  let history = [];

  for (const [index, step] of script.steps.entries()) {
    clock.advance(gapOf(step));
    const sentMs = clock.now();
    const fork = step.prompt && index > 0 && (await beforePrompt?.(recorder.records(), sentMs, index));
    if (fork) {
      recorder.resume(fork);
      history = messagesOf(fork);
    }
    const toolUses = history.at(-1)?.content.filter(({ type }) => type === 'tool_use') ?? [];
    let content = toolUses.map((toolUse, position) => {
      const call = script.steps[index - 1].calls[position];
      const result = resultOf(toolUse, call);
      recorder.result(result, call.toolUseResult, sentMs);
      return result;
    });
    if (step.compact) {
      recorder.compaction(step.compact, requests.at(-1)?.message.usage, sentMs);
      history = [];
      content = blocksOf(step.compact);
    }
    const prompt = step.prompt ?? (content.length === 0 ? 'Go on.' : undefined);
    if (prompt) recorder.prompt(prompt, sentMs);
    history.push({ role: 'user', content: [...content, ...blocksOf(prompt)] });

    script.model = step.model ?? script.model;
    const request = { body: bodyOf(script, history), headers: headersOf(script, index) };
    const { message, requestId } = await (async () => {
      try {
        return await send(request.body, request.headers);
      } catch (error) {
        if (!stripsThinking || !error.message.includes('thinking')) throw error;
        history = history.map(({ role, content }) => ({
          role,
          content: content.filter((block) => !isThinking(block)),
        }));
        if (stripsThinking === 'recorded') recorder.thinkingStripped(sentMs);
        request.body = bodyOf(script, history);
        return send(request.body, request.headers);
      }
    })();
    requests.push({ ...request, message, requestId });
    history.push({ role: 'assistant', content: message.content });
    recorder.response(message, requestId, sentMs + Math.min(REPLY_MS, gapOf(script.steps[index + 1]) * 500));
  }
  return { records: recorder.finish(), requests };
}

/**
 * Plays a script against a mock of its own, and resolves to `{ records, requests, api, clock }`.
 * `rewrite(body, stepIndex)` edits or replaces a copy of each request. `via(mockUrl, clock)` starts a proxy and gives
 * `{ url, close }`. `start` sets the clock. Other options go to the mock.
 */
export async function playOnMock(
  script,
  { rewrite, via, beforePrompt, start, clock = createClock(start), ...rest } = {},
) {
  const options = { now: clock.now, reply: replyFor(script), ...rest };
  const playWith = async (api, deliver) => {
    const send = async (body, headers) => {
      if (!rewrite) return deliver(body, headers);
      const copy = JSON.parse(JSON.stringify(body));
      return deliver((await rewrite(copy, Number(headers['x-play-step']))) ?? copy, headers);
    };
    return { ...(await play(script, { send, clock, beforePrompt })), api, clock };
  };
  if (!via) {
    const api = createApi(options);
    return playWith(api, sendTo(api));
  }
  const mock = await startMock(options);
  let proxy;
  try {
    proxy = await via(mock.url, clock);
    return await playWith(mock.api, sendOver(proxy.url));
  } finally {
    await proxy?.close();
    await mock.close();
  }
}

export const toJsonl = (records) => records.map((record) => `${JSON.stringify(record)}\n`).join('');
