/**
 * A guess at the requests to come, from those so far. A long conversation tends to go on longer, until
 * compaction ends it.
 */
export const requestsToCome = (requestsSoFar: number): number => Math.min(80, 40 + requestsSoFar / 2);
