// What `replay` says that a recorded response cost.
import { scratch } from '../support/cli.js';
import { assistant, user } from '../support/records.js';

const counts = (input, output, more) => ({ input_tokens: input, output_tokens: output, ...more });

/** The bill for one response in USD, given each of its records' messages. */
function billOf(messages, timestamp = '2026-12-01T09:00:00Z') {
  const home = scratch();
  const records = messages.map((message, index) =>
    assistant(`a${index}`, index ? `a${index - 1}` : 'u', { id: 'a', fields: { timestamp }, ...message }),
  );
  const free = assistant('z', records.at(-1).uuid, { usage: counts(0, 0) });
  return home.json(['replay', home.write([user('u', null), ...records, free])]).billUsd;
}

test.each([
  ['anthropic/claude-4.5-sonnet-20250929', counts(1e5, 1e5), '2026-12-01', 1.8],
  ['us.anthropic.claude-opus-4-8-v1:0', counts(1e5, 1e5), '2026-12-01', 3.3],
  ['claude-opus-5-6', counts(1e5, 0, { speed: 'fast' }), '2026-12-01', 0.8],
  ['claude-opus-4-6', counts(1e5, 0, { speed: 'fast' }), '2026-05-01', 3],
  ['claude-sonnet-5-5', counts(0, 0, { cache_read_input_tokens: 1e6 }), '2026-10-01', 0.2],
  ['claude-opus-5', counts(1e5, 0, { server_tool_use: { web_search_requests: 7 } }), '2026-12-01', 0.57],
])('%s with %j on %s costs $%d', (model, usage, day, usd) => {
  expect(billOf([{ model, usage }], `${day}T12:00:00Z`)).toBeCloseTo(usd, 6);
});

test.each([
  [null, 0, 0],
  ['cyber', 0, 0],
  ['bio', 0, 1],
  ['reasoning_extraction', 0, 1],
  ['cyber', 1000, 1.05],
])('an attempt declined as %s after %d tokens costs $%d', (category, output, usd) => {
  const declined = counts(1e5, output, { type: 'message', model: 'claude-fable-5' });
  const alone = {
    model: declined.model,
    usage: declined,
    stop_reason: 'refusal',
    stop_details: { category },
  };
  expect(billOf([alone])).toBeCloseTo(usd, 6);

  const answer = counts(1e5, 2000, { type: 'fallback_message', model: 'claude-opus-4-8' });
  const answered = { model: answer.model, usage: { ...answer, iterations: [declined, answer] } };
  const fallback = { type: 'fallback', from: { model: declined.model }, trigger: { category } };
  expect(billOf([{ ...answered, content: [fallback] }, answered])).toBeCloseTo(usd + 0.55, 6);
});
