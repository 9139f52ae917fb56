// The registry. A new rule is one file and one line here.

import type { Rule } from '../lib/engine/rule.ts';
import { readThenWritten } from './a1-read-then-written.ts';
import { supersededRead } from './b1-superseded-read.ts';
import { bashInspection } from './b2-bash-inspection.ts';
import { locator } from './c1-locator.ts';
import { exactDuplicate } from './c2-exact-duplicate.ts';
import { passingVerification } from './c3-passing-verification.ts';
import { aged } from './m1-aged.ts';

/** In order of credit: the first that marks a result names its pointer. */
export const RULES: readonly Rule[] = [
  locator,
  exactDuplicate,
  passingVerification,
  supersededRead,
  bashInspection,
  readThenWritten,
  aged,
];

/** A tier holds the rules whose ids start with one of its letters. */
export const TIERS = ['C', 'CB', 'CBA'] as const;
export type Tier = (typeof TIERS)[number];

export function selectRules(
  tier: Tier,
  added: readonly string[] = [],
  removed: readonly string[] = [],
): Rule[] {
  return RULES.filter(({ id }) => (tier.includes(id[0]!) || added.includes(id)) && !removed.includes(id));
}
