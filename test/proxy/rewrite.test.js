import fs from 'node:fs';
import { createApi } from '../mock-api/index.js';
import { filler, STUB } from '../support/scripts.js';
import {
  BINDING,
  bodyOf,
  createFilter,
  listing,
  MARK,
  marked,
  marksIn,
  pointersIn,
  reply,
  result,
  resultsIn,
  SESSION,
  text,
  thinking,
  use,
  user,
  work,
} from './support.js';

let filter;
beforeEach(() => (filter = createFilter()));

/** Sends each request of a growing conversation, and gives what went upstream for the last. */
const grow = (exchanges, options, headers) =>
  exchanges.map((_, index) => filter.pass(bodyOf(exchanges.slice(0, index + 1), options), headers)).at(-1);
const as = (session) => ({ 'x-claude-code-session-id': session });
const exchange = (command, content, more) => [reply(use('a', command)), user(result('a', content, more))];

describe('a marked result', () => {
  test('goes out whole after the last breakpoint, then as a pointer', () => {
    const first = grow([listing('a')]);
    expect([resultsIn(first), marksIn(first)]).toEqual([{ a: filler('a') }, ['1.0 1h']]);
    const second = filter.pass(bodyOf([listing('a'), work('b')]));
    expect(resultsIn(second).a).toMatch(
      new RegExp(`^\\[winnow: Bash .*B2, 3000 bytes.*winnow recover ${SESSION} \\w+]$`),
    );
    expect(marksIn(second)).toEqual(['4.0 1h']);
  });

  test.each([
    ['under the floor', exchange('ls', 'x'.repeat(255))],
    ['an error', exchange('ls', filler('a'), { is_error: true })],
    ['a failed verification', exchange('npm test | tail', `${filler('a')}Tests: 1 failed`)],
    ['not all text', exchange('ls', [text(filler('a')), { type: 'image', source: {} }])],
    ["the client's own pointer", exchange('ls', `<persisted-output>${filler('a')}`)],
    ['marked by no rule', exchange('node run.js', filler('a'))],
    [
      'in a batch that would not pay',
      [reply(use('a'), use('b', './run')), user(result('a'), result('b', filler('b', 9000)))],
    ],
  ])('is left alone when %s', (_, first) => {
    expect(filter.rewrite(bodyOf([first]))).toBeUndefined();
    expect(filter.rewrite(bodyOf([first, work('z')]))).toBeUndefined();
  });

  test("keeps the client's reminder, and the shape of its content", () => {
    const reminder = '\n\n<system-reminder>\nStop.\n</system-reminder>';
    const [block] = resultsIn(grow([exchange('ls', [text(filler('a') + reminder)]), work('b')])).a;
    expect(block.text.replace(/^\[winnow:.*]/, '')).toBe(reminder);
  });

  test('is named by a later "file unchanged" stub', () => {
    const stub = [
      reply({ ...use('b'), name: 'Read', input: { file_path: '/x.ts' } }),
      user(result('b', STUB)),
    ];
    const { a, b } = resultsIn(grow([exchange('sed -n 1,90p /x.ts'), stub, work('c')]));
    expect(b).toBe(
      `${STUB}\n[winnow: that earlier output was cut; see ${a.slice(a.indexOf('winnow recover'))}`,
    );
  });

  test('is left alone if it went out before the filter was on', () => {
    filter.pass(bodyOf([listing('a'), listing('b')]));
    expect(pointersIn(filter.pass(bodyOf([listing('a'), listing('b'), work('c')])))).toEqual(['b']);
  });

  test('stays if the next request went past the filter', () => {
    grow([listing('a')]);
    expect(filter.rewrite(bodyOf([listing('a'), work('b'), work('c')]))).toBeUndefined();
  });

  test('is not deferred by a request that would not cache it, such as a compaction', () => {
    grow([listing('a')]);
    const sent = filter.pass(
      bodyOf([listing('a'), marked(reply(use('b'))), user(result('b'), text('Sum up.'))], { mark: null }),
    );
    expect([pointersIn(sent), marksIn(sent), filter.decided('defer').length]).toEqual([['a'], ['3.0 1h'], 1]);
  });
});

