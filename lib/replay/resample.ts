// How much a net figure owes to a few sessions: the bootstrap, with a fixed seed.

import { share } from '../base/lists.ts';

const DRAWS = 400;
const TAIL = 0.05;

/** For each series of nets by session, the 5th and 95th percentile of its share of the bill. */
export function shareRanges(
  bills: readonly number[],
  series: readonly (readonly number[])[],
): [low: number, high: number][] {
  const columns = [bills, ...series].map((values) => Float64Array.from(values));
  const shares = series.map(() => new Float64Array(DRAWS));
  const times = new Float64Array(bills.length);
  let state = 0x2545f491;
  for (let draw = 0; draw < DRAWS; draw++) {
    times.fill(0);
    for (let pick = 0; pick < times.length; pick++) {
      // xorshift32
      state ^= state << 13;
      state ^= state >>> 17;
      state ^= state << 5;
      times[Math.floor(((state >>> 0) / 2 ** 32) * times.length)]!++;
    }
    const [bill, ...nets] = columns.map((values) => {
      let total = 0;
      for (let session = 0; session < times.length; session++) total += times[session]! * values[session]!;
      return total;
    });
    for (const [index, net] of nets.entries()) shares[index]![draw] = share(net, bill!);
  }
  return shares.map((draws) => [draws.sort()[TAIL * DRAWS]!, draws[(1 - TAIL) * DRAWS - 1]!]);
}
