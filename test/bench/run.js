// Times the built CLI as a whole process, in turn with its baselines.
//   npm run bench -- [--from PROJECTS] [--work FOLDER] [--only REGEX] [--rounds N]
import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { cpus, tmpdir } from 'node:os';
import { basename, join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { FIXTURES, ROOT, WINNOW } from '../support/cli.js';
import { makeInputs } from './inputs.js';

const string = (value) => ({ type: 'string', default: value });
const { values } = parseArgs({
  options: { from: string(FIXTURES), work: string(''), only: string(''), rounds: string('3') },
});
const work = resolve(values.work || fs.mkdtempSync(join(tmpdir(), 'winnow-bench-')));
const [out, empty, ledger] = ['out', 'empty.cjs', 'ledger.jsonl'].map((name) => join(work, name));
fs.mkdirSync(work, { recursive: true });
fs.writeFileSync(empty, '');
const inputs = makeInputs(resolve(values.from), work);
const QUICK_MS = 500;

const configOf = (path) => path.replace(/\/projects\/.*/, '');
const node = (...args) => [process.execPath, ...args];

function run([program, ...args], config) {
  const started = performance.now();
  const { status, stdout, stderr, output } = spawnSync(program, args, {
    env: { HOME: work, CLAUDE_CONFIG_DIR: config },
    stdio: ['ignore', 'pipe', 'pipe', 'pipe'],
    encoding: 'utf8',
    maxBuffer: 2 ** 30,
  });
  const ms = performance.now() - started;
  if (status !== 0) throw new Error(`${args.join(' ')} exited with ${status}: ${stderr}${stdout}`);
  return { ms, stdout, peakKb: Number(output[3]) };
}

function ccusage() {
  const folder = join(work, 'ccusage');
  if (!fs.existsSync(folder))
    execFileSync('npm', ['install', '--silent', '--ignore-scripts', '--prefix', folder, 'ccusage@20.0.24']);
  return node(fs.realpathSync(join(folder, 'node_modules/.bin/ccusage')), 'claude', 'daily', '--offline');
}

const BASELINES = {
  'empty Node': () => node(empty),
  'plain loop': (path) => node(join(ROOT, 'test/bench/plain-loop.js'), path),
  ccusage,
};

/** The last pointer of a fresh fork, which is the slowest to find. */
function recoverArguments(path) {
  const { fork, stripped } = JSON.parse(
    run(node(WINNOW, 'prune', path, '--force', '--json', '--out', out), work).stdout,
  );
  return ['recover', fork.path, stripped.at(-1).pointer];
}

/** A made-up ledger that deferred one result on every twentieth request of the input's first files. */
function savingsArguments(path) {
  const ids = execFileSync('grep', ['-rohm', '400', '"requestId":"[^"]*"', path], {
    encoding: 'utf8',
    maxBuffer: 2 ** 30,
  });
  const entry = { v: 1, event: 'defer', session: 'bench', tool: 'Bash', rule: 'B2', bytes: 4000 };
  const lines = ids
    .trim()
    .split('\n')
    .filter((_, index) => index % 20 === 0)
    .map((line, index) =>
      JSON.stringify({ ...entry, request_id: line.split('"')[3], tool_use_id: `t${index}` }),
    );
  fs.writeFileSync(ledger, `${lines.join('\n')}\n`);
  return ['savings', '--ledger', ledger];
}

const SESSIONS = ['4 MB session', '100 MB session', '1 GB session', '5,000 results', '50,000 results'];
const againstLoop = (input) => (input.startsWith('4 MB') ? ['empty Node'] : ['plain loop']);

/** Name, inputs, arguments, what the output must show, baselines. */
const CASES = [
  ['--help', ['-'], () => ['--help'], /Commands:/, () => ['empty Node']],
  ['breakeven', ['-'], () => ['breakeven', '--S', '40k', '--D', '20k'], /T\* = 18/, () => ['empty Node']],
  ['threshold', ['-'], () => ['threshold'], /0\.79/, () => ['empty Node']],
  ['sessions', ['corpus', '1,000 files', '10,000 files'], () => ['sessions'], /cold/, () => ['empty Node']],
  ['replay', ['corpus', 'corpus x10'], () => ['replay'], /Verdict/, () => ['plain loop', 'ccusage']],
  [
    'replay',
    ['1,000 files', '10,000 files', ...SESSIONS],
    (path) => ['replay', path],
    /Verdict/,
    againstLoop,
  ],
  [
    'prune',
    [...SESSIONS, '200 MB session'],
    (path) => ['prune', path, '--force', '--out', out],
    /Wrote/,
    againstLoop,
  ],
  ['fold', SESSIONS, (path) => ['fold', path, '--out', out], /Wrote/, againstLoop],
  ['inspect', SESSIONS, (path) => ['inspect', path], /What fills/, againstLoop],
  ['recover', ['4 MB session', '100 MB session', '1 GB session'], recoverArguments, /./, againstLoop],
  ['savings', ['corpus', 'corpus x10'], savingsArguments, /filter cut [1-9]/, againstLoop],
];

const median = (times) => times.toSorted((a, b) => a - b)[times.length >> 1];

console.log(
  `Node ${process.version}, ${cpus().length} cores of ${cpus()[0].model}, from ${basename(values.from)}\n`,
);
console.log('| Command | Input | Median | Peak memory | Baseline | Ratio |\n|---|---|--:|--:|---|--:|');
for (const [name, inputNames, argumentsFor, expected, baselinesFor] of CASES) {
  for (const input of inputNames.filter((each) => new RegExp(values.only).test(`${name} ${each}`))) {
    const path = inputs[input]?.() ?? work;
    const args = [WINNOW, ...argumentsFor(path)];
    const once = (...preload) => {
      if (name === 'prune' || name === 'fold') fs.rmSync(out, { recursive: true, force: true });
      const result = run(node(...preload, ...args), configOf(path));
      if (!expected.test(result.stdout)) throw new Error(`${name} printed: ${result.stdout}`);
      return result;
    };
    // This run also warms the page cache.
    const { ms, peakKb } = once('--require', join(ROOT, 'test/bench/peak-memory.cjs'));
    const baselines = baselinesFor(input).map((baseline) => ({
      baseline,
      command: BASELINES[baseline](path),
      times: [],
    }));
    const times = Array.from({ length: Number(values.rounds) * (ms < QUICK_MS ? 7 : 1) }, () => {
      for (const each of baselines) each.times.push(run(each.command, configOf(path)).ms);
      return once().ms;
    });
    const cells = [
      name,
      input,
      `${median(times).toFixed(0)} ms`,
      `${((peakKb * 1024) / 1e6).toFixed(0)} MB`,
      baselines.map((each) => `${each.baseline} ${median(each.times).toFixed(0)} ms`).join('; '),
      baselines.map((each) => (median(times) / median(each.times)).toFixed(2)).join('; '),
    ];
    console.log(`| ${cells.join(' | ')} |`);
    fs.rmSync(out, { recursive: true, force: true });
  }
}
if (new RegExp(values.only).test('filter'))
  execFileSync(process.execPath, [join(ROOT, 'test/bench/proxy.js')], { stdio: 'inherit' });
if (!values.work) fs.rmSync(work, { recursive: true });