describe('the same conversation renders the same way', () => {
  const exchanges = [listing('a'), listing('b'), work('c'), listing('d')];

  test('on a retry and across a restart, with nothing more recorded', () => {
    for (let length = 1; length <= exchanges.length; length++) {
      const body = bodyOf(exchanges.slice(0, length));
      const [{ bytes }, lines] = [filter.rewrite(body), filter.lines()];
      expect(filter.rewrite(body).bytes.toString()).toBe(bytes.toString());
      filter.restart();
      expect(filter.rewrite(body).bytes.toString()).toBe(bytes.toString());
      expect(filter.lines()).toEqual(lines);
    }
  });

  test('after a rewind', () => {
    const before = grow(exchanges.slice(0, 2));
    grow(exchanges);
    expect(filter.pass(bodyOf(exchanges.slice(0, 2)))).toEqual(before);
  });

  test('under a new session id, which inherits what was decided before and nothing after', () => {
    const sent = grow(exchanges.slice(0, 3));
    expect(filter.pass(bodyOf(exchanges.slice(0, 3)), as('copy'))).toEqual(sent);
    grow([...exchanges, work('e')]);
    expect(pointersIn(filter.pass(bodyOf([...exchanges, work('e')]), as('copy')))).toEqual(['a', 'b']);
  });

  test('when another session uses the same call ids', () => {
    const sent = grow([listing('a'), work('b')]);
    const other = grow([exchange('ls', filler('other', 5000)), work('b')], {}, as('other'));
    expect(resultsIn(other).a).toContain('recover other');
    expect(filter.pass(bodyOf([listing('a'), work('b')]))).toEqual(sent);
  });
});

test.each([
  ['in the metadata of an older client', {}, { metadata: { user_id: `user_x_session_${SESSION}` } }, SESSION],
  ['nowhere', {}, {}, 'latest'],
  ['in a header that is no id', as('x; rm -r y'), {}, 'latest'],
])('a pointer names the session when that is %s', (_, headers, options, session) => {
  expect(resultsIn(grow([listing('a'), work('b')], options, headers)).a).toContain(`recover ${session} `);
});

describe('on a model that binds thinking', () => {
  const bound = { model: BINDING };
  const thought = (id) => [reply(thinking(id), use(id, './work')), user(result(id, 'ok'))];

  test.each([BINDING, 'some-new-model'])('%s passes untouched by default', (model) => {
    const told = [];
    filter.restart({ onBound: (name) => told.push(name) });
    expect(filter.rewrite(bodyOf([listing('a')], { model }))).toBeUndefined();
    expect([told, filter.lines()]).toEqual([[model], []]);
  });

  test('--allow-bound drops a result unless the reply to it holds thinking', () => {
    filter.restart({ allowBound: true });
    expect(
      pointersIn(grow([listing('a'), thought('b'), listing('c'), work('d'), thought('e')], bound)),
    ).toEqual(['c']);
    expect(filter.decided('keep')).toMatchObject([{ tool_use_id: 'a', bound: true }]);
  });

  test('a reply made again, now with thinking, overrules the drop', () => {
    filter.restart({ allowBound: true });
    grow([listing('a'), work('b')], bound);
    expect(pointersIn(grow([listing('a'), thought('c'), work('d')], bound))).toEqual([]);
  });

  test('pointers that thinking is signed over outlast the flag, but no new ones are made', () => {
    filter.restart({ allowBound: true });
    const exchanges = [listing('a'), work('b'), listing('c'), work('d')];
    grow(exchanges.slice(0, 2), bound);
    filter.restart({ allowBound: false });
    expect(pointersIn(grow(exchanges, bound))).toEqual(['a']);
  });

  test('pointers made on an older model end for good, as new thinking is signed over the originals', () => {
    const exchanges = [listing('a'), work('b'), work('c'), thought('d')];
    grow(exchanges.slice(0, 2));
    expect(filter.rewrite(bodyOf(exchanges.slice(0, 3), bound))).toBeUndefined();
    filter.restart({ allowBound: true });
    expect(pointersIn(filter.pass(bodyOf(exchanges, bound)))).toEqual([]);
  });

  test.each([SESSION, 'copy'])('pointers never come back after the off switch, in session %s', (session) => {
    filter.restart({ allowBound: true });
    grow([listing('a'), work('b')], bound);
    fs.writeFileSync(filter.offSwitch, '');
    filter.pass(bodyOf([listing('a'), work('b'), work('c')], bound), as(session));
    fs.rmSync(filter.offSwitch);
    expect(
      filter.rewrite(bodyOf([listing('a'), work('b'), work('c'), thought('d')], bound), as(session)),
    ).toBeUndefined();
  });
});

