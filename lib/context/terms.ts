// The terms on which each request goes out: its model, its cache prices, and whether the cache is still there.
// All of this is known before the request is sent.

import { ALPHA, TTL_MS, type CachePrices, type Ttl } from '../cost/arithmetic.ts';
import { betaAt, type Model, type Models } from '../cost/models.ts';
import { ttlOf } from '../cost/usage.ts';
import { hasThinking, lastUsage, type Conversation, type Result } from '../engine/conversation.ts';

/** The prices to go by, and any model or cache lifetime to use in place of the recorded ones. */
export interface WhatIf {
  models: Models;
  asModel?: Model;
  ttl?: Ttl;
}

/** What the caller knows of the request that it is about to send: the conversation's open turn. */
export interface NextRequest {
  sentAt: number;
  previousAt: number;
  atPrompt: boolean;
  /** Results that must stay whole in it, whatever the rules say. */
  withheld?: readonly Result[];
  /** A request body tells its own model and lifetime, but nothing of the requests before it. */
  onWire?: { ttl: Ttl | undefined; previousTtl: Ttl | undefined; previousModel: string | undefined };
}

export interface Terms extends CachePrices {
  /** The model whose prices and thinking rule apply. */
  model: Model;
  /** The model whose tokens are counted. */
  recordedModel: Model;
  /** The lifetime that the request is expected to ask for: on the wire its own, else the last one's. */
  ttl: Ttl;
  /** Whether an edit here costs the thinking after it. */
  bindsThinking: boolean;
  atPrompt: boolean;
  /** When the entry that it would read expires. NaN if the time of the last request is unknown. */
  expiresAt: number;
  cacheExpired: boolean;
  modelChanged: boolean;
}

export function termsOf(conversation: Conversation, whatIf: WhatIf, next?: NextRequest): Terms[] {
  const { turns, previous, subagent } = conversation;
  const before = previous && lastUsage(previous);
  let lastTtl = whatIf.ttl ?? next?.onWire?.previousTtl ?? (before && ttlOf(before)) ?? '5m';
  let lastModel: Model | undefined;
  let signed = false;
  return turns.map((turn, index) => {
    const open = index === turns.length - 1 ? next : undefined;
    const { sentAt, previousAt } = open ?? turn;
    const onWire = open?.onWire;
    const recordedModel = whatIf.models.get(turn.model);
    const model = whatIf.asModel ?? recordedModel;
    if (onWire?.previousModel !== undefined) lastModel = whatIf.models.get(onWire.previousModel);
    const ttl = onWire?.ttl ?? lastTtl;
    const expiresAt = previousAt + TTL_MS[lastTtl];
    const terms = {
      model,
      recordedModel,
      ttl,
      alpha: ALPHA[ttl],
      beta: betaAt(model.price, whatIf.asModel ? Infinity : sentAt),
      // Signed thinking outlasts a switch to an older model, and is checked again on the way back.
      bindsThinking: model.bindsThinking || signed,
      atPrompt: !subagent && (open?.atPrompt ?? turn.prompted),
      expiresAt,
      cacheExpired: sentAt > expiresAt,
      modelChanged: lastModel !== undefined && model !== lastModel,
    };
    signed ||= model.bindsThinking && hasThinking(turn);
    lastModel = model;
    if (turn.request) lastTtl = whatIf.ttl ?? ttlOf(turn.request.usage) ?? lastTtl;
    return terms;
  });
}
