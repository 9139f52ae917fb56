// An organisation's settings can keep compactions from a plugin, which then must not bring one on.

import { FOLD_COMMAND, HIDDEN_KEY } from '../names.ts';
import type { Client } from './client.ts';
import { state } from './state.ts';

let known: boolean | undefined;

/** Tells the user once: in the terminal, or in print mode until then. */
export async function noteHook($: Client, isHidden: boolean): Promise<void> {
  if (known === isHidden) return;
  known = isHidden;
  const told = await $.store.get(HIDDEN_KEY);
  const place = state.inTerminal ? 'terminal' : 'print';
  if (!isHidden && told !== undefined) await $.store.delete(HIDDEN_KEY);
  if (!isHidden || told === 'terminal' || told === place) return;
  $.ui.log(
    `Your organisation's settings keep compactions from plugins, so winnow cannot fold in place. In the terminal, /${FOLD_COMMAND} folds to a fork and switches to it.`,
  );
  await $.store.set(HIDDEN_KEY, place);
}
