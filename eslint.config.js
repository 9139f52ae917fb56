import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import { createNodeResolver, importX } from 'eslint-plugin-import-x';
import globals from 'globals';
import tseslint from 'typescript-eslint';

/** A folder imports only from the rows above its own. */
const LAYERS = [
  ['lib/base'],
  ['lib/cost'],
  ['lib/engine'],
  ['rules'],
  ['lib/transcript', 'lib/ledger'],
  ['lib/cache', 'lib/fold'],
  ['lib/policy'],
  ['lib/context'],
  ['lib/fork', 'lib/proxy', 'lib/recall', 'lib/replay'],
  ['lib/report'],
  ['lib/api'],
  ['lib/plugin'],
  ['lib/cli'],
];
const zones = LAYERS.flatMap((row, index) =>
  row.map((target) => ({
    target,
    from: LAYERS.slice(index)
      .flat()
      .filter((folder) => folder !== target),
  })),
).filter(({ from }) => from.length > 0);

export default defineConfig(
  { ignores: ['dist/', '**/node_modules/'] },
  js.configs.recommended,
  { languageOptions: { globals: globals.node } },
  { files: ['test/**'], languageOptions: { globals: globals.jest } },
  {
    files: ['**/*.ts'],
    extends: [tseslint.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    plugins: { 'import-x': importX },
    settings: { 'import-x/resolver-next': [createNodeResolver()], 'import-x/extensions': ['.ts'] },
    rules: {
      'import-x/no-restricted-paths': ['error', { zones }],
      'import-x/no-cycle': ['error', { ignoreExternal: true }],
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
    },
  },
);
