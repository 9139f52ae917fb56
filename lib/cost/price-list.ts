// Anthropic's list prices in USD per million tokens. A new model is one row here.

export const PRICES_AS_OF = 'December 2026';
/** The client's default at that time. */
export const DEFAULT_MODEL = 'claude-opus-5-6';

export const WEB_SEARCH_USD = 10 / 1000;
/** For inference that stays in one region, whether the request or the endpoint asks for that. */
export const REGIONAL_PREMIUM = 1.1;
/** Regional endpoints charge the premium from the 4.5 models on. */
export const BEFORE_REGIONAL_PREMIUM = /-(?:3(?:-\d)?|4|4-1)$/;
/** An attempt that is declined before any output is free, except for these reasons. */
export const BILLED_REFUSALS: ReadonlySet<unknown> = new Set(['bio', 'frontier_llm', 'reasoning_extraction']);

export interface Price {
  input: number;
  output: number;
  /** A cache read, as a multiple of input. */
  beta: number;
  /** What a cache read cost up to a date. */
  earlier?: { beta: number; until: number };
  /** Multipliers for long prompts, up to a date where the premium has ended. */
  long?: { overTokens: number; input: number; output: number; until?: number };
  /** The multiplier for `usage.speed: "fast"`, likewise. */
  fast?: { times: number; until?: number };
  /** Whether the model's id names an endpoint that charges for staying in one region. */
  regional?: boolean;
}

export interface Traits {
  /** Fitted on context growth in public transcripts. */
  bytesPerToken: number;
  /** Whether earlier thinking is billed as input. */
  keepsThinking: boolean;
  /** Whether an edit invalidates the thinking after it. */
  bindsThinking: boolean;
  /** The client's `autoCompactWindow`, on the models that it gives more than 200k by default. */
  defaultWindowTokens?: number;
}

export const EARLY: Traits = { bytesPerToken: 3.04, keepsThinking: false, bindsThinking: false };
const KEEPING: Traits = { ...EARLY, keepsThinking: true };
const DENSE: Traits = { ...KEEPING, bytesPerToken: 2.38 };
const WIDE: Traits = { ...DENSE, defaultWindowTokens: 400_000 };
export const BINDING: Traits = { ...WIDE, bindsThinking: true };

const LONG = { overTokens: 200_000, input: 2, output: 1.5 };
const LONG_UNTIL_MARCH = { ...LONG, until: Date.parse('2026-03-13') };
const LONG_HAIKU = { overTokens: 100_000, input: 5, output: 5 };
const FAST_UNTIL_JUNE = { times: 6, until: Date.parse('2026-06-29') };
const READS_UNTIL_OCTOBER = { beta: 0.1, until: Date.parse('2026-10-07') };

export const PRICE_LIST: [names: string, price: Price | undefined, traits: Traits][] = [
  ['fable-5-2 mythos-5-2', { input: 8, output: 40, beta: 0.025 }, BINDING],
  ['fable-5-1 mythos-5-1', { input: 10, output: 50, beta: 0.025 }, BINDING],
  ['fable-5 mythos-5', { input: 10, output: 50, beta: 0.1 }, WIDE],
  ['mythos-preview', undefined, DENSE],
  ['opus-5-6 opus-5-5', { input: 4, output: 20, beta: 0.05, fast: { times: 2 } }, BINDING],
  ['opus-5 opus-4-8', { input: 5, output: 25, beta: 0.1, fast: { times: 2 } }, WIDE],
  ['opus-4-7', { input: 5, output: 25, beta: 0.1, fast: { times: 6 } }, DENSE],
  ['opus-4-6', { input: 5, output: 25, beta: 0.1, long: LONG_UNTIL_MARCH, fast: FAST_UNTIL_JUNE }, KEEPING],
  ['opus-4-5', { input: 5, output: 25, beta: 0.1 }, KEEPING],
  ['opus-4 opus-4-1', { input: 15, output: 75, beta: 0.1 }, EARLY],
  ['sonnet-5-6', { input: 2, output: 10, beta: 0.05 }, BINDING],
  ['sonnet-5-5', { input: 2, output: 10, beta: 0.05, earlier: READS_UNTIL_OCTOBER }, BINDING],
  ['sonnet-5', { input: 2, output: 10, beta: 0.1 }, WIDE],
  ['sonnet-4-6', { input: 3, output: 15, beta: 0.1, long: LONG_UNTIL_MARCH }, KEEPING],
  ['sonnet-4 sonnet-4-5', { input: 3, output: 15, beta: 0.1, long: LONG }, EARLY],
  ['sonnet-3-7', { input: 3, output: 15, beta: 0.1 }, EARLY],
  ['haiku-5-5', { input: 0.1, output: 0.5, beta: 0.1, long: LONG_HAIKU }, BINDING],
  ['haiku-4-5', { input: 1, output: 5, beta: 0.1 }, EARLY],
  ['haiku-3-5', { input: 0.8, output: 4, beta: 0.1 }, EARLY],
];
