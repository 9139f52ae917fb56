// A mock Messages API with no socket: it validates, caches and bills, and asks a script what the model says.
import { blocksOf, digest, tokensOf } from './blocks.js';
import { createCache } from './cache.js';
import { priceUsd, traitsOf } from './models.js';
import { extend, readPrompt } from './prompt.js';
import { checkOpenCall, checkSignatures, sign } from './thinking.js';
import { checkBreakpoints, checkPairing, checkShape, checkSystemMessages, Rejection } from './validate.js';

export const errorBody = (type, message) => ({ type: 'error', error: { type, message } });

/**
 * `reply(body, headers)` returns the model's content (a string, or blocks, whose signatures and missing call ids are
 * filled in), or `{ content, usage }` to override what is reported, though not what is billed.
 */
export function createApi({
  now = Date.now,
  reply = () => 'OK',
  keepBodies = true,
  minCacheTokens = 1024,
  refusesSystemBreakpoints = false,
} = {}) {
  const cache = createCache(minCacheTokens);
  const signaturesByCall = new Map();
  const requests = [];
  const rejections = [];

  function accept(body) {
    checkShape(body);
    checkPairing(body);
    checkSystemMessages(body, refusesSystemBreakpoints);
    const traits = traitsOf(body.model);
    const prompt = readPrompt(body, traits);
    checkBreakpoints(prompt);
    if (traits.bindsThinking) {
      checkSignatures(prompt);
      checkOpenCall(body, prompt, signaturesByCall);
    }
    return { traits, prompt };
  }

  function complete(blocks, prompt, traits, newId) {
    const before = [...prompt];
    const content = blocks.map((scripted, index) => {
      const block = { ...scripted };
      if (block.type === 'thinking') block.signature = sign(block, before);
      if (block.type === 'tool_use') block.id ??= newId('toolu_', index);
      before.push(extend(before.at(-1), block, 'assistant', '', traits));
      return block;
    });
    const signatures = content.flatMap((block) => block.signature ?? []);
    for (const block of content) if (block.type === 'tool_use') signaturesByCall.set(block.id, signatures);
    return content;
  }

  function answer(body, headers) {
    const { traits, prompt } = accept(body);
    const seed = `${headers['x-claude-code-session-id']} ${requests.length} ${prompt.at(-1).prefix}`;
    const newId = (kind, index = 0) => kind + digest(kind + index + seed).slice(0, 24);
    const input = cache.serve(body.model, prompt, Number(now()));
    const scripted = reply(body, headers);
    const content = complete(blocksOf(scripted.content ?? scripted), prompt, traits, newId);
    const usage = {
      ...input,
      output_tokens: content.reduce((sum, block) => sum + tokensOf(block, traits), 0),
    };
    const message = {
      id: newId('msg_'),
      type: 'message',
      role: 'assistant',
      model: body.model,
      content,
      stop_reason: content.some((block) => block.type === 'tool_use') ? 'tool_use' : 'end_turn',
      stop_sequence: null,
      usage: { ...usage, ...scripted.usage },
    };
    return { requestId: newId('req_'), message, usage };
  }

  /** Logs a refused request. The server also calls it, for what never becomes a body. */
  function reject(error, { body, headers, status = 400 }) {
    const requestId = `req_rejected_${requests.length}`;
    const entry = { requestId, status, error, headers, body: keepBodies ? body : undefined, usd: 0 };
    requests.push(entry);
    rejections.push(entry);
    return { status, requestId, body: errorBody('invalid_request_error', error) };
  }

  /** Returns `{ status, requestId, body }`, the body being a message or an API error. */
  function handle(body, headers = {}) {
    try {
      const { requestId, message, usage } = answer(body, headers);
      const usd = priceUsd(body.model, usage);
      requests.push({ requestId, status: 200, headers, body: keepBodies ? body : undefined, usage, usd });
      return { status: 200, requestId, body: message };
    } catch (error) {
      if (error instanceof Rejection) return reject(error.message, { body, headers });
      throw error;
    }
  }

  return {
    handle,
    reject,
    requests,
    rejections,
    countTokens: (body) => readPrompt(body, traitsOf(body.model)).at(-1)?.tokens ?? 0,
    billUsd: () => requests.reduce((sum, { usd }) => sum + usd, 0),
    everCached: cache.everHeld,
  };
}
