// Raw transcript records, for shapes that play.js does not write. A record's uuid is its first argument.

export const SESSION = '00000000-0000-4000-8000-0000000000aa';

export const record = (type, uuid, parentUuid, fields) => ({
  parentUuid,
  isSidechain: false,
  type,
  uuid,
  timestamp: '2026-12-01T09:00:00.000Z',
  sessionId: SESSION,
  ...fields,
});

export const usage = (read = 1000, output = 10, more) => ({
  input_tokens: 1,
  cache_creation_input_tokens: 0,
  cache_read_input_tokens: read,
  output_tokens: output,
  ...more,
});

export const user = (uuid, parent, content = uuid, fields) =>
  record('user', uuid, parent, { message: { role: 'user', content }, ...fields });

/** Records with one `id` are one response. */
export const assistant = (uuid, parent, { id = uuid, fields, ...message } = {}) =>
  record('assistant', uuid, parent, {
    requestId: `req_${id}`,
    message: {
      id: `msg_${id}`,
      role: 'assistant',
      model: 'claude-opus-4-6',
      content: [{ type: 'text', text: uuid }],
      usage: usage(),
      ...message,
    },
    ...fields,
  });

/** A `Glob` call, whose id is the record's uuid. */
export const call = (uuid, parent, message) =>
  assistant(uuid, parent, { content: [{ type: 'tool_use', id: uuid, name: 'Glob', input: {} }], ...message });

/** The result of that call, hung on it. Its uuid is the call's with an `r` in front. */
export const result = (callId, content = 'found', fields) =>
  user(`r${callId}`, callId, [{ type: 'tool_result', tool_use_id: callId, content }], fields);

export const boundary = (uuid, logicalParentUuid, compactMetadata = {}) =>
  record('system', uuid, null, { subtype: 'compact_boundary', logicalParentUuid, compactMetadata });

export const summary = (uuid, parent) => user(uuid, parent, 'So far.', { isCompactSummary: true });

export const lastPrompt = (leafUuid) => ({ type: 'last-prompt', leafUuid, sessionId: SESSION });
