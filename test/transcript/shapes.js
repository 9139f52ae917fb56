// Shapes of the record tree, each with the conversation in it as the uuids of its records: a turn's input, `>`,
// its reply, and `|` before the next turn. The real-client suite holds them against the client.
import { assistant, boundary, call, lastPrompt, record, result, summary, user } from '../support/records.js';

export const start = [user('u', null), call('a', 'u'), result('a'), call('b', 'ra'), result('b')];
export const START = 'u > a | ra > b | rb';
const parallel = [user('u', null), call('a', 'u'), call('b', 'a', { id: 'a' })];
const rewound = [
  ...start,
  user('old', 'ra'),
  assistant('x', 'old'),
  user('new', 'ra'),
  assistant('y', 'new'),
];
export const compacted = (metadata, parent = 's') => [
  ...start,
  boundary('k', 'rb', metadata),
  summary('s', 'k'),
  assistant('z', parent),
];
export const listed = (...uuids) => ({ preservedMessages: { uuids, anchorUuid: 's' } });
const segment = (headUuid, tailUuid, anchorUuid = 's') => ({
  preservedSegment: { headUuid, tailUuid, anchorUuid },
});
export const attachment = (uuid, parent, type) =>
  record('attachment', uuid, parent, { attachment: { type, content: 'text' } });

export const broken = [...start, user('v', 'gone', 'v', { timestamp: '2026-12-01T09:00:06.000Z' })];

export const rewind = (leafUuid) => ({ ...lastPrompt(leafUuid), explicit: true });

