// Whatever becomes of the history and of the cache, the output is the same with and without it.
import fs from 'node:fs';
import { dirname, join } from 'node:path';
import fc from 'fast-check';
import { scratch } from '../support/cli.js';
import { sessionId } from '../support/dialogue.js';
import { seeded } from '../support/scripts.js';
import { DEMO_TEXTS, filteredSession, slowHome } from './support.js';

const NAMES = [1, 2, 3, 4].map((number) => `${sessionId(number)}.jsonl`);
NAMES.push(`${sessionId(1)}/subagents/agent-a.jsonl`, `../-other/${sessionId(5)}.jsonl`);

const home = slowHome();
const prices = join(home.root, 'prices.json');
let libraries, texts, ledgerLines, times;

function forkOf(text) {
  const aside = scratch();
  return fs.readFileSync(aside.json(['prune', aside.write(text, NAMES[0]), '--force']).fork.path, 'utf8');
}

beforeAll(async () => {
  const filtered = [await filteredSession(1), await filteredSession(2)];
  ledgerLines = filtered.flatMap(({ ledger }) => ledger.split(/(?<=\n)/));
  const [demo] = DEMO_TEXTS;
  texts = [
    ...filtered.map(({ text }) => text),
    ...DEMO_TEXTS,
    forkOf(DEMO_TEXTS[1]),
    // A copy made in mid-response, a subagent's repeats, a gateway's ids, and no times.
    demo.replace(/"output_tokens":\d+/g, '"output_tokens":1'),
    demo.replaceAll('"isSidechain":false', '"isSidechain":true'),
    demo.replace(/"msg_\w+(\w\w)"/g, '"m$1"'),
    demo.replaceAll('"timestamp"', '"time"').replaceAll('"msg_', '"msg_x'),
    'not a transcript\n',
  ];
  times = texts.flatMap((text) => [...text.matchAll(/"timestamp":"(.*?)"/g)].map(([, at]) => Date.parse(at)));
  libraries = ['UTC', 'Pacific/Kiritimati', 'Pacific/Marquesas'].map(home.library);
});

const pick = (list, number) => list[number % list.length];
const present = () => NAMES.map((name) => join(home.project, name)).filter((path) => fs.existsSync(path));

function edited(number, edit) {
  const path = pick(present(), number);
  if (path) edit(path, fs.readFileSync(path, 'utf8'));
}

function withOtherUsage(text, number) {
  return text.replace(/(?<="output_tokens":)\d/g, (digit) => 1 + ((Number(digit) + (number % 8)) % 9));
}

/** Each takes two numbers to choose by. */
const CHANGES = {
  nothing() {},
  write: (a, b) => home.write(pick(texts, b), pick(NAMES, a)),
  shrink: (a, b) => edited(a, (path, text) => fs.truncateSync(path, Math.floor((text.length * b) / 1000))),
  grow: (a) =>
    edited(a, (path, text) => {
      const whole = texts.find((each) => each.length > text.length && each.startsWith(text));
      fs.appendFileSync(path, whole?.slice(text.length) ?? '{"type":"custom-title","customTitle":"New"}\n');
    }),
  rewrite: (a, b) => edited(a, (path, text) => fs.writeFileSync(path, withOtherUsage(text, b))),
  backdate: (a, b) =>
    edited(a, (path, text) => {
      const { atime, mtime } = fs.statSync(path);
      fs.writeFileSync(path, withOtherUsage(text, b));
      fs.utimesSync(path, atime, mtime);
    }),
  rename: (a, b) =>
    edited(a, (path) => {
      const target = join(home.project, pick(NAMES, b));
      fs.mkdirSync(dirname(target), { recursive: true });
      fs.renameSync(path, target);
    }),
  vanish: (a) => edited(a, (path) => fs.rmSync(path)),
  ledger(a, b) {
    fs.mkdirSync(dirname(home.ledger), { recursive: true });
    const lines = ledgerLines.slice(0, a % (ledgerLines.length + 1));
    fs.writeFileSync(home.ledger, (b % 4 === 0 ? lines.slice(1) : lines).join(''));
  },
  prices: (a) =>
    fs.writeFileSync(prices, JSON.stringify({ 'claude-opus-4-6': { input: 1 + a, output: 25, beta: 0.1 } })),
  damage(a, b) {
    const path = pick(home.shards(), a);
    if (!path) return;
    const bytes = fs.readFileSync(path);
    const at = Math.floor((bytes.length * b) / 1000);
    bytes[at] ^= 1;
    fs.writeFileSync(path, a % 5 === 0 ? bytes.subarray(0, at) : bytes);
  },
};

const number = fc.noBias(fc.nat(999));
const rarely = (arbitrary) =>
  fc.oneof({ arbitrary: fc.constant(undefined), weight: 4 }, { arbitrary, weight: 1 });
const settings = fc.oneof(
  fc.record({ name: fc.constant('savings') }),
  fc.record({ name: fc.constant('replay') }),
  fc.record({
    name: fc.constant('replay'),
    asModel: rarely(fc.constant('claude-opus-5-6')),
    ttl: rarely(fc.constant('5m')),
    baselines: rarely(fc.constant(false)),
    explain: rarely(fc.constant(true)),
  }),
);
const step = fc.record({
  change: fc.constantFrom(...Object.keys(CHANGES)),
  numbers: fc.tuple(number, number),
  ticks: fc.boolean(),
  zone: rarely(number),
  since: rarely(number),
  until: rarely(number),
  project: rarely(fc.constant('tides')),
  other: rarely(settings),
});
const histories = fc.tuple(
  fc.array(number, { minLength: 4, maxLength: NAMES.length }),
  settings,
  fc.array(step, { minLength: 10, maxLength: 10 }),
);

test('the cache changes no byte of output', async () => {
  const read = { cached: 0, plain: 0 };
  const holds = async ([start, usual, steps]) => {
    for (const path of [...present(), dirname(home.ledger)])
      fs.rmSync(path, { recursive: true, force: true });
    for (const [place, text] of start.entries()) CHANGES.write(place, text);
    CHANGES.prices(4);
    await home.tick();
    for (const { change, numbers, ticks, zone = 0, since, until, project, other = usual } of steps) {
      CHANGES[change](...numbers);
      if (ticks) await home.tick();
      const { name, ...rest } = other;
      const [from, to] = [since, until].map((each) => each && pick(times, 7 * each));
      const options = { ...rest, prices, project, since: from, until: to };
      const call = pick(libraries, zone);
      const cached = await call(name, options);
      const plain = await call(name, { ...options, cache: false });
      expect(cached.output).toBe(plain.output);
      read.cached += cached.filesRead;
      read.plain += plain.filesRead;
    }
  };
  await fc.assert(fc.asyncProperty(histories, holds), { ...seeded(40), endOnFailure: true });
  expect(read.cached).toBeLessThan(0.6 * read.plain);
}, 120_000);
