import { readFileSync } from 'node:fs';
import { badUsage, messageOf } from '../base/errors.ts';
import { isObject } from '../base/json.ts';
import type { UserPrices } from './models.ts';

const SHAPE = '{"model-id": {"input": 3, "output": 15, "beta": 0.1}}';

// JSON reads 1e999 as Infinity.
const isAmount = (value: unknown): value is number =>
  typeof value === 'number' && value >= 0 && value < Infinity;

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
      if (!isObject(entry)) throw wrong(`"${id}" is not an object`);
      const { input, output, beta, bindsThinking, ...unknown } = entry;
      const [extra] = Object.keys(unknown);
      if (extra !== undefined) throw wrong(`"${id}" has the unknown key "${extra}"`);
      if (!isAmount(input)) throw wrong(`"${id}" needs an "input" of 0 or more`);
      if (!isAmount(output)) throw wrong(`"${id}" needs an "output" of 0 or more`);
      if (!isAmount(beta) || beta === 0 || beta > 1) throw wrong(`"${id}" needs a "beta" above 0, at most 1`);
      if (bindsThinking !== undefined && typeof bindsThinking !== 'boolean') {
        throw wrong(`"bindsThinking" of "${id}" is not true or false`);
      }
      return [id, { input, output, beta, bindsThinking }];
    }),
  );
}
