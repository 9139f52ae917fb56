import type { Edits } from './edits.ts';

/**
 * A guess at the calls to come, from the past alone. A long conversation tends to go on longer, until
 * compaction ends it.
 */
export const callsToCome = ({ turn }: Edits): number => Math.min(80, 40 + turn / 2);
