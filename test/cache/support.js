// A scratch home on a clock that moves only when a test says so, and things to put in it.
import { fork } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { playFiltered } from '../proxy/support.js';
import { FIXTURES, ROOT, scratch } from '../support/cli.js';
import { sessionId } from '../support/dialogue.js';
import { toJsonl } from '../support/play.js';
import { bash, filler, stepsOf } from '../support/scripts.js';

/** Longer than a tick of the kernel's clock for files. */
const REAL_TICK_MS = 12;

const servers = [];
afterAll(() => servers.forEach((server) => server.kill()));

export function slowHome() {
  const home = scratch();
  const folder = join(home.root, '.winnow/cache');
  fs.writeFileSync(join(home.root, 'ticks'), '');
  home.env.NODE_OPTIONS = `--require "${join(ROOT, 'test/cache/slow-clock.cjs')}"`;
  const shards = () =>
    (fs.existsSync(folder) ? fs.readdirSync(folder) : []).map((name) => join(folder, name));
  return {
    ...home,
    folder,
    ledger: join(home.root, '.winnow/filter.jsonl'),
    shards,
    stored: () => shards().reduce((text, path) => text + fs.readFileSync(path, 'latin1'), ''),
    async tick() {
      fs.appendFileSync(join(home.root, 'ticks'), `${Date.now() + 1}\n`);
      await setTimeout(REAL_TICK_MS);
    },
    /** Gives a function that calls the library in that time zone, and resolves to `{ output, filesRead }`. */
    library(TZ = 'UTC') {
      const server = fork(join(ROOT, 'test/cache/library-server.cjs'), {
        env: { ...home.env, TZ },
        execArgv: [],
      });
      servers.push(server);
      return async (name, options = {}) => {
        server.send({ name, options });
        return (await once(server, 'message'))[0];
      };
    },
  };
}

export const DEMO_TEXTS = [
  '1d41e3e0-5b6b-44f2-8b68-2e1e5615875e',
  '67887d93-ab1c-4644-8d1c-6a738197fe23',
].map((id) => fs.readFileSync(join(FIXTURES, '-home-dev-tides', `${id}.jsonl`), 'utf8'));

/** A session that really went through the filter, and the ledger's lines about it. */
export async function filteredSession(number) {
  const id = sessionId(number);
  const calls = Array.from({ length: 4 }, (_, index) =>
    bash(`ls ${index}`, filler(`${number}x${index}`, 6000)),
  );
  const { records, filter } = await playFiltered({ sessionId: id, steps: stepsOf(calls) });
  // Each play numbers its requests from the start.
  const own = (text) => text.replace(/"(req|msg)_/g, `"$1_${number}x`);
  return { id, text: own(toJsonl(records)), ledger: own(fs.readFileSync(filter.path, 'utf8')) };
}
