// Writes the records of a played session, in the shape of a Claude Code transcript.
import { digest } from '../mock-api/blocks.js';

export const uuidFrom = (seed) =>
  digest(seed).replace(/^(.{8})(.{4})(.{3})(.{3})(.{12}).*/, '$1-$2-4$3-8$4-$5');

export function createRecorder({ sessionId, agentId, cwd, title }) {
  const records = [];
  const uuidByCall = new Map();
  let leaf = null;

  function add(fields, ms, parentUuid = leaf) {
    leaf = uuidFrom([sessionId, agentId, records.length].join());
    records.push({
      parentUuid,
      isSidechain: Boolean(agentId),
      ...(agentId && { agentId }),
      ...fields,
      uuid: leaf,
      timestamp: new Date(ms).toISOString(),
      cwd,
      sessionId,
      version: '2.1.358',
      gitBranch: 'main',
    });
  }

  const user = (content) => ({ type: 'user', message: { role: 'user', content } });

  return {
    prompt: (text, ms) => add(user(text), ms),
    result(block, toolUseResult, ms) {
      add(
        { ...user([block]), ...(toolUseResult && { toolUseResult }) },
        ms,
        uuidByCall.get(block.tool_use_id),
      );
    },
    response(message, requestId, ms) {
      for (const block of message.content) {
        add({ type: 'assistant', message: { ...message, content: [block] }, requestId }, ms);
        if (block.type === 'tool_use') uuidByCall.set(block.id, leaf);
      }
    },
    thinkingStripped: (ms) =>
      add({ type: 'attachment', attachment: { type: 'thinking_stripped', scope: 'all' } }, ms),
    compaction(summary, usage, ms) {
      const preTokens = usage
        ? usage.input_tokens + usage.cache_creation_input_tokens + usage.cache_read_input_tokens
        : 0;
      const boundary = { type: 'system', subtype: 'compact_boundary', content: 'Conversation compacted' };
      add(
        { ...boundary, logicalParentUuid: leaf, compactMetadata: { trigger: 'manual', preTokens } },
        ms,
        null,
      );
      add({ ...user(summary), isCompactSummary: true }, ms);
    },
    records: () => records,
    /** Goes on in a fork, under its id. */
    resume(fork) {
      records.splice(0, Infinity, ...fork);
      ({ sessionId } = fork.at(-1));
      leaf = fork.findLast(({ uuid }) => uuid).uuid;
    },
    finish: () => (title ? [...records, { type: 'ai-title', aiTitle: title, sessionId }] : records),
  };
}
