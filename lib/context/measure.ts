// A conversation, with everything about it that does not depend on the policy. All policies share one.

import { isBilled, type Conversation, type Result } from '../engine/conversation.ts';
import { Planner } from '../engine/planner.ts';
import { pointerBytes } from '../engine/pointer.ts';
import { WordUses } from '../engine/word-uses.ts';
import { estimatesOf, type TurnEstimate } from './estimates.ts';
import { positionsOf } from './prefixes.ts';
import { sizesOf, type Sizes } from './sizes.ts';
import { termsOf, type NextRequest, type Terms, type WhatIf } from './terms.ts';

export interface Measured {
  readonly conversation: Conversation;
  /** By turn. */
  readonly terms: readonly Readonly<Terms>[];
  readonly estimates: readonly Readonly<TurnEstimate>[];
  readonly sizes: Readonly<Sizes>;
  /** These three are worked out when first asked for. */
  positions(): Int32Array;
  planner(): Planner;
  wordUses(): WordUses;
}

/** The starting prefix, where this conversation's own usage will not show it: on the wire, or just after a compaction. */
function knownPrefix(conversation: Conversation, whatIf: WhatIf): number | undefined {
  const { systemBytes, turns } = conversation;
  if (systemBytes !== undefined) return systemBytes / whatIf.models.get(turns[0]!.model).bytesPerToken;
  let billed: Conversation | undefined = conversation;
  while (billed && !isBilled(billed)) billed = billed.previous;
  return billed && billed !== conversation ? measure(billed, whatIf).sizes.prefixTokens : undefined;
}

/** Give `next` to decide the open turn, as a fork or the proxy does. */
export function measure(conversation: Conversation, whatIf: WhatIf, next?: NextRequest): Measured {
  const terms = termsOf(conversation, whatIf, next);
  const estimates = estimatesOf(conversation, terms);
  let positions: Int32Array | undefined;
  let planner: Planner | undefined;
  let wordUses: WordUses | undefined;
  return {
    conversation,
    terms,
    estimates,
    sizes: sizesOf(conversation, estimates, knownPrefix(conversation, whatIf)),
    positions: () => (positions ??= positionsOf(conversation)),
    planner: () => (planner ??= new Planner(conversation, next ? terms.length : 0, next?.withheld)),
    wordUses: () => (wordUses ??= new WordUses(conversation)),
  };
}

/** A result's tokens. `asOf` is the turn being decided, whose own bill has not come yet. */
export function resultTokens({ terms, sizes }: Measured, { output, turn }: Result, asOf = Infinity): number {
  return (output.bytes / terms[turn]!.recordedModel.bytesPerToken) * (turn < asOf ? sizes.scale[turn]! : 1);
}

/** What replacing a result with its pointer frees. */
export function netTokens(measured: Measured, result: Result, asOf = Infinity): number {
  const { bytesPerToken } = measured.terms[result.turn]!.recordedModel;
  return Math.max(0, resultTokens(measured, result, asOf) - pointerBytes(result) / bytesPerToken);
}
