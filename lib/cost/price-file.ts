import { readFileSync } from 'node:fs';
import * as v from 'valibot';
import { badUsage, messageOf } from '../base/errors.ts';
import { isObject } from '../base/json.ts';
import type { UserPrices } from './models.ts';

const SHAPE = '{"model-id": {"input": 3, "output": 15, "beta": 0.1}}';

// JSON reads 1e999 as Infinity.
const AMOUNT = v.pipe(v.number(), v.finite(), v.minValue(0));
const ENTRY = v.strictObject({
  input: AMOUNT,
  output: AMOUNT,
  beta: v.pipe(v.number(), v.gtValue(0), v.maxValue(1)),
  bindsThinking: v.optional(v.boolean()),
});

/** What is said of an entry whose field is missing or wrong. */
const COMPLAINTS = new Map<unknown, string>([
  ['input', 'needs an "input" of 0 or more'],
  ['output', 'needs an "output" of 0 or more'],
  ['beta', 'needs a "beta" above 0, at most 1'],
  ['bindsThinking', 'has a "bindsThinking" that is not true or false'],
]);

function complaintOf(issues: readonly v.BaseIssue<unknown>[]): string {
  const keys = issues.map((issue) => v.getDotPath(issue));
  // An unknown key comes first, as it is often the missing one misspelt.
  const key = keys.find((each) => !COMPLAINTS.has(each)) ?? keys[0];
  return key === null ? 'is not an object' : (COMPLAINTS.get(key) ?? `has the unknown key "${key}"`);
}

/** Reads the file given to `--prices`. */
export function readPrices(path: string): UserPrices {
  const wrong = (why: string): Error => badUsage(`--prices ${path}: ${why}. Expected ${SHAPE}`);
  let parsed: unknown;
  try {
    parsed = JSON.parse(new TextDecoder().decode(readFileSync(path)));
  } catch (error) {
    throw wrong(messageOf(error));
  }
  if (!isObject(parsed)) throw wrong('not a JSON object');

  return Object.fromEntries(
    Object.entries(parsed).map(([id, entry]) => {
      const checked = v.safeParse(ENTRY, entry);
      if (!checked.success) throw wrong(`"${id}" ${complaintOf(checked.issues)}`);
      return [id, checked.output];
    }),
  );
}
