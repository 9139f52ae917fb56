// The registry. A new rule is one file, and a place in each list here that should hold it.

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

export const TIERS = ['C', 'CB', 'CBA'] as const;
export type Tier = (typeof TIERS)[number];

export const TIER_RULES: Record<Tier, readonly Rule[]> = {
  C: [locator, exactDuplicate, passingVerification],
  CB: [locator, exactDuplicate, passingVerification, supersededRead, bashInspection],
  CBA: [locator, exactDuplicate, passingVerification, supersededRead, bashInspection, readThenWritten],
};

/** The filter judges a result as it arrives, so these rules need nothing that comes after it. */
export const FILTER_RULES: readonly Rule[] = [locator, passingVerification, bashInspection];

/** What a rule can be called: its id or its name. */
export const RULE_NAMES: readonly string[] = RULES.flatMap(({ id, name }) => [id, name]);

/** The name of the rule with this id. Any other text is its own name. */
export const ruleName = (id: string): string => RULES.find((rule) => rule.id === id)?.name ?? id;

const isAmong = ({ id, name }: Rule, names: readonly string[]): boolean =>
  names.includes(id) || names.includes(name);

/** A tier's rules, with some added and some left out, each by its id or its name. */
export function selectRules(
  tier: Tier,
  added: readonly string[] = [],
  leftOut: readonly string[] = [],
): Rule[] {
  return RULES.filter(
    (rule) => (TIER_RULES[tier].includes(rule) || isAmong(rule, added)) && !isAmong(rule, leftOut),
  );
}
