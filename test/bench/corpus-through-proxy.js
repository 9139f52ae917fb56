// Does the proxy do what `replay` says it would? Each recorded session is played into the mock API unfiltered, and
// through the real server under each policy, on an injected clock. `replay` predicts from the unfiltered run.
//   node test/bench/corpus-through-proxy.js FOLDER
import { build } from 'esbuild';
import fs from 'node:fs';
import { createRequire } from 'node:module';
import { join, relative } from 'node:path';
import { ROOT, scratch } from '../support/cli.js';
import { playOnMock } from '../support/play.js';
import { scriptOf } from './corpus-scripts.js';

const POLICIES = ['filter', 'auto'];
const TARGET = 0.02;
const MODULES = [
  'cost/models',
  'ledger/ledger',
  'policy/index',
  'proxy/rewriter',
  'proxy/server',
  'proxy/upstream',
];

/** The CLI reads the real clock, so its parts are bundled here. */
async function loadProxy(folder) {
  const outfile = join(folder, 'proxy.cjs');
  const contents = MODULES.map((name) => `export * from './lib/${name}.ts';`).join('');
  await build({ stdin: { contents, resolveDir: ROOT }, outfile, bundle: true, platform: 'node' });
  return createRequire(import.meta.url)(outfile);
}

async function compare(
  script,
  home,
  { Models, Ledger, PROXY_POLICIES, Rewriter, startProxy, dispatcherFor },
) {
  const plain = await playOnMock(script, { keepBodies: false });
  const replayed = home.json(['replay', home.write(plain.records, 'run.txt')]);
  const rows = [];
  for (const policy of POLICIES) {
    const ledger = new Ledger(join(home.root, `${script.sessionId}-${policy}.jsonl`));
    ledger.prepare();
    const via = (url, { now }) => {
      const offSwitch = join(home.root, 'off');
      const rewriter = new Rewriter({
        ledger,
        models: new Models(),
        policy: PROXY_POLICIES.find(({ id }) => id === policy),
        allowBound: true,
        offSwitch,
        now,
        onBound() {},
        transcripts: { isKept: () => true, lacking: () => [] },
      });
      return startProxy({
        port: 0,
        upstream: new URL(url),
        dispatcher: dispatcherFor({}),
        rewriter,
        warn: console.error,
      });
    };
    const { api, records } = await playOnMock(script, { keepBodies: false, via });
    rows.push({
      policy,
      plainUsd: plain.api.billUsd(),
      billedUsd: api.billUsd(),
      predictedUsd: plain.api.billUsd() - replayed.policies.find(({ id }) => id === policy).netUsd,
      savingsUsd: home.json(['savings', home.write(records, 'run.txt'), '--ledger', ledger.path]).netUsd,
      rejected: api.rejections.length,
    });
  }
  return rows;
}

const errorOf = ({ billedUsd, predictedUsd }) => billedUsd / predictedUsd - 1;
const percent = (share) => `${(100 * share).toFixed(2)}%`;
const usd = (amount) => `$${amount.toFixed(2)}`;

/** Prints one policy's rows, and tells whether their total is on target. */
function summarize(policy, rows) {
  const [plainUsd, billedUsd, predictedUsd, savingsUsd, rejected] = [
    'plainUsd',
    'billedUsd',
    'predictedUsd',
    'savingsUsd',
    'rejected',
  ].map((key) => rows.reduce((sum, row) => sum + row[key], 0));
  const error = errorOf({ billedUsd, predictedUsd });
  const off = rows.filter((row) => Math.abs(errorOf(row)) > TARGET);
  const [worst] = rows.toSorted((a, b) => Math.abs(errorOf(b)) - Math.abs(errorOf(a)));
  console.log(`${policy}: ${rows.length} sessions, ${rejected} requests rejected
  unfiltered ${usd(plainUsd)}, billed ${usd(billedUsd)}, predicted ${usd(predictedUsd)}: ${percent(error)}
  saved ${usd(plainUsd - billedUsd)}; replay said ${usd(plainUsd - predictedUsd)}, and savings ${usd(savingsUsd)}
  ${off.length} sessions off by over ${percent(TARGET)}; worst ${percent(errorOf(worst))} of ${usd(worst.predictedUsd)}: ${worst.name}`);
  return rejected === 0 && Math.abs(error) <= TARGET;
}

const [folder] = process.argv.slice(2);
if (!folder) {
  console.error('usage: node test/bench/corpus-through-proxy.js FOLDER');
  process.exit(2);
}
const home = scratch();
process.env.CLAUDE_CONFIG_DIR = home.config;
try {
  const proxy = await loadProxy(home.root);
  const rows = [];
  const names = fs.readdirSync(folder, { recursive: true }).filter((name) => name.endsWith('.jsonl'));
  for (const path of names.sort().map((name) => join(folder, name))) {
    const script = scriptOf(path);
    if (!script) continue;
    const name = relative(folder, path);
    const compared = await compare(script, home, proxy);
    console.error(`${name}: ${compared.map((row) => `${row.policy} ${percent(errorOf(row))}`).join(', ')}`);
    rows.push(...compared.map((row) => ({ ...row, name })));
  }
  if (rows.length === 0) throw new Error(`no sessions in ${folder}`);
  const met = POLICIES.map((policy) =>
    summarize(
      policy,
      rows.filter((row) => row.policy === policy),
    ),
  );
  process.exitCode = met.includes(false) ? 1 : 0;
} finally {
  fs.rmSync(home.root, { recursive: true });
}
