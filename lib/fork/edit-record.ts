// Applies a line's changes to a record. Whatever leaves the conversation is kept under the record's `winnow` key.

import { hash } from 'node:crypto';
import { countOf, isObject, listOf, objectOf, stringOf, type Json } from '../base/json.ts';
import { replaceOutput, splitContent } from '../engine/content.ts';
import { isThinking, thinkingId } from '../engine/digest.ts';
import { responseKey } from '../transcript/requests.ts';
import { ESTIMATE_KEY, FORK_VERSION, storedIn, type Stored } from '../transcript/stored.ts';
import type { LineChange } from './changes.ts';

/** What the tree and the client's lists need of a record. */
const TREE_KEYS = [
  'parentUuid',
  'isSidechain',
  'uuid',
  'timestamp',
  'sessionId',
  'cwd',
  'version',
  'userType',
];

const store = (record: Json): Stored => (record.winnow = storedIn(record) ?? { v: FORK_VERSION });

/** Returns the calls whose results it replaced. */
function replaceResults(record: Json, blocks: unknown[], { results }: LineChange): string[] {
  const replaced: string[] = [];
  for (const block of blocks.filter(isObject)) {
    const toolUseId = stringOf(block.tool_use_id) ?? '';
    const change = results.get(toolUseId);
    const { text } = splitContent(block.content);
    if (block.type !== 'tool_result' || change?.sha256 !== hash('sha256', text)) continue;
    (store(record).results ??= []).push({ toolUseId, content: block.content });
    block.content = replaceOutput(block.content, change.rewrite(text));
    replaced.push(toolUseId);
  }
  return replaced;
}

function lowerUsage(record: Json, message: Json, { usage: lowered }: LineChange): void {
  const usage = objectOf(message.usage);
  if (!usage || lowered?.key !== responseKey(record, message)) return;
  store(record).usage ??= usage;
  message.usage = {
    ...usage,
    input_tokens: 0,
    cache_creation_input_tokens: 0,
    cache_read_input_tokens: lowered.contextTokens,
    output_tokens: Math.max(1, countOf(usage.output_tokens) - lowered.droppedOutputTokens),
    ...(usage.cache_creation
      ? { cache_creation: { ephemeral_5m_input_tokens: 0, ephemeral_1h_input_tokens: 0 } }
      : {}),
    // The client prefers these to the top level.
    iterations: [],
    [ESTIMATE_KEY]: lowered.isOfFold ? 'fold' : true,
  };
}

/** It keeps the record's place in the tree, so that nothing which names its uuid needs mending. */
export const placeholderFor = (record: Json): Json =>
  Object.fromEntries(TREE_KEYS.map((key) => [key, record[key]]));

const standIn = (record: Json): Json => ({
  ...placeholderFor(record),
  type: 'system',
  subtype: 'winnow_thinking',
  isMeta: true,
  winnow: { v: FORK_VERSION, record } satisfies Stored,
});

export function editRecord(record: Json, change: LineChange): { record: Json; replaced: string[] } {
  const message = objectOf(record.message);
  if (!message) return { record, replaced: [] };
  const blocks = listOf(message.content);
  if (record.type === 'user') return { record, replaced: replaceResults(record, blocks, change) };
  if (record.type !== 'assistant') return { record, replaced: [] };

  const dropped = blocks.filter(
    (block) => isThinking(block) && change.thinking.has(thinkingId(block as Json)),
  );
  if (dropped.length > 0) {
    if (dropped.length === blocks.length) return { record: standIn(record), replaced: [] };
    (store(record).thinking ??= []).push(...dropped);
    message.content = blocks.filter((block) => !dropped.includes(block));
  }
  lowerUsage(record, message, change);
  return { record, replaced: [] };
}
