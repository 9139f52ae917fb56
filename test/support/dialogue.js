// A conversation made by hand, message by message, as both a request body and the client's transcript.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';

const MARK = { type: 'ephemeral', ttl: '1h' };
export const sessionId = (number) => `00000000-0000-4000-8000-${String(number).padStart(12, '0')}`;

export class Dialogue {
  messages = [{ role: 'user', content: [{ type: 'text', text: 'Tidy the shop.' }] }];

  constructor(id = sessionId(1), model = 'claude-opus-4-6') {
    Object.assign(this, { id, model });
  }

  say(role, ...content) {
    const blocks = content.map((block) =>
      typeof block === 'string' ? { type: 'text', text: block } : block,
    );
    this.messages.push({ role, content: blocks });
    return this;
  }

  /** `before` are the reply's blocks ahead of its call. */
  run(id, command, content, { before = [], ...more } = {}) {
    this.say('assistant', ...before, { type: 'tool_use', id, name: 'Bash', input: { command } });
    return this.say('user', { type: 'tool_result', tool_use_id: id, content, ...more });
  }

  /** Calls that no rule marks. */
  work(count = 1) {
    for (let done = 0; done < count; done++) this.run(`work_${this.messages.length}`, './build', 'ok');
    return this;
  }

  records(more = {}) {
    let cached = 0;
    return this.messages.map((message, index) => {
      const record = {
        type: message.role,
        uuid: `${this.id}-${index}`,
        parentUuid: index === 0 ? null : `${this.id}-${index - 1}`,
        sessionId: this.id,
        timestamp: new Date(Date.UTC(2026, 0, 5, 9, 0, index)).toISOString(),
        message,
        ...more,
      };
      if (message.role !== 'assistant') return record;
      const tokens = 5000 + Math.round(JSON.stringify(this.messages.slice(0, index)).length / 3);
      const usage = {
        input_tokens: 1,
        cache_read_input_tokens: cached,
        cache_creation_input_tokens: tokens - cached,
        output_tokens: 20,
      };
      cached = tokens;
      const id = `${this.id.slice(-4)}_${index}`;
      return {
        ...record,
        requestId: `req_${id}`,
        message: { ...message, id: `msg_${id}`, model: this.model, usage },
      };
    });
  }

  /** With the results trimmed, as the client sends them. */
  body() {
    const messages = structuredClone(this.messages);
    for (const block of messages.flatMap(({ content }) => content))
      if (typeof block.content === 'string') block.content = block.content.trim();
    messages.at(-1).content.at(-1).cache_control = MARK;
    return {
      model: this.model,
      system: [{ type: 'text', text: 'Write code. '.repeat(1200), cache_control: MARK }],
      messages,
    };
  }

  /** Resolves to the status. */
  async send(url, headers) {
    const response = await fetch(`${url}/v1/messages`, {
      method: 'POST',
      headers: { 'x-claude-code-session-id': this.id, ...headers },
      body: JSON.stringify(this.body()),
    });
    await response.text().catch(() => {});
    return response.status;
  }
}

/** An upstream that keeps the last body, and sends no request id. Set `answer(response, body)` to make it misbehave. */
export async function startUpstream() {
  const server = createServer(async (request, response) => {
    upstream.body = await json(request);
    if (upstream.answer) upstream.answer(response, upstream.body);
    else response.end('{}');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const upstream = {
    url: `http://127.0.0.1:${server.address().port}`,
    results: () => resultsIn(upstream.body.messages),
    close: () => server.close().closeAllConnections(),
  };
  return upstream;
}

export const resultsIn = (messages) =>
  messages
    .flatMap((message) => message?.content ?? [])
    .flatMap((block) => (block.type === 'tool_result' ? block.content : []));

/** The arguments of a pointer's command, as the model reads them. */
export const commandIn = (text) => /see winnow (recover \S+ \w+)]/.exec(text)?.[1].split(' ');

export const listingOf = (tag, lines = 100) =>
  Array.from({ length: lines }, (_, line) => `src/${tag}/part-${line}.ts is a plain file`).join('\n');
