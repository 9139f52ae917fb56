import fc from 'fast-check';
import {
  atHitRate,
  breakEven,
  requestsToPay,
  commitFraction,
  crossoverHitRate,
  deferralGain,
  deferralLoss,
} from '../../lib/cost/arithmetic.ts';
import { seeded } from '../support/scripts.js';

const HOUR = { alpha: 2, beta: 0.1 };
const FIVE = { alpha: 1.25, beta: 0.1 };
const GPT_4O = { alpha: 1, beta: 0.5 };
const NO_CACHE = { alpha: 1, beta: 1 };

describe('the worked figures', () => {
  test.each([
    [40_000, 20_000, 18],
    [2, 1, 18],
    [100_000, 10_000, 170],
    [5000, 5000, -1],
  ])('S = %i, D = %i breaks even in %i turns', (S, D, turns) => {
    expect(breakEven(HOUR, S, D)).toEqual({
      paidOnce: expect.closeTo(1.9 * S - 2 * D),
      earnedPerTurn: expect.closeTo(0.1 * D),
      turns: expect.closeTo(turns, 9),
    });
  });

  test('a cold cut saves its write at once', () => {
    expect(breakEven(HOUR, 100_000, 1000, true)).toEqual({ paidOnce: -2000, earnedPerTurn: 100, turns: 0 });
  });

  test.each([
    [FIVE, ['0.70', '0.53', '0.32'], '27'],
    [HOUR, ['0.79', '0.66', '0.43'], '44'],
    [GPT_4O, ['0.17', '0.09', '0.04'], '2.3'],
  ])('f* on %j', (card, fractions, calls) => {
    expect([5, 10, 25].map((count) => commitFraction(card, count).toFixed(2))).toEqual(fractions);
    expect(requestsToPay(card, 0.3).toPrecision(2)).toBe(calls);
  });

  test('a deeper edit needs fewer calls', () =>
    expect(Math.round(requestsToPay(FIVE, 0.3, { depth: 0.5 }))).toBe(8));

  test.each([5, 10, 25])('with no cache, or a cold one, only the planner costs (N = %i)', (calls) => {
    expect(commitFraction(NO_CACHE, calls, { planner: 0.4 })).toBeCloseTo(0.4 / calls, 9);
    expect(commitFraction(HOUR, calls, { planner: 0.4, cold: true })).toBeCloseTo(
      0.4 / (2 + (calls - 1) * 0.1),
      9,
    );
  });

  test.each([
    [1, 0.1],
    [0.83, 0.2955],
    [0, 1.25],
  ])('a hit rate of %d makes β %d', (rate, beta) => {
    expect(atHitRate(FIVE, rate)).toEqual({ alpha: 1.25, beta: expect.closeTo(beta, 9) });
  });

  test.each([
    [2, '0.652'],
    [3, '0.797'],
    [6, '0.942'],
  ])('%i-fold compression matches a hit rate of %s', (ratio, rate) => {
    expect(crossoverHitRate(FIVE, ratio).toFixed(3)).toBe(rate);
    expect(atHitRate(FIVE, crossoverHitRate(FIVE, ratio)).beta).toBeCloseTo(1 / ratio, 9);
  });

  test('a deferral', () => {
    const batch = { D: 1000, P: 50, X: 200 };
    expect(deferralGain(HOUR, batch)).toBeCloseTo(1.1 * 1000 - 2 * 50 - 0.9 * 200);
    expect(deferralLoss(HOUR, batch)).toBeCloseTo(0.9 * 1200);
  });
});

/**
 * Bills requests one by one against a prefix cache. A request is a list of `[name, tokens]` parts; those in
 * `plain` come after its last breakpoint.
 */
function bill({ alpha, beta }, cached, requests) {
  let total = 0;
  for (const { parts, plain = [] } of requests) {
    let hit = true;
    for (const [index, [name, tokens]] of parts.entries()) {
      hit &&= cached[index]?.[0] === name;
      total += tokens * (hit ? beta : alpha);
    }
    for (const [, tokens] of plain) total += tokens;
    cached = parts;
  }
  return total;
}

/** So many requests, each a little longer than the last. */
const growing = (parts, count) =>
  Array.from({ length: count }, (_, turn) => ({
    parts: [...parts, ...Array.from({ length: turn }, (_, index) => [`turn ${index}`, 500])],
  }));

describe('properties', () => {
  const card = fc.record({
    alpha: fc.constantFrom(1, 1.25, 2),
    beta: fc.constantFrom(0.025, 0.05, 0.1, 0.5, 1),
  });
  const tokens = fc.integer({ min: 1, max: 200_000 });
  const turns = fc.integer({ min: 1, max: 40 });
  const holds = (...parts) => fc.assert(fc.property(...parts), seeded(200));

  test('T* agrees with f*, at N = T + 1', () => {
    holds(card, tokens, tokens, tokens, (prices, head, D, rest) => {
      const context = head + D + rest;
      const calls = breakEven(prices, D + rest, D).turns + 1;
      const commit = { depth: head / context };
      expect(requestsToPay(prices, D / context, commit) / (calls + 100)).toBeCloseTo(
        calls / (calls + 100),
        6,
      );
      if (prices.alpha > prices.beta)
        expect(commitFraction(prices, calls, commit)).toBeCloseTo(D / context, 6);
    });
  });

  test('T* agrees with a cache, turn by turn', () => {
    holds(card, tokens, tokens, tokens, turns, fc.boolean(), (prices, head, D, rest, calls, cold) => {
      const whole = [
        ['head', head],
        ['result', D],
        ['rest', rest],
      ];
      const billOf = (parts) => bill(prices, cold ? [] : whole, growing(parts, calls));
      const saved = billOf(whole) - billOf([whole[0], whole[2]]);
      const cut = breakEven(prices, D + rest, D, cold);
      expect(saved).toBeCloseTo((calls - 1) * cut.earnedPerTurn - cut.paidOnce, 4);
      if (!cold) expect(saved).toBeCloseTo((calls - 1 - cut.turns) * cut.earnedPerTurn, 4);
    });
  });

  test("a deferral's gain and loss agree with a cache, turn by turn", () => {
    holds(card, tokens, tokens, tokens, turns, (prices, D, P, X, later) => {
      const [result, pointer, rest] = Object.entries({ result: D, pointer: P, rest: X });
      const billOf = (first, parts) => bill(prices, [], [first, ...growing(parts, later)]);
      const unfiltered = billOf({ parts: [result, rest] }, [result, rest]);
      const deferred = { parts: [], plain: [result, rest] };
      expect(unfiltered - billOf(deferred, [pointer, rest])).toBeCloseTo(
        deferralGain(prices, { D, P, X }, later),
        4,
      );
      expect(billOf(deferred, [result, rest]) - unfiltered).toBeCloseTo(deferralLoss(prices, { D, P, X }), 4);
    });
  });
});
