// What the mod knows of how it was loaded.

import { FOLD_MODES, type FoldMode } from '../../policy/fold-rule.ts';

export const loaded: { mode: FoldMode; node: string; inTerminal: boolean } = {
  mode: FOLD_MODES[0],
  node: 'node',
  inTerminal: false,
};
