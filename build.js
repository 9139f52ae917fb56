// Bundles the CLI, the replay worker and the page's script into dist/.

import { build } from 'esbuild';

const shared = { bundle: true, logLevel: 'warning', outdir: 'dist' };

await build({
  ...shared,
  entryPoints: { winnow: 'bin/winnow.ts', worker: 'lib/replay/worker.ts' },
  outExtension: { '.js': '.cjs' },
  platform: 'node',
  target: 'node20',
  external: ['undici', 'tinypool', 'cli-progress'],
  define: { 'import.meta.dirname': '__dirname', 'import.meta.url': 'importMetaUrl' },
  banner: {
    js: "#!/usr/bin/env node\n'use strict';const importMetaUrl=require('node:url').pathToFileURL(__filename).href;",
  },
});
await build({ ...shared, entryPoints: { draw: 'lib/report/html/draw.ts' }, minify: true });
