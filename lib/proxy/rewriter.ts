// Decides what goes upstream in place of one request body.

import { existsSync } from 'node:fs';
import type { IncomingHttpHeaders } from 'node:http';
import type { Ttl } from '../cost/arithmetic.ts';
import type { Models } from '../cost/models.ts';
import { NEVER, openTurn } from '../engine/conversation.ts';
import { conversationKey, entryFor, type Entry, type Identity, type LedgerEvent } from '../ledger/entry.ts';
import type { Ledger } from '../ledger/ledger.ts';
import { auto } from '../policy/auto.ts';
import { Edits } from '../policy/edits.ts';
import { filter } from '../policy/filter.ts';
import { Layout } from '../policy/layout.ts';
import { lastResponseAt } from '../transcript/tail.ts';
import { readBody, type Body } from './body.ts';
import { Breakpoints } from './breakpoints.ts';
import { History } from './history.ts';
import { identityOf } from './identity.ts';
import { MessageReader } from './messages.ts';
import { renderBody } from './render.ts';

export interface RewriterOptions {
  ledger: Ledger;
  models: Models;
  policy: 'filter' | 'auto';
  allowBound: boolean;
  offSwitch: string;
  now: () => number;
  /** Called for each request on a model that binds thinking. */
  onBound: (model: string) => void;
}

export interface Rewrite {
  bytes: Buffer;
  /** Whether thinking may be signed over our edits, so that the API would refuse the original for that alone. */
  signed: boolean;
  /** The API took it. */
  accepted: (requestId: string | undefined) => void;
  /** The API refused it but took the original. Returns the session that is now left alone. */
  bypass: () => string;
}

/** What a conversation's last request was. Losing it costs one warm cut at most, so it is not in the ledger. */
interface Recent {
  turn: number;
  model: string;
  ttl: Ttl | undefined;
  sentAt: number;
  anchor: number;
  /** The decisions made on this turn, and how many of its tries have a receipt for them. */
  decided: Entry[];
  receipts: number;
}

const MAX_RECENT = 1000;
/** A stream that breaks is retried under a new request id. The limit keeps the ledger from growing with requests. */
const MAX_RECEIPTS = 3;

export class Rewriter {
  private readonly options: RewriterOptions;
  private readonly reader: MessageReader;
  private readonly recent = new Map<string, Recent>();

  constructor(options: RewriterOptions) {
    this.options = options;
    this.reader = new MessageReader(options.policy === 'auto');
  }

  /** Undefined if the original should go. */
  rewrite(bytes: Buffer, headers: IncomingHttpHeaders): Rewrite | undefined {
    const { ledger, models, policy, allowBound, onBound } = this.options;
    const body = readBody(bytes, this.reader);
    if (!body || body.conversation.results.length === 0) return undefined;
    const now = this.options.now();
    const identity = identityOf(headers, body);
    const binds = models.get(body.model).bindsThinking;
    if (binds) onBound(body.model);
    const mayDecide = allowBound || !binds;
    if (!this.admits(body, identity, binds, now)) return undefined;

    const turn = body.conversation.turns.length - 1;
    const key = conversationKey(identity) + body.conversation.results[0]!.call.id;
    const last = this.recent.get(key);
    // If requests went some other way since, what we remember says nothing of the cache.
    const recent = last && turn <= last.turn + 1 ? last : undefined;
    const retried = recent?.turn === turn ? recent : undefined;
    const breakpoints = new Breakpoints(body);
    const ttl = breakpoints.ttlOver(turn);
    const edits = new Edits(this.layoutOf(body, identity, { now, ttl, recent }));
    const history = new History(edits, ledger.decisions, identity);

    if (mayDecide && ttl) {
      if (recent?.turn === turn - 1 && breakpoints.hasSpare) edits.lastAnchor = recent.anchor;
      (policy === 'auto' ? auto : filter)(edits)();
      if (retried && edits.cuts === 0) edits.anchor = retried.anchor;
    }
    const decided = history.conclude(now);
    const edited = edits.removed.length + edits.thinkingGone.size > 0;
    const unchanged =
      !edited && edits.deferred.length + edits.awaiting.length === 0 && edits.anchor === NEVER;
    const rewritten = unchanged ? undefined : renderBody(body, breakpoints, edits, history.pointers());
    ledger.append(decided);

    const current = {
      turn,
      model: body.model,
      ttl: ttl ?? recent?.ttl,
      sentAt: now,
      anchor: edits.anchor,
      decided: [...(retried?.decided ?? history.repeated.values()), ...decided],
      receipts: decided.length > 0 ? 0 : (retried?.receipts ?? 0),
    };
    this.remember(key, current);
    return rewritten && this.outcome(rewritten, binds && edited, identity, current);
  }

  /** Whether to go on with a request. Notes in the ledger what changes which decisions stand. */
  private admits({ conversation }: Body, identity: Identity, binds: boolean, now: number): boolean {
    const { ledger, offSwitch, allowBound } = this.options;
    ledger.refresh();
    const standing = ledger.decisions.standingOf(identity);
    if (standing?.bypassed) return false;
    const held = conversation.results.flatMap((result) => ledger.decisions.on(result, identity) ?? []);
    const bound = held.some((entry) => entry.bound);
    const off = existsSync(offSwitch);
    // Thinking may already be signed over our pointers, and then leaving them out is what would do harm.
    const wanted = !off && (allowBound || !binds || bound);

    const events: LedgerEvent[] = [];
    if (!standing && (wanted || held.length > 0)) events.push('start');
    // Thinking made from here on is signed over the originals, so those pointers can never come back.
    if (off && bound) events.push('reset');
    else if (binds && held.some((entry) => !entry.bound)) events.push('switch');
    if ((standing || held.length > 0) && (standing?.paused ?? false) !== off)
      events.push(off ? 'pause' : 'resume');
    ledger.append(events.map((event) => entryFor(event, identity, now)));
    return wanted;
  }

  /** A body has no times and only today's model, so what a policy needs of the past is filled in. */
  private layoutOf(
    { conversation }: Body,
    { session, agent }: Identity,
    { now, ttl, recent }: { now: number; ttl: Ttl | undefined; recent: Recent | undefined },
  ): Layout {
    const { models, policy } = this.options;
    const open = openTurn(conversation);
    open.sentAt = now;
    open.previousAt = recent?.sentAt ?? (policy === 'auto' && !agent ? lastResponseAt(session) : NaN);
    open.ttl = ttl;
    conversation.turns[0]!.ttl = recent?.ttl ?? ttl;
    conversation.turns.at(-2)!.model = recent?.model ?? open.model;
    const layout = new Layout(conversation, { models });
    // Here only the model in hand counts: what is decided on an older one is void on the way back.
    const facts = layout.turns.at(-1)!;
    facts.binds = facts.model.bindsThinking;
    return layout;
  }

  /** Made apart from `rewrite`, so that a long stream does not keep the parsed body alive. */
  private outcome(bytes: Buffer, signed: boolean, identity: Identity, current: Recent): Rewrite {
    const { ledger, now } = this.options;
    return {
      bytes,
      signed,
      accepted: (requestId) => {
        if (!requestId || current.receipts++ >= MAX_RECEIPTS) return;
        ledger.append(current.decided.map((entry) => ({ ...entry, request_id: requestId })));
      },
      bypass: () => {
        ledger.append([entryFor('bypass', identity, now())]);
        return identity.session;
      },
    };
  }

  private remember(key: string, recent: Recent): void {
    this.recent.delete(key);
    this.recent.set(key, recent);
    if (this.recent.size > MAX_RECENT) this.recent.delete(this.recent.keys().next().value!);
  }
}
