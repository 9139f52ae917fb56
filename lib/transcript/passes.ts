// A response's `usage` to the passes through a model that it was billed for.

import { countOf, isObject, listOf, objectOf, stringOf, type Json } from '../base/json.ts';
import type { Usage } from '../cost/usage.ts';
import type { Request } from '../engine/conversation.ts';

const NO_EXTRAS: readonly Usage[] = [];

const written1h = (counts: Json): number =>
  countOf(objectOf(counts.cache_creation)?.ephemeral_1h_input_tokens);

export function usageOf(counts: Json, top: Json, model: string, at: number): Usage {
  const written = countOf(counts.cache_creation_input_tokens);
  // An iteration without a split of its own is in the class of the top level.
  const write1h = counts.cache_creation
    ? Math.min(written, written1h(counts))
    : written1h(top) > 0
      ? written
      : 0;
  return {
    model: stringOf(counts.model) ?? model,
    at,
    input: countOf(counts.input_tokens),
    write5m: written - write1h,
    write1h,
    read: countOf(counts.cache_read_input_tokens),
    output: countOf(counts.output_tokens),
    fast: top.speed === 'fast',
    usOnly: top.inference_geo === 'us',
  };
}

/** With several iterations the top level doubles the context and leaves passes out, so only they are read. */
export function passesOf(top: Json, model: string, at: number): Pick<Request, 'usage' | 'extras'> {
  const iterations = listOf(top.iterations).filter(isObject);
  const isAside = ({ type }: Json): boolean => type === 'advisor_message' || type === 'compaction';
  if (iterations.length < 2 && !iterations.some(isAside))
    return { usage: usageOf(top, top, model, at), extras: NO_EXTRAS };
  const main = iterations.findLast((entry) => !isAside(entry)) ?? top;
  const extras = iterations.filter((entry) => entry !== main).map((entry) => usageOf(entry, top, model, at));
  return { usage: usageOf(main, top, model, at), extras };
}
