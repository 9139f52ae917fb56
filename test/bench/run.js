// Times the built program as a whole process, in turn with its baselines.
//   npm run bench -- [--from PROJECTS] [--work FOLDER] [--only REGEX] [--rounds N]
import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { cpus, tmpdir } from 'node:os';
import { basename, join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { FIXTURES, ROOT } from '../support/cli.js';
import { casesIn } from './cases.js';
import { makeInputs } from './inputs.js';
import { inMs, median, printHeading, printRow } from './timing.js';

const string = (value) => ({ type: 'string', default: value });
const { values } = parseArgs({
  options: { from: string(FIXTURES), work: string(''), only: string(''), rounds: string('3') },
});
const work = resolve(values.work || fs.mkdtempSync(join(tmpdir(), 'winnow-bench-')));
const empty = join(work, 'empty.cjs');
fs.mkdirSync(work, { recursive: true });
fs.writeFileSync(empty, '');
const inputs = makeInputs(resolve(values.from), work);
const isWanted = (name) => new RegExp(values.only).test(name);
/** Quick commands vary more, and so get more rounds. */
const QUICK_MS = 500;

/** Runs Node, with the folder that holds the input as the client's own. */
function run(args, path = work, input = '') {
  const started = performance.now();
  const { status, stdout, stderr, output } = spawnSync(process.execPath, args, {
    env: { HOME: work, CLAUDE_CONFIG_DIR: path.replace(/\/projects\/.*/, '') },
    stdio: ['pipe', 'pipe', 'pipe', 'pipe'],
    input,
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
  return [fs.realpathSync(join(folder, 'node_modules/.bin/ccusage')), 'claude', 'daily', '--offline'];
}

const BASELINES = {
  'empty Node': () => [empty],
  'plain loop': (path) => [join(ROOT, 'test/bench/plain-loop.js'), path],
  ccusage,
};

function time({ name, args, shows, before, stdin, baselines }, input) {
  const path = inputs[input]?.() ?? work;
  const command = args(path);
  const once = (...preload) => {
    const result = run([...preload, ...command], path, stdin?.(path));
    if (!shows.test(result.stdout)) throw new Error(`${name} printed: ${result.stdout}`);
    return result;
  };
  const others = (baselines ?? [/^(4 MB|$)/.test(input) ? 'empty Node' : 'plain loop']).map((baseline) => ({
    baseline,
    times: [],
  }));
  const round = (...preload) => {
    before?.(path);
    for (const { baseline, times } of others) times.push(run(BASELINES[baseline](path), path).ms);
    return once(...preload);
  };
  // The first run warms the page cache and winnow's own. Neither it nor the second is timed.
  fs.rmSync(join(work, '.winnow'), { recursive: true, force: true });
  before?.(path);
  once();
  const { ms, peakKb } = round('--require', join(ROOT, 'test/bench/peak-memory.cjs'));
  const rounds = Number(values.rounds) * (ms < QUICK_MS && others[0].times[0] < QUICK_MS ? 7 : 1);
  const ours = median(Array.from({ length: rounds }, () => round().ms));
  const theirs = others.map(({ baseline, times }) => [baseline, median(times.slice(1))]);
  printRow(
    name,
    input,
    inMs(ours),
    `${Math.round((peakKb * 1024) / 1e6)} MB`,
    theirs.map(([baseline, ms]) => `${baseline} ${inMs(ms)}`).join('; '),
    theirs.map(([, ms]) => (ours / ms).toFixed(2)).join('; '),
  );
}

console.log(
  `Node ${process.version}, ${cpus().length} cores of ${cpus()[0].model}, from ${basename(values.from)}\n`,
);
printHeading('Command', 'Input', 'Median', 'Peak memory', 'Baseline', 'Ratio');
for (const each of casesIn(work, run))
  for (const input of each.inputs) if (isWanted(`${each.name} ${input}`)) time(each, input);

const shown = { stdio: 'inherit', cwd: ROOT };
if (isWanted('plugin')) {
  const sessions = [inputs['4 MB session'](), inputs['100 MB session']()];
  execFileSync('bash', ['test/client/isolated.sh', 'node', 'test/bench/plugin.js', ...sessions], shown);
}
if (isWanted('filter')) execFileSync(process.execPath, ['test/bench/proxy.js'], shown);
if (!values.work) fs.rmSync(work, { recursive: true });
