#!/usr/bin/env node
// Starts the bundled CLI from the bytecode that the build saved: compiling it takes longer than most commands do.
// V8 ignores bytecode from another version of itself, and then compiles as usual.

import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { Script } from 'node:vm';

const filename = join(import.meta.dirname, 'cli.js');
const script = new Script(readFileSync(filename, 'utf8'), {
  filename,
  cachedData: readFileSync(`${filename}.cache`),
});
const start = script.runInThisContext() as (require: NodeJS.Require, folder: string, file: string) => void;
start(createRequire(filename), import.meta.dirname, filename);
