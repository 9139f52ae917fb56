import { playOnMock } from '../support/play.js';
import { startMock } from './index.js';

test('a session streamed over HTTP equals one played against the core', async () => {
  const calls = [1, 2].map((n) => ({ name: 'Bash', input: { command: `echo ${n}` }, result: `é${n}` }));
  const steps = [{ prompt: 'Hi', thinking: 'Hm.', text: 'So.', calls }, {}, { compact: 'In brief.' }];
  const script = { model: 'claude-opus-5-6', steps };
  const streamed = await playOnMock(script, { via: (url) => ({ url, close() {} }) });
  expect(streamed.records).toEqual((await playOnMock(script)).records);
  expect(new Set(streamed.requests.map(({ requestId }) => requestId)).size).toBe(3);
});

test('answers plain JSON, token counts, HEAD and bad bodies', async () => {
  const mock = await startMock({ keepBodies: false });
  const post = (path, body) => fetch(`${mock.url}/v1/${path}`, { method: 'POST', body });
  const body = JSON.stringify({ model: 'claude-opus-4-6', messages: [{ role: 'user', content: 'abc' }] });
  try {
    expect((await (await post('messages', body)).json()).content).toEqual([{ type: 'text', text: 'OK' }]);
    expect(await (await post('messages/count_tokens?beta=true', body)).json()).toEqual({ input_tokens: 4 });
    expect((await fetch(mock.url, { method: 'HEAD' })).status).toBe(200);
    expect((await post('messages', '{')).status).toBe(400);
    expect(mock.api.requests.map((request) => request.body)).toEqual([undefined, undefined]);
  } finally {
    await mock.close();
  }
});