export const SHAPES = [
  ['a rewind that nothing followed', [...start, rewind('ra')], 'u > a | ra'],
  ['a rewind whose leaf is named again', [...start, rewind('ra'), lastPrompt('ra')], 'u > a | ra'],
  ['a rewind that the user went on from', [...start, rewind('ra'), user('v', 'ra')], 'u > a | ra v'],
  ['a plain chain', start, START],
  ['parallel calls', [...parallel, result('b'), result('a'), assistant('z', 'ra')], 'u > a b | rb ra > z'],
  [
    'a result between two records of its response',
    [user('u', null), call('a', 'u'), result('a'), call('b', 'ra', { id: 'a' }), result('b')],
    'u > a b | ra rb',
  ],
  ['a parallel call that is off the chain', [...parallel, result('b'), result('a')], 'u > a b | rb ra'],
  [
    'a result before its call',
    [user('u', null), result('a'), call('a', 'u'), assistant('z', 'ra')],
    'u > a | ra > z',
  ],
  [
    'a result before its call, which ends the file',
    [user('u', null), result('a'), call('a', 'u')],
    'u > a | ra',
  ],
  [
    'a result before the call that last-prompt names',
    [user('u', null), result('a'), call('a', 'u'), lastPrompt('a'), assistant('z', 'ra')],
    'u > a | ra > z',
  ],
  [
    'a last-prompt between two parallel results',
    [...parallel, result('a'), lastPrompt('ra'), result('b'), assistant('z', 'rb')],
    'u > a b | ra rb > z',
  ],
  [
    'a last-prompt that names a note under a parallel result',
    [
      ...parallel,
      result('a'),
      record('system', 'n', 'ra'),
      lastPrompt('n'),
      result('b'),
      assistant('z', 'rb'),
    ],
    'u > a b | ra rb > z',
  ],
  [
    'a last-prompt that names the later parallel call',
    [...parallel, lastPrompt('b'), result('b'), result('a'), assistant('z', 'ra')],
    'u > a b | rb ra > z',
  ],
  [
    'a last-prompt on a parallel result, long since passed',
    [...parallel, result('a'), result('b'), assistant('z', 'rb'), user('v', 'z'), lastPrompt('ra')],
    'u > a b | ra rb > z | v',
  ],
  ['a call that has no result', start.slice(0, -1), 'u > a | ra > b'],
  ['a rewind: the branch written last', rewound, 'u > a | ra new > y'],
  ['a rewind: the branch that last-prompt names', [...rewound, lastPrompt('x')], 'u > a | ra old > x'],
  [
    'a named leaf is extended to the record written last',
    [...rewound, lastPrompt('ra')],
    'u > a | ra new > y',
  ],
  ['a named leaf is extended to no other', [...rewound, lastPrompt('old')], 'u > a | ra old'],
  ['a last-prompt that names progress', [...start, record('progress', 'p', 'a'), lastPrompt('p')], START],
  ['a dangling parent within five seconds', [...start, user('v', 'gone')], `${START} v`],
  ['a summary that hangs on the chain replaces nothing', [...start, summary('s', 'rb')], `${START} s`],
  ['the last last-prompt', [...rewound, lastPrompt('old'), lastPrompt('new')], 'u > a | ra new > y'],
  ['a last-prompt that names nothing', [...rewound, lastPrompt('gone')], 'u > a | ra new > y'],
  [
    'two results of one call: the one on the branch',
    [...start, { ...result('b'), uuid: 'other' }, assistant('z', 'rb')],
    `${START} > z`,
  ],
  ['progress after the leaf', [...start, record('progress', 'p', 'a')], START],
  ['progress in the chain', [...start, record('progress', 'p', 'rb'), assistant('z', 'p')], `${START} > z`],
  ['a cycle', [user('u', 'z'), assistant('z', 'u')], 'u > z'],
  ['a record that is its own parent', [user('u', 'u'), assistant('z', 'u')], 'u > z'],
  [
    'unknown records, one with a message',
    [{ type: 'novel', uuid: 'n' }, ...start, { ...assistant('blob', 'rb'), type: 'api-request-blob' }, {}],
    START,
  ],
  [
    'attachments, sent and not',
    [...start, attachment('hook', 'rb', 'hook_success'), attachment('memory', 'hook', 'nested_memory')],
    `${START} memory`,
  ],
  [
    "the client's own notice",
    [...start, assistant('n', 'rb', { model: '<synthetic>' }), user('v', 'n')],
    `${START} n v`,
  ],
  [
    'an API error',
    [...start, assistant('n', 'rb', { model: '<synthetic>', fields: { isApiErrorMessage: true } })],
    START,
  ],
  ['a record written twice', [...start, start[3], start[4]], START],
  ['an early record written again', [...start, start[1]], START],
  ['a whole history written twice', [...start, ...start, assistant('z', 'rb')], `${START} > z`],
];

/** Each follows `start`. */
export const COMPACTIONS = [
  [
    'after a last-prompt on another branch',
    [...start, user('old', 'ra'), lastPrompt('old'), ...compacted().slice(start.length)],
    's > z',
  ],
  ['keeps only the summary', compacted(), 's > z'],
  ['with a preserved list', compacted(listed('b', 'rb')), 's > b | rb > z'],
  ['with a preserved segment', compacted(segment('b', 'rb')), 's > b | rb > z'],
  ['with a segment anchored on the boundary', compacted(segment('u', 'ra', 'k')), 'u > a | ra s > z'],
  ['bypassed by way of a list', compacted(listed('b', 'rb'), 'rb'), 's > b | rb > z'],
  ['bypassed by way of a segment', compacted(segment('b', 'rb'), 'rb'), 's > b | rb > z'],
  ['with preserved records that are absent', compacted(listed('lost', 'gone'), 'gone'), 's > z'],
  ['with a segment that is absent', compacted(segment('lost', 'gone')), 's > z'],
  ['that ends the file', compacted(listed('b', 'rb')).slice(0, -1), 's > b | rb'],
  ['after a last-prompt', [...start, lastPrompt('rb'), ...compacted().slice(start.length)], 's > z'],
  ['whose logical parent is absent', [...start, boundary('k', 'gone'), summary('s', 'k')], 's'],
  ['by a 1.0 client, with no boundary', [...start, summary('s', null), assistant('z', 's')], 's > z'],
];
