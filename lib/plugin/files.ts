// The files that make dist/ a plugin, and a marketplace that offers it. The build writes them.

import manifest from '../../package.json' with { type: 'json' };
import { FOLD_MODES } from '../policy/fold-rule.ts';
import { MARKETPLACE, PLUGIN } from './names.ts';

const description = 'Folds long sessions in place, with no model request and nothing lost.';
const author = { name: 'winnow' };

const userConfig = {
  fold: {
    type: 'string',
    title: 'When to fold at a prompt',
    description: 'pays: when that saves money. cold: only once the cache has expired. off: never.',
    options: FOLD_MODES,
    default: FOLD_MODES[0],
  },
  node: {
    type: 'string',
    title: 'The Node program that runs winnow',
    description: 'If it is not there, the node on the PATH is used.',
    default: 'node',
  },
};

const json = (value: unknown): string => `${JSON.stringify(value, null, 2)}\n`;

export const PLUGIN_FILES: Record<string, string> = {
  '.claude-plugin/plugin.json': json({
    name: PLUGIN,
    version: manifest.version,
    description,
    author,
    userConfig,
  }),
  '.claude-plugin/marketplace.json': json({
    name: MARKETPLACE,
    description,
    owner: author,
    plugins: [{ name: PLUGIN, source: './', description }],
  }),
  'hooks/hooks.json': json({ modules: ['./mod.js'] }),
  // The client puts bin/ on the PATH of the model's shell.
  'bin/winnow': '#!/bin/sh\nexec node "$(dirname "$0")/../winnow.cjs" "$@"\n',
};
