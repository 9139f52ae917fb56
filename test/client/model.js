// A scripted model for the real client. A turn is what the mock's `reply` returns, or a function of the request that
// returns it. Several calls in one turn run in parallel.
import { blocksOf } from '../mock-api/blocks.js';

export const say = (text) => ({ type: 'text', text });
export const think = (thinking) => ({ type: 'thinking', thinking });
export const call = (name, input) => ({ type: 'tool_use', name, input });
export const bash = (command) => call('Bash', { command });
export const read = (path, range) => call('Read', { file_path: path, ...range });

/** Starts a subagent in the foreground. Its turns are queued with `model.queueSubagent`. */
export const delegate = (prompt) =>
  call('Agent', {
    description: 'Look around',
    prompt,
    subagent_type: 'general-purpose',
    run_in_background: false,
  });

/**
 * A turn that reports a context of `tokens`. Near the limit, the client compacts before its next request. Put no
 * thinking in it on a binding model: the client keeps this turn after the summary, where its signature is invalid.
 */
export const reportingContext = (tokens, content) => ({
  content,
  usage: { input_tokens: 0, cache_creation_input_tokens: 0, cache_read_input_tokens: tokens },
});

/** The client asks for a summary in its last user message, and leaves the breakpoint ahead of that. */
export function isCompaction({ messages }) {
  const request = blocksOf(messages.findLast(({ role }) => role === 'user').content).at(-1);
  return request.type === 'text' && !request.cache_control && request.text.includes('<summary>');
}

/** Pass `model.reply` to the mock. An empty queue answers "OK", which ends the run. */
export function createModel({ summary = 'The work so far, in brief.' } = {}) {
  const main = [];
  const subagent = [];
  return {
    queue: (...turns) => main.push(...turns),
    queueSubagent: (...turns) => subagent.push(...turns),
    pending: () => main.length + subagent.length,
    reply(body, headers) {
      if (isCompaction(body)) return `<summary>${summary}</summary>`;
      // Side requests, such as for a title, offer no tools.
      if (!body.tools?.length) return 'OK';
      const turn = (headers['x-claude-code-agent-id'] ? subagent : main).shift() ?? 'OK';
      return typeof turn === 'function' ? turn(body, headers) : turn;
    },
  };
}
