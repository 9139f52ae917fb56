// The built filter, on a session that fetches text back.
import { startMock } from '../mock-api/index.js';
import { startFilter } from '../proxy/process.js';
import { pointersIn } from '../proxy/support.js';
import { scratch } from '../support/cli.js';
import { play, replyFor, sendOver } from '../support/play.js';
import { bash, filler, stepsOf } from '../support/scripts.js';

test.each(['filter', 'auto'])(
  '%s cuts a listing on arrival, but no recovered text and no failure',
  async (policy) => {
    const calls = [
      { ...bash('ls', filler('listing')), id: 'listing' },
      { ...bash('winnow recover a b', filler('whole')), id: 'whole' },
      { ...bash('pwd; npx winnow-sessions search a b | head', filler('matches')), id: 'matches' },
      { ...bash('ls; ./release | tail', `Error: rolled back\n${filler('failure')}`), id: 'failure' },
    ];
    const script = { model: 'claude-opus-4-6', steps: stepsOf(calls, 1) };
    const mock = await startMock({ reply: replyFor(script) });
    const proxy = await startFilter(scratch(), mock.url, ['--policy', policy]);
    try {
      await play(script, { send: sendOver(proxy.url) });
      expect(pointersIn(mock.api.requests.at(-1).body)).toEqual(['listing']);
    } finally {
      await proxy.close();
      await mock.close();
    }
  },
);
