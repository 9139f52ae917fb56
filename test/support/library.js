// What a script does with the package. The same checks run on the checkout and on an installed copy.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import { playOnMock } from './play.js';
import { bash, filler } from './scripts.js';

/** Long enough to fold. Its first result is a listing. */
export async function writeLongSession(home) {
  const steps = Array.from({ length: 40 }, (_, round) => [
    { prompt: `Round ${round}.`, calls: [bash(`ls ${round}`, filler(`listing${round}`, 6000))] },
    { calls: [bash('npm test', filler(round, 3000))] },
    { text: 'Done.' },
  ]).flat();
  return home.write((await playOnMock({ steps }, { start: '2026-01-05T09:00Z' })).records);
}

export function runScript({ root, env }, name, source) {
  fs.writeFileSync(join(root, name), source);
  const { status, stdout, stderr } = spawnSync(process.execPath, [name], {
    cwd: root,
    env,
    encoding: 'utf8',
  });
  return { status, stdout, stderr };
}

const NAMES = '{ prune, fold, recover, search, replay, breakeven }';
export const LOADERS = [
  ['user.mjs', `import ${NAMES} from 'winnow-sessions';`],
  ['user.cjs', `const ${NAMES} = require('winnow-sessions');`],
];

/** Calls each function. The script's own line must be all that is printed, and V8's flags must stay. */
export function expectEveryFunctionToWork(home, [name, loader], path) {
  const source = `${loader}
    const flags = process.getBuiltinModule('node:v8').cachedDataVersionTag;
    const flagsBefore = flags();
    const path = ${JSON.stringify(path)};
    const [pruned, folded] = [prune(path), fold(path)];
    const { matches } = search(folded.fork.id, 'listing0 plain');
    replay(path).then(({ requests }) => console.log(JSON.stringify({
      statuses: [pruned.status, folded.status],
      recovered: recover(folded.fork.id, matches[0].pointer).text,
      requests,
      turns: Math.round(breakeven({ S: 40000, D: 20000 }).turns),
      sameFlags: flags() === flagsBefore,
    })));`;
  const { status, stdout, stderr } = runScript(home, name, source);
  expect({ status, stderr }).toEqual({ status: 0, stderr: '' });
  expect(JSON.parse(stdout)).toEqual({
    statuses: ['written', 'written'],
    recovered: filler('listing0', 6000),
    requests: 120,
    turns: 18,
    sameFlags: true,
  });
}
