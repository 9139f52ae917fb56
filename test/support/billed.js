// Sessions whose usage is written out, so that a test knows what each request held and what the cache read.
import { assistant, record, user } from './records.js';

export const PREFIX_TOKENS = 20_000;
const START = Date.parse('2026-12-01T09:00:00Z');

/** Text of this many tokens on the 4.6 models. */
export const words = (tokens) => 'x'.repeat(Math.round(tokens * 3.04));

export const attached = (type, fields) => ({ type: 'attachment', attachment: { type, ...fields } });
export const said = (content, fields) => ({ ...user('', '', content), ...fields });
export const returned = (id, content) => said([{ type: 'tool_result', tool_use_id: id, content }]);
export const calling = (id, name, input = {}) => ({ type: 'tool_use', id, name, input });

/**
 * A step is one request: { input: records before it, grows: tokens, read, gapSeconds, output, usage, message, fields }.
 * The first holds the starting prefix too. Without `read`, it reads all that the last one cached.
 */
export function billedSession(steps, { tag = 's', start = START, ...common } = {}) {
  const records = [];
  let [at, context] = [start, 0];
  const add = (fields) => {
    const uuid = `${tag}-${records.length}`;
    const place = { uuid, parentUuid: records.at(-1)?.uuid ?? null, timestamp: new Date(at).toISOString() };
    records.push({ ...record(), cwd: '/home/dev/shop', version: '2.1.0', ...fields, ...common, ...place });
  };
  for (const [index, step] of steps.entries()) {
    const { input = [said('Go on.')], grows = 10, read = context, gapSeconds = 10, output = 4 } = step;
    at += gapSeconds * 1000;
    context += grows + (index === 0 ? PREFIX_TOKENS : 0);
    input.forEach(add);
    const usage = {
      input_tokens: 0,
      cache_creation_input_tokens: context - read,
      cache_read_input_tokens: read,
      output_tokens: output,
      ...step.usage,
    };
    const id = `${tag}-${index}`.padStart(20, '0');
    add(assistant('OK', '', { id, usage, ...step.message, fields: step.fields }));
  }
  return records;
}
