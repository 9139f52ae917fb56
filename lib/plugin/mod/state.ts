// The plugin's options, and the state that the client is in.

import { FOLD_MODES, type FoldMode } from '../../policy/fold-rule.ts';

export const state: { mode: FoldMode; node: string; inTerminal: boolean; isPlanning: boolean } = {
  mode: FOLD_MODES[0],
  node: 'node',
  inTerminal: false,
  isPlanning: false,
};
