// Bundles the program into dist/. Each command is a bundle of its own, so a run compiles only the code that it needs.

import { createHash } from 'node:crypto';
import { chmodSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { build } from 'esbuild';

const require = createRequire(import.meta.url);
const COMMANDS = require('./lib/cli/commands.json');

const HASH_TO_COME = 'hash-of-the-build-to-come';

const shared = { bundle: true, logLevel: 'warning', metafile: true, outdir: 'dist' };
const node = {
  ...shared,
  platform: 'node',
  target: 'node20',
  outExtension: { '.js': '.cjs' },
  supported: { 'dynamic-import': false },
  // The later versions that yargs and wrap-ansi bring take 40 ms to load.
  alias: { 'string-width': require.resolve('string-width') },
  // Folds constants into the loops that use them. Names stay, for profiles.
  minifySyntax: true,
  minifyWhitespace: true,
  legalComments: 'none',
  define: {
    'import.meta.dirname': '__dirname',
    'import.meta.url': 'importMetaUrl',
    BUILD_HASH: `'${HASH_TO_COME}'`,
  },
  banner: { js: `'use strict'; const importMetaUrl = require('node:url').pathToFileURL(__filename).href;` },
};

rmSync('dist', { recursive: true, force: true });
const builds = await Promise.all([
  build({
    ...node,
    entryPoints: COMMANDS.map((name) => ({ in: `lib/cli/commands/${name}.ts`, out: `command-${name}` })),
  }),
  build({ ...node, entryPoints: { index: 'lib/api/index.ts', worker: 'lib/replay/worker.ts' } }),
  build({
    ...node,
    entryPoints: { 'plugin-files': 'lib/plugin/files.ts', 'plugin-helper': 'lib/plugin/helper/main.ts' },
  }),
  // The client reads the mod's source for the calls that it makes, so its names stay as they are.
  build({ ...shared, entryPoints: { 'hooks/mod': 'lib/plugin/mod/register.ts' }, format: 'esm' }),
]);

const headings = COMMANDS.map((name) => {
  const { usage, aliases, summary } = require(`./dist/command-${name}.cjs`)[name];
  return [name, { usage, aliases, summary }];
});
builds.push(
  await build({
    ...node,
    entryPoints: { winnow: 'bin/winnow.ts' },
    define: { ...node.define, HEADINGS: JSON.stringify(Object.fromEntries(headings)) },
  }),
);

// The cache serves only the build that wrote it, whatever the version number says.
const bundles = readdirSync('dist')
  .filter((name) => name.endsWith('.cjs'))
  .sort()
  .map((name) => [join('dist', name), readFileSync(join('dist', name), 'utf8')]);
const hash = createHash('sha256').update(bundles.join()).digest('hex').slice(0, 16);
for (const [path, code] of bundles)
  if (code.includes(HASH_TO_COME)) writeFileSync(path, code.replaceAll(HASH_TO_COME, hash));
chmodSync('dist/winnow.cjs', 0o755);

for (const [path, text] of Object.entries(require('./dist/plugin-files.cjs').PLUGIN_FILES)) {
  mkdirSync(dirname(`dist/${path}`), { recursive: true });
  writeFileSync(`dist/${path}`, text, { mode: text.startsWith('#!') ? 0o755 : 0o644 });
}
rmSync('dist/plugin-files.cjs');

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
