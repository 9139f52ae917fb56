// What the benchmark times. A case has a name, its inputs, what its output must show and, given an input's path,
// the arguments for Node. It may also have something to do before each run, stdin, and baselines of its own.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import { ROOT, WINNOW } from '../support/cli.js';
import { transcriptsIn } from './inputs.js';

const HISTORIES = ['corpus', 'corpus x3', 'corpus x10'];
const MANY_FILES = ['1,000 files', '10,000 files'];
const LONG = ['4 MB session', '100 MB session', '200 MB session', '1 GB session'];
const SESSIONS = [...LONG, '5,000 results', '50,000 results'];
const SMALL_AND_LARGE = ['4 MB session', '100 MB session'];

const winnow = (...args) => [WINNOW, ...args];
const library = (name, ...args) => [join(ROOT, 'test/bench/library.cjs'), name, JSON.stringify(args)];

/** `work` is the runs' home folder, and `run` runs Node with those arguments. */
export function casesIn(work, run) {
  const [out, kept, ledger] = ['out', 'kept', 'ledger.jsonl'].map((name) => join(work, name));
  const emptied = (folder) => () => fs.rmSync(folder, { recursive: true, force: true });
  const [noCache, noFork] = [emptied(join(work, '.winnow/cache')), emptied(out)];

  let changes = 0;
  /** Adds a line to every hundredth file, and to others each time. */
  function changeSome(path) {
    const first = (changes++ * 37) % 100;
    for (const file of transcriptsIn(path).filter((_, place) => place % 100 === first))
      fs.appendFileSync(file, '{"type":"custom-title","customTitle":"Changed"}\n');
  }

  function forkBy(command, path) {
    emptied(kept)();
    return JSON.parse(run(winnow(command, path, '--force', '--json', '--out', kept)).stdout);
  }
  const folded = (path) => forkBy('fold', path).fork.path;

  /** The last pointer of a fresh fork, which is the slowest to find. */
  function lastPointer(path) {
    const { fork, stripped } = forkBy('prune', path);
    return [fork.path, stripped.at(-1).pointer];
  }

  /** A made-up ledger that deferred one result on every twentieth request of the input's first files. */
  function savings(path) {
    const options = { encoding: 'utf8', maxBuffer: 2 ** 30 };
    const ids = execFileSync('grep', ['-rohm', '400', '"requestId":"[^"]*"', path], options);
    const entry = {
      v: 1,
      event: 'defer',
      at: '2026-12-01T00:00:00Z',
      session: 'bench',
      tool: 'Bash',
      rule: 'B2',
      bytes: 4000,
    };
    const lines = ids
      .trim()
      .split('\n')
      .filter((_, index) => index % 20 === 0)
      .map((line, index) =>
        JSON.stringify({ ...entry, request_id: line.split('"')[3], tool_use_id: `t${index}` }),
      );
    fs.writeFileSync(ledger, `${lines.join('\n')}\n`);
    return winnow('savings', '--ledger', ledger);
  }

  const firstAndAgain = (name, rest) => [
    { ...rest, name: `${name}, first`, before: noCache },
    { ...rest, name: `${name}, again`, before: changeSome },
  ];
  const startUp = (shows, ...args) => ({ name: args[0], inputs: [''], shows, args: () => winnow(...args) });
  const searching = (name, text, shows) => ({
    name: `search, ${name}`,
    inputs: LONG,
    shows,
    args: (path) => winnow('search', folded(path), text, '--json'),
  });
  const forking = (name, inputs, args) => ({ name, inputs, args, shows: /Wrote|"fork"/, before: noFork });
  const replay = { shows: /What to do/, args: () => winnow('replay') };
  const [instant, beside] = [['empty Node'], ['plain loop', 'ccusage']];

  return [
    startUp(/Commands:/, '--help'),
    startUp(/T\* = 18/, 'breakeven', '--S', '40k', '--D', '20k'),
    startUp(/0\.79/, 'threshold'),
    ...firstAndAgain('replay', { ...replay, inputs: [...HISTORIES, ...MANY_FILES], baselines: beside }),
    { ...replay, name: 'replay, first', inputs: SESSIONS, before: noCache },
    ...firstAndAgain('savings', { inputs: HISTORIES, shows: /filter/, args: savings, baselines: beside }),
    ...firstAndAgain('sessions', {
      inputs: ['corpus', ...MANY_FILES],
      shows: /cold/,
      args: () => winnow('sessions'),
      baselines: instant,
    }),
    forking('fold', SESSIONS, (path) => winnow('fold', path, '--out', out)),
    forking('prune', SESSIONS, (path) => winnow('prune', path, '--force', '--out', out)),
    forking('unfold', LONG, (path) => winnow('unfold', folded(path), '--out', out)),
    { name: 'inspect', inputs: SESSIONS, shows: /What fills/, args: (path) => winnow('inspect', path) },
    searching('common word', 'error', /"pointer"/),
    searching('absent text', 'quokka_ledger', /"matches": \[\]/),
    { name: 'recover', inputs: LONG, shows: /./, args: (path) => winnow('recover', ...lastPointer(path)) },
    { name: 'forks', inputs: MANY_FILES, shows: /fork/, args: () => winnow('forks'), baselines: instant },
    {
      name: 'statusline',
      inputs: LONG,
      shows: /tokens/,
      args: () => winnow('statusline'),
      stdin: (path) => JSON.stringify({ transcript_path: path }),
      baselines: instant,
    },
    {
      name: 'library breakeven',
      inputs: [''],
      shows: /"turns":18/,
      args: () => library('breakeven', { S: 40_000, D: 20_000 }),
    },
    ...firstAndAgain('library replay', {
      inputs: ['corpus', 'corpus x10'],
      shows: /"verdict"/,
      args: () => library('replay'),
      baselines: beside,
    }),
    forking('library fold', SMALL_AND_LARGE, (path) => library('fold', path, { out })),
    forking('library prune', SMALL_AND_LARGE, (path) => library('prune', path, { out, force: true })),
    {
      name: 'library search',
      inputs: SMALL_AND_LARGE,
      shows: /"pointer"/,
      args: (path) => library('search', folded(path), 'error'),
    },
    {
      name: 'library recover',
      inputs: SMALL_AND_LARGE,
      shows: /"text"/,
      args: (path) => library('recover', ...lastPointer(path)),
    },
  ];
}
