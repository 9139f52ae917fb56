// A recorded transcript as a script for play.js: its calls, results, thinking and gaps, in file order.
import fs from 'node:fs';
import { blocksOf } from '../mock-api/blocks.js';
import { uuidFrom } from '../support/play-recorder.js';

const textIn = (content) =>
  blocksOf(content)
    .flatMap((block) => block.text ?? [])
    .join('\n');
const joined = (before, more) => (before ? `${before}\n${more}` : more);

function* recordsIn(path) {
  for (const line of fs.readFileSync(path, 'utf8').split('\n')) {
    let record;
    try {
      record = JSON.parse(line);
    } catch {
      continue; // Torn, or the blank after the last newline.
    }
    if (record?.message && (record.type === 'user' || record.type === 'assistant')) yield record;
  }
}

/** Undefined if the file holds no request. One model and TTL stand for the whole session. */
export function scriptOf(path) {
  const [steps, calls, results] = [new Map(), new Map(), new Map()];
  let [next, model, ttl] = [{}, undefined, '5m'];
  let [inputAt, sentAt, sidechain] = [];
  for (const { type, message, timestamp, isCompactSummary, isSidechain = false } of recordsIn(path)) {
    if (isSidechain !== (sidechain ??= isSidechain) || message.model === '<synthetic>') continue;
    const blocks = blocksOf(message.content);
    if (type === 'user') {
      inputAt = Date.parse(timestamp) || inputAt;
      for (const { tool_use_id: id, content, is_error: isError } of blocks)
        if (id) results.set(id, { result: textIn(content), isError });
      const key = isCompactSummary ? 'compact' : 'prompt';
      if (textIn(blocks)) next[key] = joined(next[key], textIn(blocks));
      continue;
    }
    if (!steps.has(message.id)) {
      steps.set(message.id, { ...next, gapSeconds: Math.max(1, (inputAt - sentAt) / 1000 || 1), calls: [] });
      [next, sentAt] = [{}, inputAt];
    }
    const step = steps.get(message.id);
    model ??= message.model;
    if (message.usage?.cache_creation?.ephemeral_1h_input_tokens) ttl = '1h';
    for (const { type: kind, id, name, input, text, thinking } of blocks) {
      if (kind === 'thinking') step.thinking = joined(step.thinking, thinking);
      if (kind === 'text') step.text = joined(step.text, text);
      if (kind === 'tool_use' && !calls.has(id)) step.calls.push(calls.set(id, { id, name, input }).get(id));
    }
  }
  for (const [id, call] of calls) Object.assign(call, results.get(id) ?? { result: 'Interrupted.' });
  return model && { sessionId: uuidFrom(path), model, ttl, systemBytes: 50_000, steps: [...steps.values()] };
}
