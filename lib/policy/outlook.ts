// Guesses about the rest of a conversation, from its past alone.

import type { Edits } from './edits.ts';

export const T: Record<string, number> = { k: 1, base: 10, cap: 100 };

export function callsToCome({ turn }: Edits): number {
  return Math.min(T.cap!, T.base! + T.k! * turn);
}
