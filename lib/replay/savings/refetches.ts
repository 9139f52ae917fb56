// What the model really fetched again after winnow had taken it out, and what that cost.

import { ensure, sumOf } from '../../base/lists.ts';
import type { Measured } from '../../context/measure.ts';
import { contextTokens, ttlOf, usdOf, type Usage } from '../../cost/usage.ts';
import { changedFile, type Result } from '../../engine/conversation.ts';
import { SHA_LENGTH } from '../../engine/pointer.ts';
import { blockTokens } from '../../engine/tokens.ts';
import { missedTokens, rebilled } from '../baseline.ts';

/** Shorter outputs, such as "ok", come again by chance. */
const MIN_REPEAT_BYTES = 200;

const overlaps = (earlier: Result, { call, output }: Result): boolean =>
  earlier.call.range === call.range ||
  earlier.call.range === '' ||
  (earlier.output.lastLine > 0 &&
    earlier.output.firstLine <= output.lastLine &&
    output.firstLine <= earlier.output.lastLine);

/**
 * For each result, the last earlier one that it repeats: a read of the same lines of a file, the same check with no
 * file changed since, or the very same output from a call that only looks.
 */
export function repeatedResults(results: readonly Result[]): Map<Result, Result> {
  const repeats = new Map<Result, Result>();
  const readsByPath = new Map<string, Result[]>();
  const checks = new Map<string, Result>();
  const byText = new Map<string, Result>();
  const swap = (latest: Map<string, Result>, key: string, result: Result): Result | undefined => {
    const earlier = latest.get(key);
    latest.set(key, result);
    return earlier;
  };
  for (const result of results) {
    const { call, output } = result;
    let earlier: Result | undefined;
    if (changedFile(result)) checks.clear();
    else if (call.verifies) earlier = swap(checks, `${call.bytes} ${call.command.join(' ')}`, result);
    else if (output.isError || output.form === 'stub' || call.acts) continue;
    else if (call.tool === 'Read') {
      const reads = ensure(readsByPath, call.path, () => []);
      earlier = reads.findLast((read) => overlaps(read, result));
      reads.push(result);
    } else if (output.cutSha256 ?? output.bytes >= MIN_REPEAT_BYTES)
      earlier = swap(
        byText,
        `${call.tool} ${(output.cutSha256 ?? output.sha256).slice(0, SHA_LENGTH)}`,
        result,
      );
    if (earlier) repeats.set(result, earlier);
  }
  return repeats;
}

/** What refetches added to one request. */
export interface Fetched {
  /** Their calls and results. */
  tokens: number;
  /** The part of that which was output of the request before. */
  outputTokens: number;
  /** Whether the model had asked for nothing else, so that the request was made only to bring them. */
  isExtraRequest: boolean;
}

export function fetchedAt(measured: Measured, turn: number, refetches: readonly Result[]): Fetched {
  const { conversation, terms } = measured;
  const { results, prompted, request, compaction } = conversation.turns[turn]!;
  const before = conversation.turns[turn - 1]!.request;
  const model = terms[turn]!.recordedModel;
  const outputTokens = sumOf(refetches, ({ call }) => blockTokens(call, model));
  const tokens = outputTokens + sumOf(refetches, ({ output }) => blockTokens(output, model));
  if (refetches.length < results.length || prompted || compaction || !before)
    return { tokens, outputTokens, isExtraRequest: false };
  const grownTokens = contextTokens(request!.usage) - contextTokens(before.usage);
  return {
    tokens: grownTokens > 0 ? grownTokens : tokens,
    outputTokens: before.usage.output,
    isExtraRequest: true,
  };
}

/** Follows one run of a thread, and prices what was fetched again for as long as its context carries that. */
export class Burden {
  private carriedTokens = 0;
  private previous: Usage | undefined;
  private readonly measured: Measured;

  constructor(measured: Measured) {
    this.measured = measured;
  }

  /** How much less a request would have cost with no refetch. `restarts` if its context begins afresh. */
  usdAt(turn: number, usage: Usage, fetched: Fetched | undefined, restarts: boolean): number {
    const { model, ttl } = this.measured.terms[turn]!;
    const { tokens = 0, outputTokens = 0, isExtraRequest = false } = fetched ?? {};
    const carriedTokens = restarts ? 0 : this.carriedTokens;
    const missed = missedTokens(usage, this.previous);
    this.carriedTokens = carriedTokens + tokens;
    this.previous = usage;
    if (!model.price || this.carriedTokens === 0) return 0;

    const output = usage.output - outputTokens;
    const cached = Math.max(0, contextTokens(usage) - usage.input - this.carriedTokens);
    const read = Math.min(cached, Math.max(0, usage.read - Math.max(0, carriedTokens - missed)));
    const lean = { ...usage, read: cached, write5m: 0, write1h: 0, output };
    const without =
      isExtraRequest && !restarts
        ? { ...lean, input: 0, read: 0 }
        : rebilled(lean, ttlOf(usage) ?? ttl, read);
    return usdOf(model.price, usage) - usdOf(model.price, without);
  }
}
