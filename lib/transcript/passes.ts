// A response's `usage` to the passes through a model that it was billed for.

import { countOf, isObject, listOf, objectOf, stringOf, type Json } from '../base/json.ts';
import { nameOf } from '../cost/models.ts';
import { BILLED_REFUSALS } from '../cost/price-list.ts';
import type { Usage } from '../cost/usage.ts';
import type { Request } from '../engine/conversation.ts';

type Passes = Pick<Request, 'usage' | 'extras' | 'billedRefusals'>;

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
    webSearches: 0,
    fast: top.speed === 'fast',
    usOnly: top.inference_geo === 'us',
  };
}

const isAside = ({ type }: Json): boolean => type === 'advisor_message' || type === 'compaction';

/** Adds the models that declined for a reason that is billed. Only one record of a response holds each reason. */
function withBilledRefusals(message: Json, known: string[] | undefined): string[] | undefined {
  let names = known;
  for (const block of listOf(message.content)) {
    if (
      isObject(block) &&
      block.type === 'fallback' &&
      BILLED_REFUSALS.has(objectOf(block.trigger)?.category)
    )
      names = [...(names ?? []), nameOf(stringOf(objectOf(block.from)?.model) ?? '')];
  }
  return names;
}

/**
 * What a response was billed for, given what its earlier records said; nothing if it was declined for free.
 * With several iterations the top level doubles the context and leaves passes out, so only they are read.
 */
export function passesOf(top: Json, message: Json, at: number, known?: Passes): Passes | undefined {
  const model = stringOf(message.model) ?? 'unknown';
  const billedRefusals = withBilledRefusals(message, known?.billedRefusals);
  const iterations = listOf(top.iterations).filter(isObject);
  const attempts = iterations.filter((entry) => !isAside(entry));
  if (attempts.length === 0 || (attempts.length === 1 && iterations.length === 1)) attempts[0] = top;
  const fellBack = attempts.some(({ type }) => type === 'fallback_message');

  const billed = attempts.filter((attempt) => {
    if (countOf(attempt.output_tokens) > 0) return true;
    if (attempt === attempts.at(-1))
      return (
        message.stop_reason !== 'refusal' || BILLED_REFUSALS.has(objectOf(message.stop_details)?.category)
      );
    return !fellBack || billedRefusals?.includes(nameOf(stringOf(attempt.model) ?? ''));
  });
  const main = billed.pop();
  const others = iterations.filter((entry) => isAside(entry) || billed.includes(entry));
  const passes = others.map((entry) => usageOf(entry, top, model, at));
  const usage = main ? usageOf(main, top, model, at) : passes.pop();
  if (!usage) return undefined;
  usage.webSearches = countOf(objectOf(top.server_tool_use)?.web_search_requests);
  return { usage, extras: passes.length > 0 ? passes : NO_EXTRAS, billedRefusals };
}
