// Bundles the CLI, its entry point, the replay worker and the page's script into dist/.

import { chmodSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { Script } from 'node:vm';
import { build } from 'esbuild';

const shared = { bundle: true, logLevel: 'warning', metafile: true, outdir: 'dist' };
const node = {
  ...shared,
  platform: 'node',
  target: 'node20',
  // Folds constants into the loops that use them. Names stay, for profiles.
  minifySyntax: true,
  define: { 'import.meta.dirname': '__dirname', 'import.meta.url': 'importMetaUrl' },
};
const tableRequire = createRequire(import.meta.resolve('cli-table3'));

const builds = await Promise.all([
  build({
    ...node,
    entryPoints: { cli: 'lib/cli/start.ts' },
    // Only `filter` and a long `replay` load these.
    external: ['undici', 'tinypool', 'cli-progress'],
    supported: { 'dynamic-import': false },
    // The two later versions that yargs brings take 40 ms to load, and measure our ASCII help the same.
    alias: { 'string-width': tableRequire.resolve('string-width') },
    minifyWhitespace: true,
    legalComments: 'none',
    banner: {
      js: `(function (require, __dirname, __filename) { 'use strict'; const importMetaUrl = require('node:url').pathToFileURL(__filename).href;`,
    },
    footer: { js: '})' },
  }),
  build({
    ...node,
    entryPoints: { winnow: 'bin/winnow.ts', worker: 'lib/replay/worker.ts' },
    outExtension: { '.js': '.cjs' },
  }),
  build({ ...shared, entryPoints: { draw: 'lib/report/html/draw.ts' }, minify: true }),
]);
chmodSync('dist/winnow.cjs', 0o755);

// Compiled eagerly, so that the bytecode covers every function. The flag is part of its checksum, so it is put back.
setFlagsFromString('--no-lazy');
const script = new Script(readFileSync('dist/cli.js', 'utf8'));
setFlagsFromString('--lazy');
writeFileSync('dist/cli.js.cache', script.createCachedData());

const inputs = builds.flatMap(({ metafile }) => Object.keys(metafile.inputs));
const packages = new Set(inputs.flatMap((path) => /.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []));
const licences = [...packages].sort().map((folder) => {
  const texts = readdirSync(folder).filter((name) => /^licen[cs]e/i.test(name));
  return [
    folder.split('node_modules/').at(-1),
    ...texts.map((name) => readFileSync(join(folder, name), 'utf8')),
  ].join('\n\n');
});
writeFileSync(
  'dist/LICENSES.txt',
  `The bundles hold code from these packages.\n\n${licences.join('\n----\n\n')}`,
);