describe('breakpoints', () => {
  const system = (content) => ({ role: 'system', content });
  const short = { type: 'ephemeral' };

  test.each([
    ['keeps a 5-minute TTL', bodyOf([listing('a')], { mark: short }), ['1.0 5m']],
    [
      'a top-level one moves to a block',
      bodyOf([listing('a')], { mark: null, cache_control: MARK }),
      ['1.0 1h'],
    ],
    [
      'of two in the messages, the earlier stays',
      bodyOf([reply(use('z', './w')), marked(user(result('z', 'ok'))), listing('a')], { mark: short }),
      ['2.0 1h', '3.0 5m'],
    ],
    ['two become one on the same block', bodyOf([marked(reply(use('a'))), user(result('a'))]), ['1.0 1h']],
    ['one in a system message moves', bodyOf([listing('a'), system([text('Mind.')])]), ['1.0 1h']],
    [
      'one on an empty system message moves',
      bodyOf([listing('a'), { ...system([]), cache_control: MARK }], { mark: null }),
      ['1.0 1h'],
    ],
    [
      'one inside the result moves',
      bodyOf([exchange('ls', [{ ...text(filler('a')), cache_control: MARK }])], { mark: null }),
      ['1.0 1h'],
    ],
    ['none goes on thinking', bodyOf([reply(use('a'), thinking('a')), user(result('a'))]), ['1.0 1h']],
  ])('%s', (_, body, marks) => {
    const sent = filter.pass(body);
    expect([marksIn(sent), sent.system]).toEqual([marks, body.system]);
    expect(JSON.stringify(sent).match(/cache_control/g)).toHaveLength(2 + marks.length);
    expect(createApi().handle(sent).status).toBe(200);
  });

  test('a request without any is left alone', () => {
    expect(filter.rewrite(bodyOf([listing('a')], { mark: null }))).toBeUndefined();
  });

  const many = (count, make) => Array.from({ length: count }, (_, index) => make(`n${index}`));
  test.each([
    [
      '30 parallel calls',
      [reply(...many(30, (id) => use(id, './w'))), user(...many(30, (id) => result(id, 'ok')))],
    ],
    ...[16, 17, 18, 40].map((count) => [
      `a reply of ${count} blocks`,
      [reply(...many(count, text), use('b', './w')), user(result('b', 'ok'))],
    ]),
  ])('the last entry is still read after %s', (_, long) => {
    // With one message breakpoint there is a spare; with two, the earlier has to move.
    for (const opening of [[], [reply(text('Yes.')), marked(user(text('Go.')))]]) {
      filter = createFilter();
      const api = createApi();
      const [first, second] = [[listing('a')], [listing('a'), long]].map(
        (exchanges) => api.handle(filter.pass(bodyOf([opening, ...exchanges]))).body.usage,
      );
      expect(second.cache_read_input_tokens).toBe(first.cache_creation_input_tokens);
    }
  });
});

describe('the rest of the body', () => {
  test('keeps its values, in edited messages and outside them', () => {
    const numbers = '[12345678901234567890,-9007199254740993,0.1000000000000000055,1e400,-0]';
    const odd = { numbers: 'NUMBERS', text: 'é \u2028 \ud800 "]}\\', ['__proto__']: { messages: [1] } };
    const body = {
      odd,
      ...bodyOf([reply({ ...use('a'), input: { command: 'ls', odd } }), user(result('a'))]),
      last: odd,
    };
    const sent = filter.rewrite(JSON.stringify(body).replaceAll('"NUMBERS"', numbers)).bytes.toString();
    expect(sent.split(JSON.stringify(odd).replace('"NUMBERS"', numbers))).toHaveLength(4);
  });

  test('may be indented', () => {
    const body = bodyOf([listing('a')]);
    expect(JSON.parse(filter.rewrite(` ${JSON.stringify(body, null, 2)}\n`).bytes)).toEqual(
      filter.pass(body),
    );
  });

  test('is never mistaken for an earlier request that began the same way', () => {
    grow([listing('a'), work('b')]);
    const changed = [reply(use('b', './work')), user(result('b', 'no'))];
    expect(resultsIn(filter.pass(bodyOf([listing('a'), changed, work('c')]))).b).toBe('no');
  });

  const whole = JSON.stringify(bodyOf([listing('a')]));
  test.each([
    '',
    '[]',
    '{}',
    '{"messages":[]}',
    '{"model":"m","messages":[1]}',
    '{"model":"m","messages":"x"}',
    JSON.stringify(bodyOf([listing('a')], { thread: { type: 'continue' } })),
  ])('is not understood: %#', (body) => {
    expect(filter.rewrite(body)).toBeUndefined();
  });

  test.each([whole.slice(0, -1), whole.slice(0, -99), `${whole}x`, whole.replace('},{"role"', '}{"role"')])(
    'is never repaired: %#',
    (body) => {
      filter.rewrite(whole);
      expect(() => filter.rewrite(body)).toThrow(/JSON/);
    },
  );
});

test('the off switch relays the next request untouched, and removing it resumes', () => {
  const exchanges = [listing('a'), work('b'), listing('c'), listing('d'), work('e')];
  grow(exchanges.slice(0, 2));
  fs.writeFileSync(filter.offSwitch, '');
  expect(filter.rewrite(bodyOf(exchanges.slice(0, 3)))).toBeUndefined();
  fs.rmSync(filter.offSwitch);
  filter.pass(bodyOf(exchanges.slice(0, 4)));
  expect(pointersIn(filter.pass(bodyOf(exchanges)))).toEqual(['a', 'd']);
});
