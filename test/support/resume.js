// The messages that a client sends on resuming a played session or its fork. It shares nothing with winnow's reader.
import { blocksOf } from '../mock-api/blocks.js';

export function messagesOf(records) {
  const at = records.findLastIndex(({ subtype }) => subtype === 'compact_boundary');
  const preserved = new Set(records[at]?.compactMetadata.preservedMessages?.uuids);
  const [summary, ...later] = records.slice(at + 1);
  const inContext = [summary, ...records.filter(({ uuid }) => preserved.has(uuid)), ...later];
  const messages = [];
  for (const { message } of inContext.filter((record) => record.message)) {
    if (messages.at(-1)?.role !== message.role) messages.push({ role: message.role, content: [] });
    messages.at(-1).content.push(...blocksOf(message.content));
  }
  return messages;
}
