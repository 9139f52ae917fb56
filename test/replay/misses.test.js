// The cause that each miss is given, from what the records show.
import { Models } from '../../lib/cost/models.ts';
import { LOG_OPENING } from '../../lib/engine/pointer.ts';
import { billOnlyRows } from '../../lib/replay/file-rows.ts';
import { readTranscript } from '../../lib/transcript/read.ts';
import { attached, billedSession, calling, returned, said, words } from '../support/billed.js';
import { scratch } from '../support/cli.js';

const home = scratch();
const diagnosed = (type) => ({ message: { diagnostics: { cache_miss_reason: { type } } } });
const compacted = (text) => ({
  input: [{ type: 'system', subtype: 'compact_boundary' }, said(text, { isCompactSummary: true })],
});
const microcompacted = (id) => ({
  input: [
    { type: 'system', subtype: 'microcompact_boundary', microcompactMetadata: { compactedToolIds: [id] } },
  ],
});
const resumed = { input: [attached('hook_success', { hookName: 'SessionStart:resume' }), said('Go on.')] };
const searched = { input: [returned('search', [{ type: 'tool_reference' }])] };
/** It read well past the starting prefix, so nothing in front of the messages can have changed. */
const late = { read: 40_000 };

function causeAfter(last, model = 'claude-opus-4-6') {
  const thinking = { type: 'thinking', thinking: words(50), signature: 's' };
  const steps = [
    {
      input: [said('Go.', { permissionMode: 'default' })],
      message: { content: [thinking, calling('a', 'Read')] },
      fields: { effort: 'high' },
    },
    {
      input: [returned('a', words(30_000))],
      grows: 30_130,
      message: { content: [calling('search', 'ToolSearch')] },
    },
    { read: 15_000, ...last },
  ].map((step) => ({ ...step, message: { model, ...step.message } }));
  const { rows } = billOnlyRows(readTranscript(home.write(billedSession(steps))), { models: new Models() });
  return rows.at(-1).spend.miss?.cause;
}

test.each([
  ['expiry', 'a break', { gapSeconds: 301 }],
  [
    'expiry',
    'a break, whatever else changed',
    { gapSeconds: 301, ...resumed, ...diagnosed('system_changed') },
  ],
  ['model change', 'another model', { message: { model: 'claude-opus-4-5' } }],
  ['compaction', 'a summary', compacted('So far.')],
  ['compaction', 'cleared results', microcompacted('a')],
  ['fold', 'a log', compacted(`${LOG_OPENING} So far.`)],
  ['thinking dropped', "the client's stripping", { input: [attached('thinking_stripped'), said('Go on.')] }],
  ['client update', 'another version', { ...resumed, fields: { version: '2.2.0' } }],
  ['resume', 'a hook on resume', resumed],
  ['resume', '/exit', { input: [said('<command-name>/exit</command-name>'), said('Go on.')] }],
  ['tools changed', "the API's word", diagnosed('tools_changed')],
  ['tools changed', 'a loaded tool', searched],
  ['system prompt changed', "the API's word", diagnosed('system_changed')],
  ['messages changed', "the API's word", diagnosed('messages_changed')],
  ['settings change', 'fast mode', { usage: { speed: 'fast' } }],
  ['settings change', 'effort', { fields: { effort: 'low' } }],
  ['settings change', 'plan mode', { input: [said('Go on.', { permissionMode: 'plan' })] }],
  ['long turn', 'many images', { input: [said(Array(25).fill({ type: 'image' }))] }],
  ['unknown', 'a plain prompt', {}],
  ['unknown', 'a break within the lifetime', { gapSeconds: 299 }],
  ['unknown', 'an API that could not compare', diagnosed('previous_message_not_found')],
  ['unknown', 'the same effort', { fields: { effort: 'high' } }],
  ['unknown', 'a resume that kept the start of the messages', { ...resumed, ...late }],
  ['unknown', 'a loaded tool that kept it', { ...searched, ...late }],
  [undefined, 'a resume that missed nothing', { ...resumed, read: undefined }],
])('%s: %s', (cause, _, last) => {
  expect(causeAfter(last)).toBe(cause);
});

test('a prompt drops the thinking of an older model', () => {
  expect(causeAfter({}, 'claude-sonnet-4-5')).toBe('thinking dropped');
});
