// What no rule may take. G5, pairing, is checked on the bytes about to be written: see pairing.ts.

import type { Result } from './conversation.ts';
import { NEVER } from './conversation.ts';
import { pointerBytes } from './pointer.ts';

export const GUARDS = {
  G1: { name: 'tail', description: 'Keeps the newest results, and text that has just been recovered.' },
  G2: { name: 'small', description: 'Keeps results that are too small to be worth cutting.' },
  G3: { name: 'failure', description: 'Keeps errors, and the output of commands that shows a failure.' },
  G4: { name: 'no-gain', description: 'Keeps results that are no longer than their pointer would be.' },
  G5: { name: 'pairing', description: 'Keeps every tool call together with its result.' },
  G6: { name: 'depended-on', description: 'Keeps pointers, images, and results that a later one refers to.' },
} as const;

/** The guards that judge one result. */
export type Guard = Exclude<keyof typeof GUARDS, 'G5'>;

/** The guard that keeps this result at every turn, if any. */
export function permanentGuard(result: Result, minBytes: number): Guard | undefined {
  const { call, output } = result;
  if (output.bytes < minBytes) return 'G2';
  if (output.isError || (call.acts && output.showsFailure)) return 'G3';
  if (output.bytes <= pointerBytes(result)) return 'G4';
  return output.form === 'text' ? undefined : 'G6';
}

/**
 * G1: the turn at which a result leaves the tail. A last batch that the model has not seen yet is all tail.
 * What the model has just fetched back is in the tail even where none is kept, or it would fetch it again.
 */
export function leavesTail(results: readonly Result[], result: Result, keepLast: number): number {
  if (keepLast === 0 && !result.call.looksBack) return result.turn;
  return Math.max(results[result.index + keepLast]?.turn ?? NEVER, result.turn + 1);
}

/** G6: the turn from which a "file unchanged" stub depends on a result. */
export function dependedOnFrom(referents: ReadonlyMap<Result, Result[]>): Map<Result, number> {
  const from = new Map<Result, number>();
  for (const [stub, results] of referents) {
    for (const result of results) if (!from.has(result)) from.set(result, stub.turn);
  }
  return from;
}
