#!/usr/bin/env node
import { join } from 'node:path';
import { createRequire } from 'node:module';
import { ownProcess } from '../lib/base/runtime.ts';
import { main } from '../lib/cli/main.ts';
import type { Command, Heading } from '../lib/cli/options.ts';

/** Filled in by the build, so that help can list the commands without loading them. */
declare const HEADINGS: Record<string, Heading>;

const load = createRequire(import.meta.url) as (path: string) => Record<string, Command>;

ownProcess();
void main(
  process.argv.slice(2),
  Object.entries(HEADINGS).map(([name, heading]) => ({
    ...heading,
    load: () => load(join(import.meta.dirname, `command-${name}.cjs`))[name]!,
  })),
);
