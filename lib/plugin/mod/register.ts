// The mod: the part of the plugin that runs inside the client, where there is no Node.

import { FOLD_MODES } from '../../policy/fold-rule.ts';
import type { On } from './client.ts';
import { offerCommands, serveCommands } from './commands.ts';
import { answerCompactions } from './compaction.ts';
import { allowLookingBack } from './look-back.ts';
import { stopAfterHooks } from './pre-compact.ts';
import { watchPrompts } from './prompts.ts';
import { shortenOnScreen } from './screen.ts';
import { state } from './state.ts';

export function register(on: On, options: { fold?: string; node?: string }): void {
  state.mode = FOLD_MODES.find((mode) => mode === options.fold) ?? state.mode;
  state.node = options.node ?? state.node;

  on('session.start', async ($, event, next) => {
    state.inTerminal = event.isInteractive;
    await offerCommands($);
    return next(event);
  });
  answerCompactions(on);
  stopAfterHooks(on);
  watchPrompts(on);
  allowLookingBack(on);
  serveCommands(on);
  shortenOnScreen(on);
}
