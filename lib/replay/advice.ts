import { POLICIES, type PolicyEntry } from '../policy/index.ts';
import type { Comparison, Net, PolicyRow, TtlRow } from './comparison.ts';

export type Advice = { kind: 'policy'; row: PolicyRow; entry: PolicyEntry } | { kind: 'ttl'; row: TtlRow };

/** Less than this is not worth a change of habit. */
export const WORTHWHILE_SHARE = 0.01;

/** What a user can act on, best first, judged after the cost of fetching again whatever was needed. */
export function adviceFor({ policies, cacheTtl }: Comparison): Advice[] {
  const options: Advice[] = [
    ...policies.map((row, index): Advice => ({ kind: 'policy', row, entry: POLICIES[index]! })),
    ...cacheTtl.map((row): Advice => ({ kind: 'ttl', row })),
  ];
  const worth = (advice: Advice): number =>
    advice.kind === 'ttl' ? advice.row.netShare : advice.row.netAfterRefetchShare;
  const isSteady = ({ netShareRange: [low] }: Net): boolean => low >= 0;
  return options
    .filter((advice) => advice.kind === 'ttl' || Object.keys(advice.entry.runWith).length > 0)
    .filter((advice) => worth(advice) >= WORTHWHILE_SHARE && isSteady(advice.row))
    .sort((a, b) => worth(b) - worth(a));
}
