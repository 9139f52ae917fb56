// The rewriter in this process, on a test's clock, and the pieces of hand-made requests.
import { join } from 'node:path';
import { Models } from '../../lib/cost/models.ts';
import { Ledger } from '../../lib/ledger/ledger.ts';
import { PROXY_POLICIES } from '../../lib/policy/index.ts';
import { Rewriter } from '../../lib/proxy/rewriter.ts';
import { blocksOf } from '../mock-api/blocks.js';
import { createApi } from '../mock-api/index.js';
import { readRecords, scratch } from '../support/cli.js';
import { createClock, play, replyFor, sendTo } from '../support/play.js';
import { filler } from '../support/scripts.js';

export const SESSION = '00000000-0000-4000-8000-000000000001';
export const [OLDER, BINDING] = ['claude-opus-4-6', 'claude-opus-5-6'];
export const MARK = { type: 'ephemeral', ttl: '1h' };
/** Stands in for a client that saves every result. */
export const ALL_RECORDED = { isKept: () => true, lacking: () => [] };

export function createFilter({ home = scratch(), clock = createClock(), ...options } = {}) {
  // Under `auto` the rewriter looks for the session's transcript.
  process.env.CLAUDE_CONFIG_DIR = home.config;
  const path = join(home.root, '.winnow/filter.jsonl');
  const offSwitch = join(home.root, '.winnow/filter-off');
  const filter = {
    home,
    clock,
    path,
    offSwitch,
    restart(changed) {
      const ledger = new Ledger(path);
      ledger.prepare();
      const defaults = {
        policy: 'filter',
        allowBound: false,
        onBound() {},
        now: clock.now,
        transcripts: ALL_RECORDED,
      };
      const settings = { ledger, models: new Models(), offSwitch, ...defaults, ...options, ...changed };
      const policy = PROXY_POLICIES.find(({ id }) => id === settings.policy);
      filter.rewriter = new Rewriter({ ...settings, policy });
    },
    /** Undefined if the original goes. Then it counts as accepted at once. */
    rewrite(body, headers = { 'x-claude-code-session-id': SESSION }) {
      const bytes = Buffer.from(typeof body === 'string' ? body : JSON.stringify(body));
      const rewrite = filter.rewriter.rewrite(bytes, headers);
      return rewrite?.bytes ? rewrite : rewrite?.accepted();
    },
    /** The body that goes upstream, to a gateway that accepts it and sends no request id. */
    pass(body, headers) {
      const rewrite = filter.rewrite(body, headers);
      rewrite?.accepted();
      return rewrite ? JSON.parse(rewrite.bytes) : body;
    },
    lines: () => readRecords(path),
    decided: (event) => filter.lines().filter((line) => line.event === event && !line.accepted),
  };
  filter.restart();
  return filter;
}

/** Plays a script through a filter into the mock, which throws on a rejection. `before(step, filter)` can meddle. */
export async function playFiltered(script, { before, filter: given, ...options } = {}) {
  const filter = given ?? createFilter(options);
  const api = createApi({ now: filter.clock.now, reply: replyFor(script) });
  const send = async (body, headers) => {
    before?.(Number(headers['x-play-step']), filter, body, headers);
    const rewrite = filter.rewrite(body, headers);
    const answer = await sendTo(api)(rewrite ? JSON.parse(rewrite.bytes) : body, headers);
    rewrite?.accepted(answer.requestId);
    return answer;
  };
  return { ...(await play(script, { send, clock: filter.clock })), api, filter };
}

export const text = (words) => ({ type: 'text', text: words });
export const thinking = (tag) => ({ type: 'thinking', thinking: 'Hm.', signature: `signature-${tag}` });
export const use = (id, command = 'ls') => ({ type: 'tool_use', id, name: 'Bash', input: { command } });
export const result = (id, content = filler(id), more) => ({
  type: 'tool_result',
  tool_use_id: id,
  content,
  ...more,
});
export const user = (...content) => ({ role: 'user', content });
export const reply = (...content) => ({ role: 'assistant', content });
export const marked = (message, mark = MARK) => ({
  ...message,
  content: message.content.with(-1, { ...message.content.at(-1), cache_control: mark }),
});
/** A call that the filter takes, and one that it leaves. */
export const listing = (id) => [reply(use(id)), user(result(id))];
export const work = (id) => [reply(use(id, './work')), user(result(id, 'ok'))];

/** A request as the client makes it: two breakpoints in `system`, and one on the last block. */
export function bodyOf(exchanges, { mark = MARK, ...rest } = {}) {
  const messages = [user(text('Look.')), ...exchanges.flat()];
  return {
    model: OLDER,
    system: ['Write code. ', 'Be brief. '].map((words) => ({
      ...text(words.repeat(300)),
      cache_control: MARK,
    })),
    messages: mark ? messages.with(-1, marked(messages.at(-1), mark)) : messages,
    ...rest,
  };
}

/** `message.block ttl` for each breakpoint in the messages. */
export const marksIn = ({ messages }) =>
  messages.flatMap(({ content }, message) =>
    blocksOf(content).flatMap(({ cache_control: mark }, block) =>
      mark ? `${message}.${block} ${mark.ttl ?? '5m'}` : [],
    ),
  );

export const resultsIn = ({ messages }) =>
  Object.fromEntries(
    messages
      .flatMap(({ content }) => blocksOf(content))
      .filter(({ type }) => type === 'tool_result')
      .map((block) => [block.tool_use_id, block.content]),
  );

export const pointersIn = (body) =>
  Object.entries(resultsIn(body)).flatMap(([id, content]) =>
    blocksOf(content)[0]?.text.startsWith('[winnow:') ? id : [],
  );
