import { createApi } from './index.js';

const HOUR = { type: 'ephemeral', ttl: '1h' };
const MINUTES = { type: 'ephemeral' };

const text = (value, cache_control) => ({ type: 'text', text: value, cache_control });
const call = (id) => ({ type: 'tool_use', id, name: 'Bash', input: { command: 'ls' } });
const result = (id, content = 'ok') => ({ type: 'tool_result', tool_use_id: id, content });
const user = (...content) => ({ role: 'user', content });
const assistant = (...content) => ({ role: 'assistant', content });
const request = (messages, rest) => ({ model: 'claude-opus-4-6', messages, ...rest });

/** Text that makes a block of exactly `tokens`, at 3.04 bytes a token and 3 a block. */
const sized = (tokens, letter = 'a') => letter.repeat(Math.floor((tokens - 3.5) * 3.04));

describe('shape', () => {
  const ask = user(text('hi'));
  const thought = { type: 'thinking', thinking: '', signature: 'foreign' };
  const marked = (count) => user(...Array(count).fill(text('a', MINUTES)));

  test.each([
    ['an unanswered call', [ask, assistant(call('a'), call('b')), user(result('a'))], /without tool_result/],
    [
      'text ahead of a result',
      [ask, assistant(call('a')), user(text('x'), result('a'))],
      /without tool_result/,
    ],
    ['a result without a call', [user(result('a'))], /unexpected tool_use_id/],
    ['two results for a call', [ask, assistant(call('a')), user(result('a'), result('a'))], /unexpected/],
    ['a repeated call id', [ask, assistant(call('a'), call('a'))], /unique/],
    ['five breakpoints', [marked(5)], /maximum of 4/],
    ['1h after 5m', [user(text('a', MINUTES), text('b', HOUR))], /must not come after/],
    [
      'a breakpoint on thinking',
      [ask, assistant({ ...thought, cache_control: HOUR }), ask],
      /thinking blocks/,
    ],
    ['a breakpoint on empty text', [user(text('', HOUR))], /empty text/],
    ['an unknown key', [user({ ...text('a'), winnow: 1 })], /winnow: Extra inputs/],
    ['an empty reply', [ask, assistant(), ask], /non-empty/],
  ])('rejects %s', (_, messages, error) => {
    const api = createApi();
    expect(api.handle(request(messages)).status).toBe(400);
    expect(api.rejections[0].error).toMatch(error);
    expect(api.billUsd()).toBe(0);
  });

  test('counts a top-level cache_control as a breakpoint', () => {
    expect(createApi().handle(request([marked(3)], { cache_control: MINUTES })).status).toBe(200);
    expect(createApi().handle(request([marked(4)], { cache_control: MINUTES })).status).toBe(400);
  });
});

describe('cache', () => {
  let api, minutes;
  beforeEach(() => {
    minutes = 0;
    api = createApi({ now: () => minutes * 60_000 });
  });
  const usageOf = (messages, rest) => api.handle(request(messages, rest)).body.usage;
  const readOf = (...blocks) => usageOf([user(...blocks)]).cache_read_input_tokens;
  const head = (mark) => text(sized(2000), mark);
  const filler = (count) => Array(count).fill(text('x'));

  test('bills writes by ttl, then reads, and what follows the last breakpoint as input', () => {
    const messages = [user(head(HOUR), text(sized(500, 'b'), MINUTES), text(sized(100, 'c')))];
    expect(usageOf(messages)).toEqual({
      input_tokens: 100,
      cache_creation_input_tokens: 2500,
      cache_read_input_tokens: 0,
      cache_creation: { ephemeral_1h_input_tokens: 2000, ephemeral_5m_input_tokens: 500 },
      output_tokens: 4,
    });
    expect(usageOf(messages)).toMatchObject({
      cache_read_input_tokens: 2500,
      cache_creation_input_tokens: 0,
    });
    expect(api.billUsd()).toBeCloseTo((5 * (2 * 2000 + 1.25 * 500 + 0.1 * 2500 + 200) + 25 * 8) / 1e6, 9);
    expect([api.everCached('bbb'), api.everCached('ccc')]).toEqual([true, false]);
  });

  test.each([
    [MINUTES, 4.9, 2000],
    [MINUTES, 5.1, 0],
    [HOUR, 59, 2000],
    [HOUR, 61, 0],
  ])('%j after %d minutes reads %d', (mark, wait, tokens) => {
    readOf(head(mark));
    minutes = wait;
    expect(readOf(head(mark))).toBe(tokens);
  });

  test.each([
    [18, 2000],
    [19, 0],
  ])('looks back past %d blocks and reads %d', (between, tokens) => {
    readOf(head(HOUR));
    expect(readOf(head(), ...filler(between), text('end', HOUR))).toBe(tokens);
  });

  test('takes a run of calls, or of results, as one position', () => {
    readOf(head(HOUR));
    const ids = Array.from({ length: 30 }, (_, index) => `call${index}`);
    const messages = [user(head()), assistant(...ids.map(call)), user(...ids.map((id) => result(id)))];
    expect(usageOf(messages, { cache_control: HOUR }).cache_read_input_tokens).toBe(2000);
  });

  test.each([
    ['lets an old entry lapse', undefined, 0],
    ['keeps one that a breakpoint sits on', MINUTES, 2000],
  ])('reading a longer prefix %s', (_, mark, tokens) => {
    readOf(head(MINUTES), text('next', MINUTES));
    minutes = 4;
    readOf(head(mark), text('next', MINUTES));
    minutes = 8;
    expect(readOf(head(), text('other', MINUTES))).toBe(tokens);
  });

  test('refreshes the entry that it reads', () => {
    readOf(head(MINUTES));
    for (minutes = 4; minutes <= 8; minutes += 4)
      expect(readOf(head(), text(`${minutes}`, MINUTES))).toBe(2000);
  });

  test('misses after an edit or on another model, but not after re-serialising', () => {
    readOf(head(HOUR));
    const messages = [
      { role: 'user', content: sized(2000) },
      assistant({ cache_control: HOUR, text: 'a', type: 'text' }),
    ];
    expect(usageOf(messages).cache_read_input_tokens).toBe(2000);
    expect(usageOf(messages, { model: 'claude-sonnet-4-6' }).cache_read_input_tokens).toBe(0);
    expect(readOf(text(sized(2000, 'b'), HOUR))).toBe(0);
  });

  test('does not cache a short prefix', () => {
    expect(usageOf([user(text(sized(500), HOUR))])).toMatchObject({
      input_tokens: 500,
      cache_creation_input_tokens: 0,
    });
  });

  test.each([
    ['claude-opus-4-6', 332],
    ['claude-opus-4-8', 424],
    ['claude-sonnet-4-5-20250929', 0],
  ])('%s bills 1,000 bytes of earlier thinking as %d tokens', (model, tokens) => {
    const input = (...blocks) =>
      usageOf([user(text('a')), assistant(...blocks, text('b'))], { model }).input_tokens;
    expect(input({ type: 'thinking', thinking: 'x'.repeat(1000), signature: 'foreign' }) - input()).toBe(
      tokens,
    );
  });

  test('reports the usage that a script asks for, and bills the real one', () => {
    api = createApi({ reply: () => ({ content: 'OK', usage: { input_tokens: 990_000 } }) });
    expect(usageOf([user(head())]).input_tokens).toBe(990_000);
    expect(api.requests[0].usage.input_tokens).toBe(2000);
  });
});
