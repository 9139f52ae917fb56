// Played sessions for the fork tests.
import { playOnMock } from '../support/play.js';
import { bash, filler, glob, numbered, read, stepsOf } from '../support/scripts.js';

export const ID = '00000000-0000-4000-8000-000000000001';
export const BINDING = 'claude-opus-5-6';
export const REMINDER = '\n\n<system-reminder>\nThe user says stop.\n</system-reminder>';

/** What rules C1, B2 and M1 take, in that order. */
export const TEXTS = [filler('glob', 20_000), `${filler('é ✓ \u2028', 9000)}no newline`, numbered('kept')];
export const CALLS = [glob(TEXTS[0]), bash('git log', TEXTS[1] + REMINDER), read('/src/a.ts', TEXTS[2])];

/** The records of a session whose cache is cold, unless `warm`. Every reply thinks. */
export async function recorded({ calls = CALLS, warm = false, ...script } = {}) {
  const steps = stepsOf(calls).map((step, index) => ({ ...step, thinking: `Thought ${index}. `.repeat(30) }));
  const start = warm ? Date.now() - 10_000 * (steps.length + 1) : '2025-06-01T09:00:00Z';
  return (await playOnMock({ steps, ...script }, { start })).records;
}

export const blocksIn = (records, type) =>
  records.flatMap(({ message }) => [message?.content ?? []].flat().filter((block) => block.type === type));
