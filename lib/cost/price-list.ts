// Anthropic's list prices in USD per million tokens. A new model is one row here.

export const PRICES_AS_OF = 'December 2026';

export interface Price {
  input: number;
  output: number;
  /** A cache read, as a multiple of input. */
  beta: number;
  /** Multipliers for long prompts, up to a date where the premium has ended. */
  long?: { overTokens: number; input: number; output: number; until?: number };
  /** The multiplier for `usage.speed: "fast"`. */
  fast?: number;
}

export interface Traits {
  /** Fitted on context growth in public transcripts. */
  bytesPerToken: number;
  /** Whether earlier thinking is billed as input. */
  keepsThinking: boolean;
  /** Whether an edit invalidates the thinking after it. */
  bindsThinking: boolean;
}

export const EARLY: Traits = { bytesPerToken: 3.04, keepsThinking: false, bindsThinking: false };
const KEEPING: Traits = { ...EARLY, keepsThinking: true };
const DENSE: Traits = { ...KEEPING, bytesPerToken: 2.38 };
export const BINDING: Traits = { ...DENSE, bindsThinking: true };

const LONG = { overTokens: 200_000, input: 2, output: 1.5 };
const LONG_UNTIL_MARCH = { ...LONG, until: Date.parse('2026-03-13') };
const LONG_HAIKU = { overTokens: 100_000, input: 5, output: 5 };

export const PRICE_LIST: [names: string, price: Price, traits: Traits][] = [
  ['fable-5-2 mythos-5-2', { input: 8, output: 40, beta: 0.025 }, BINDING],
  ['fable-5-1 mythos-5-1', { input: 10, output: 50, beta: 0.025 }, BINDING],
  ['fable-5 mythos-5', { input: 10, output: 50, beta: 0.1 }, DENSE],
  ['opus-5-6', { input: 4, output: 20, beta: 0.05 }, BINDING],
  ['opus-5-5', { input: 4, output: 20, beta: 0.05, fast: 2 }, BINDING],
  ['opus-5 opus-4-8', { input: 5, output: 25, beta: 0.1, fast: 2 }, DENSE],
  ['opus-4-7', { input: 5, output: 25, beta: 0.1, fast: 6 }, DENSE],
  ['opus-4-6', { input: 5, output: 25, beta: 0.1, long: LONG_UNTIL_MARCH }, KEEPING],
  ['opus-4-5', { input: 5, output: 25, beta: 0.1 }, KEEPING],
  ['opus-4 opus-4-1', { input: 15, output: 75, beta: 0.1 }, EARLY],
  ['sonnet-5-6 sonnet-5-5', { input: 2, output: 10, beta: 0.05 }, BINDING],
  ['sonnet-5', { input: 2, output: 10, beta: 0.1 }, DENSE],
  ['sonnet-4-6', { input: 3, output: 15, beta: 0.1, long: LONG_UNTIL_MARCH }, KEEPING],
  ['sonnet-4 sonnet-4-5', { input: 3, output: 15, beta: 0.1, long: LONG }, EARLY],
  ['3-7-sonnet', { input: 3, output: 15, beta: 0.1 }, EARLY],
  ['haiku-5-5', { input: 0.1, output: 0.5, beta: 0.1, long: LONG_HAIKU }, BINDING],
  ['haiku-4-5', { input: 1, output: 5, beta: 0.1 }, EARLY],
  ['3-5-haiku', { input: 0.8, output: 4, beta: 0.1 }, EARLY],
];
