// Which of a part's requests count: those within the dates that no earlier part held.

import { Repeats } from '../transcript/repeats.ts';
import { sumOf } from '../base/lists.ts';
import type { Claim, Part } from './summary.ts';
import type { Counted } from './totals.ts';

export interface Dates {
  since?: number;
  until?: number;
}

function repeatedIn(parts: readonly Part[]): Set<number> {
  const all = new Uint32Array(sumOf(parts, ({ checksums }) => checksums.length));
  let filled = 0;
  for (const { checksums } of parts) {
    all.set(checksums, filled);
    filled += checksums.length;
  }
  all.sort();
  const repeated = new Set<number>();
  for (let index = 1; index < all.length; index++)
    if (all[index] === all[index - 1]) repeated.add(all[index]!);
  return repeated;
}

export class Counter {
  private readonly dates: Dates;
  private readonly repeated: Set<number>;
  /** The output tokens of each repeated request that was counted so far. */
  private readonly taken = new Repeats<{ output: number }>();

  constructor(dates: Dates, parts: readonly Part[]) {
    this.dates = dates;
    this.repeated = repeatedIn(parts);
  }

  private isInDates(at: number): boolean {
    const { since, until } = this.dates;
    return (since === undefined || at >= since) && (until === undefined || at < until);
  }

  /** Call it for each part in turn. `claims` is asked for only if the part's summary cannot tell. */
  count({ days, checksums }: Part, path: string, claims: () => Claim[]): 'all' | 'none' | Counted[] {
    const { since = -Infinity, until = Infinity } = this.dates;
    const { repeated } = this;
    const spans = [...days.values()];
    if (spans.length > 0 && spans.every(([from, to]) => to < since || from >= until)) return 'none';
    const isAlone = repeated.size === 0 || !checksums.some((checksum) => repeated.has(checksum));
    if (isAlone && spans.every(([from, to]) => this.isInDates(from) && this.isInDates(to))) return 'all';

    const counted = claims().map(([key, witnesses, at, output], index): Counted => {
      if (!this.isInDates(at)) return 'none';
      const before = repeated.has(checksums[index]!) && this.taken.note({ key, witnesses }, path, { output });
      if (!before) return 'all';
      const had = before.output;
      before.output = Math.max(had, output);
      return output > had ? had : 'none';
    });
    return (['all', 'none'] as const).find((kind) => counted.every((each) => each === kind)) ?? counted;
  }
}
