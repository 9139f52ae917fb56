// How much a net figure owes to a few sessions: the bootstrap, with a fixed seed.

import { share } from '../base/lists.ts';

const DRAWS = 400;
const TAIL = 0.05;

type Range = [low: number, high: number];

/** Gives a function from the nets of these sessions to the 5th and 95th percentile of their share of the bill. */
export function shareRanges(bills: readonly number[]): (nets: readonly number[]) => Range {
  const sessions = bills.length;
  // For each session, how many times each draw took it.
  const times = new Uint8Array(sessions * DRAWS);
  let state = 0x2545f491;
  for (let draw = 0; draw < DRAWS; draw++) {
    for (let pick = 0; pick < sessions; pick++) {
      // xorshift32
      state ^= state << 13;
      state ^= state >>> 17;
      state ^= state << 5;
      times[Math.floor(((state >>> 0) / 2 ** 32) * sessions) * DRAWS + draw]!++;
    }
  }
  const totalsOf = (values: readonly number[]): Float64Array => {
    const totals = new Float64Array(DRAWS);
    for (let session = 0; session < sessions; session++) {
      const value = values[session]!;
      if (value === 0) continue;
      for (let draw = 0; draw < DRAWS; draw++) totals[draw]! += times[session * DRAWS + draw]! * value;
    }
    return totals;
  };
  const billTotals = totalsOf(bills);
  return (nets) => {
    const shares = totalsOf(nets).map((net, draw) => share(net, billTotals[draw]!));
    return [shares.sort()[TAIL * DRAWS]!, shares[(1 - TAIL) * DRAWS - 1]!];
  };
}
