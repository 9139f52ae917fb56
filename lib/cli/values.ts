// Option values as people type them. Every message names the option.

import { badUsage } from '../base/errors.ts';

export type Parse<T> = (text: string, option: string) => T;

const NUMBER = /^([-+]?(?:\d{1,3}(?:[,_ ]\d{3})+|\d*)(?:\.\d+)?(?:e[-+]?\d+)?) ?([km%]?)$/i;
const SCALES: Record<string, number> = { '': 1, k: 1e3, m: 1e6, '%': 0.01 };
/** Far past any real value, and keeps every product and quotient finite. */
const LARGEST = 1e12;
const PERIOD_MS: Record<string, number> = { h: 3_600_000, d: 86_400_000, w: 604_800_000 };

function numberIn(text: string, option: string, suffixes: string, example: string): number {
  const [, digits = '', suffix = ''] = NUMBER.exec(text.trim().toLowerCase()) ?? [];
  // Rounded, or 16.1k would be 16100.000000000002 and no whole number.
  const value = Number((Number(digits.replace(/[,_ ]/g, '')) * SCALES[suffix]!).toPrecision(15));
  if (
    !/\d/.test(digits) ||
    /^[-+]?0,/.test(digits) ||
    !Number.isFinite(value) ||
    !suffixes.includes(suffix)
  ) {
    throw badUsage(`${option} takes a number, such as ${example}, not "${text}"`);
  }
  if (Math.abs(value) > LARGEST) throw badUsage(`${option} ${text} is too large`);
  if (value !== 0 && Math.abs(value) < 1 / LARGEST) throw badUsage(`${option} ${text} is too small`);
  return value;
}

const limited =
  (parse: Parse<number>, allowed: (value: number) => boolean, what: string): Parse<number> =>
  (text, option) => {
    const value = parse(text, option);
    if (!allowed(value)) throw badUsage(`${option} must be ${what}, not ${text}`);
    return value;
  };

const amount: Parse<number> = (text, option) => {
  if (/^[1-9]\d{0,2}\.\d{3}$/.test(text.trim())) {
    throw badUsage(
      `${option} ${text} is ambiguous; write ${text.replace('.', '')} if the point marks thousands`,
    );
  }
  return numberIn(text, option, 'km', '40000, 40,000 or 40k');
};
const ratio: Parse<number> = (text, option) => numberIn(text, option, '%', '0.3 or 30%');
const real: Parse<number> = (text, option) => numberIn(text, option, '', '1.25');

export const size = limited(amount, (value) => value > 0, 'above 0');
export const count = limited(
  amount,
  (value) => Number.isInteger(value) && value >= 0,
  'a whole number, 0 or more',
);
export const positiveCount = limited(count, (value) => value > 0, '1 or more');
export const port = limited(count, (value) => value <= 65_535, 'at most 65535');
export const positive = limited(real, (value) => value > 0, 'above 0');
export const nonNegative = limited(real, (value) => value >= 0, '0 or more');
export const atLeastOne = limited(real, (value) => value >= 1, '1 or more');
export const proportion = limited(ratio, (value) => value >= 0 && value <= 1, 'from 0 to 1');
export const positiveProportion = limited(proportion, (value) => value > 0, 'above 0');

export const text: Parse<string> = (value, option) => {
  if (value === '') throw badUsage(`${option} needs a value`);
  return value;
};

export const oneOf =
  <const Choice extends string>(choices: readonly Choice[]): Parse<Choice> =>
  (value, option) => {
    const choice = choices.find((name) => name.toLowerCase() === value.trim().toLowerCase());
    if (choice === undefined) throw badUsage(`${option} takes one of ${choices.join(', ')}, not "${value}"`);
    return choice;
  };

export const yesOrNo: Parse<boolean> = (value, option) => {
  if (/^(?:true|yes|y|on|1)$/i.test(value)) return true;
  if (/^(?:false|no|n|off|0)$/i.test(value)) return false;
  throw badUsage(`${option} takes no value, or else yes or no, not "${value}"`);
};

/** `20%` of the context, or `50k` tokens. */
export const room: Parse<{ share: number } | { tokens: number }> = (value, option) => {
  if (value.trim().endsWith('%')) return { share: positiveProportion(value, option) };
  const tokens = size(value, option);
  if (tokens <= 100)
    throw badUsage(`${option} ${value} is ambiguous; write a share as 20%, or tokens as 50k`);
  return { tokens };
};

/** A date, a time, or a period back from now. A bare date is a local day: its start, or its end. */
export const moment =
  (edge: 'start' | 'end'): Parse<number> =>
  (value, option) => {
    const [, length, unit = ''] = /^(\d{1,5})([hdw])$/.exec(value) ?? [];
    if (length) return Date.now() - Number(length) * PERIOD_MS[unit]!;
    const [, day, time] = /^(\d{4}-\d\d-\d\d)(?:[T ](.+))?$/.exec(value) ?? [];
    const date = new Date(`${day}T${time ?? '00:00'}`);
    if (Number.isNaN(date.getTime()) || new Date(day!).toISOString().slice(0, 10) !== day) {
      throw badUsage(`${option} takes a date such as 2026-12-01, or a period such as 7d, not "${value}"`);
    }
    return time === undefined && edge === 'end' ? date.setDate(date.getDate() + 1) : date.getTime();
  };
