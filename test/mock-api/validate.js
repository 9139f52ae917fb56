// The API's rules on the shape of a request. Each check throws a Rejection.
import { blocksOf, isThinking } from './blocks.js';

const MAX_BREAKPOINTS = 4;

/** By block type: the keys it must have, then those it may have besides `type` and `cache_control`. */
const KEYS = {
  text: [['text'], ['citations']],
  image: [['source'], []],
  thinking: [['thinking', 'signature'], []],
  redacted_thinking: [['data'], []],
  tool_use: [['id', 'name', 'input'], ['caller']],
  tool_result: [['tool_use_id'], ['content', 'is_error']],
};

export class Rejection extends Error {}

export function demand(condition, message) {
  if (!condition) throw new Rejection(message);
}

export function checkShape(body) {
  demand(typeof body?.model === 'string', 'model: Field required');
  demand(
    Array.isArray(body.messages) && body.messages.length > 0,
    'messages: at least one message is required',
  );
  checkContent(body.system ?? [], 'system');
  body.messages.forEach((message, index) => {
    const path = `messages.${index}`;
    demand(['user', 'assistant', 'system'].includes(message?.role), `${path}.role: Unexpected role`);
    checkContent(message.content, `${path}.content`);
    if (message.role === 'system') return;
    const blocks = blocksOf(message.content);
    demand(blocks.length > 0, `${path}: all messages must have non-empty content`);
    demand(
      blocks.every((block) => block.text !== ''),
      `${path}: text content blocks must be non-empty`,
    );
  });
}

function checkContent(content, path) {
  if (typeof content === 'string') return;
  demand(Array.isArray(content), `${path}: Input should be a string or a list`);
  content.forEach((block, index) => checkBlock(block, `${path}.${index}`));
}

function checkBlock(block, path) {
  demand(typeof block?.type === 'string', `${path}.type: Field required`);
  if (!Object.hasOwn(KEYS, block.type)) return;
  const [required, optional] = KEYS[block.type];
  for (const key of required) demand(block[key] !== undefined, `${path}.${key}: Field required`);
  for (const key of Object.keys(block)) {
    const known =
      key === 'type' || key === 'cache_control' || required.includes(key) || optional.includes(key);
    demand(known, `${path}.${key}: Extra inputs are not permitted`);
  }
  if (block.cache_control) {
    demand(!isThinking(block), `${path}: cache_control cannot be set for thinking blocks`);
    demand(block.text !== '', `${path}: cache_control cannot be set for empty text blocks`);
  }
  if (block.type === 'tool_result') checkContent(block.content ?? [], `${path}.content`);
}

/** Every call is answered once, at the head of the next turn. Consecutive messages of one role are one turn. */
export function checkPairing({ messages }) {
  const seen = new Set();
  const open = new Set();
  const demandAnswered = (path) =>
    demand(
      open.size === 0,
      `${path}: tool_use ids were found without tool_result blocks immediately after: ${[...open]}`,
    );

  messages.forEach(({ role, content }, index) => {
    const path = `messages.${index}`;
    if (role !== 'user' && messages[index - 1]?.role !== role) demandAnswered(path);
    for (const block of blocksOf(content)) {
      if (block.type === 'tool_use') {
        demand(role === 'assistant', `${path}: tool_use blocks can only be in assistant messages`);
        demand(!seen.has(block.id), `${path}: tool_use ids must be unique: ${block.id}`);
        seen.add(block.id);
        open.add(block.id);
      } else if (block.type === 'tool_result') {
        const answers = role === 'user' && open.delete(block.tool_use_id);
        demand(answers, `${path}: unexpected tool_use_id found in tool_result blocks: ${block.tool_use_id}`);
      } else if (role === 'user') {
        demandAnswered(path);
      }
    }
  });
  demandAnswered(`messages.${messages.length - 1}`);
}

export function checkBreakpoints(prompt) {
  const ttls = prompt.flatMap((item) => item.ttls);
  demand(
    ttls.length <= MAX_BREAKPOINTS,
    `A maximum of ${MAX_BREAKPOINTS} blocks with cache_control may be provided. Found ${ttls.length}.`,
  );
  ttls.forEach((ttl, index) => {
    demand(ttl === '5m' || ttl === '1h', `cache_control.ttl: Input should be '5m' or '1h'`);
    demand(
      !(ttl === '1h' && ttls[index - 1] === '5m'),
      `a ttl='1h' cache_control block must not come after a ttl='5m' cache_control block`,
    );
  });
}
