// Decides what goes upstream in place of one request body.

import { existsSync } from 'node:fs';
import type { IncomingHttpHeaders } from 'node:http';
import { LRUCache } from 'lru-cache';
import { messageOf } from '../base/errors.ts';
import type { EditedContext } from '../context/edited.ts';
import { measure } from '../context/measure.ts';
import { knownOf } from '../context/view.ts';
import type { Ttl } from '../cost/arithmetic.ts';
import type { Models } from '../cost/models.ts';
import { NEVER, type Result } from '../engine/conversation.ts';
import { conversationKey, entryFor, type Entry, type Identity, type LedgerEvent } from '../ledger/entry.ts';
import type { Ledger } from '../ledger/ledger.ts';
import { FILTER, type CutEntry } from '../policy/index.ts';
import { NO_EDITS } from '../policy/policy.ts';
import { lastResponseAt } from '../transcript/tail.ts';
import { readBody, type Body } from './body.ts';
import { Breakpoints } from './breakpoints.ts';
import { contextAfter, historyOf, newEntries, type History } from './history.ts';
import { identityOf } from './identity.ts';
import { MessageReader } from './messages.ts';
import { lastSeenTurn, type Recent } from './recent.ts';
import { renderBody } from './render.ts';
import { Transcripts } from './transcripts.ts';

export interface RewriterOptions {
  ledger: Ledger;
  models: Models;
  policy: CutEntry;
  allowBound: boolean;
  offSwitch: string;
  now: () => number;
  /** The client's files, unless a test or a benchmark stands in for them. */
  transcripts?: Pick<Transcripts, 'isKept' | 'lacking'>;
  /** Called for each request on a model that binds thinking. */
  onBound: (model: string) => void;
}

export interface Rewrite {
  /** Undefined if the original should go. */
  bytes: Buffer | undefined;
  /** Why less was cut than might have been. */
  warnings: string[];
  /** Whether thinking may be signed over our edits, so that the API would refuse the original for that alone. */
  signed: boolean;
  /** The API took it. */
  accepted: (requestId: string | undefined) => void;
  /** Its reply then ended in an error, so the model may never have read it. */
  broke: () => void;
  /** The API refused it but took the original. Returns the session that is now left alone. */
  bypass: () => string;
}

/** One request, and what is known about it. */
interface Incoming {
  body: Body;
  identity: Identity;
  now: number;
  recent: Recent | undefined;
  breakpoints: Breakpoints;
  ttl: Ttl | undefined;
  /** When the conversation's last request went out; NaN if unknown. */
  previousAt: number;
  history: History;
}

interface Plan {
  context: EditedContext;
  /** What the ledger must hold before the plan takes effect. */
  decided: Entry[];
}

const MAX_RECENT = 1000;
/** A stream that breaks is retried under a new request id. The limit keeps the ledger from growing with requests. */
const MAX_RECEIPTS = 3;

export class Rewriter {
  private readonly options: RewriterOptions;
  private readonly reader: MessageReader;
  private readonly transcripts: NonNullable<RewriterOptions['transcripts']>;
  private readonly recent = new LRUCache<string, Recent>({ max: MAX_RECENT });
  private readonly warned = new LRUCache<string, true>({ max: MAX_RECENT });
  private readonly warnings: string[] = [];

  constructor(options: RewriterOptions) {
    this.options = options;
    this.reader = new MessageReader(options.policy !== FILTER);
    this.transcripts = options.transcripts ?? new Transcripts();
  }

  /** Undefined for a request that is none of the filter's business. */
  rewrite(bytes: Buffer, headers: IncomingHttpHeaders): Rewrite | undefined {
    const { ledger, models, policy, allowBound, onBound } = this.options;
    const body = readBody(bytes, this.reader);
    const first = body?.conversation.results[0];
    if (!body || !first) return undefined;
    const now = this.options.now();
    const identity = identityOf(headers, body);
    const binds = models.get(body.model).bindsThinking;
    if (binds) onBound(body.model);
    if (!this.admits(body, identity, binds, now)) return undefined;

    const turn = body.conversation.turns.length - 1;
    const key = conversationKey(identity) + first.call.id + first.output.trimmedSha256;
    const last = this.recent.get(key);
    // If requests went some other way since, what we remember says nothing of the cache.
    const recent = last && turn <= last.turn + 1 ? last : undefined;
    const retried = recent?.turn === turn ? recent : undefined;
    const breakpoints = new Breakpoints(body);
    const ttl = breakpoints.ttlOver(turn);
    const previousAt =
      recent?.sentAt ?? (policy !== FILTER && !identity.agent ? lastResponseAt(identity.session) : NaN);
    const history = historyOf(body.conversation, ledger.decisions, identity);
    const incoming = { body, identity, now, recent, breakpoints, ttl, previousAt, history };

    let plan = this.recoverablePlan(incoming, allowBound || !binds);
    if (!this.record(() => ledger.append(plan.decided))) plan = this.standingPlan(incoming);
    const { context, decided } = plan;
    const { deferred, spareBreakpoint } = context.request;
    const edited = context.cuts.length + context.thinkingDropped.size > 0;
    const changed = edited || deferred.length > 0 || history.lastDeferred || spareBreakpoint !== NEVER;
    const rendered = changed ? renderBody(body, breakpoints, context, history) : undefined;

    // After a rewind the same turn may hold other results, so the ledger has the last word on what is deferred.
    const deferrals = [...history.retried.values()].filter(({ event }) => event === 'defer');
    const decidedBefore = retried
      ? [...retried.decided.filter(({ event }) => event !== 'defer'), ...deferrals]
      : history.retried.values();
    const awaitsReceipt = deferrals.some((entry) => !ledger.decisions.wasAccepted(entry));
    const current: Recent = {
      turn,
      model: body.model,
      ttl: ttl ?? recent?.ttl,
      sentAt: now,
      spareBreakpoint: rendered?.spareBreakpoint ?? NEVER,
      decided: [...decidedBefore, ...decided],
      receipts: decided.length > 0 || awaitsReceipt ? 0 : (retried?.receipts ?? 0),
      answer: 'none',
      seenBefore: lastSeenTurn(body.conversation, recent),
    };
    this.recent.set(key, current);
    return this.outcome(rendered?.bytes, binds && edited, identity, current);
  }

  /** The policy's plan, less whatever the model has not seen or `recover` could not bring back. */
  private recoverablePlan(incoming: Incoming, mayDecide: boolean): Plan {
    const { identity, body, history } = incoming;
    const withheld = this.unseen(incoming);
    for (;;) {
      const plan = this.plan(incoming, withheld, mayDecide);
      const newlyCut = plan.context.cuts.flatMap(({ result }) =>
        history.pointers.has(result) ? [] : result,
      );
      if (newlyCut.length === 0 && !plan.decided.some(({ event }) => event === 'defer')) return plan;
      const isKept = this.transcripts.isKept(identity);
      const lacking = isKept ? this.transcripts.lacking(identity, newlyCut) : body.conversation.results;
      if (lacking.length === 0) return plan;
      this.warnOnce(
        `results of session ${identity.session} stay whole where its transcript cannot be found or does not hold them, ` +
          'because winnow recover could not bring them back; check that the client saves sessions under the same CLAUDE_CONFIG_DIR',
      );
      if (!isKept) return this.plan(incoming, lacking, false);
      withheld.push(...lacking);
    }
  }

  /** Only what the ledger already holds. */
  private standingPlan(incoming: Incoming): Plan {
    return { ...this.plan(incoming, incoming.body.conversation.results, false), decided: [] };
  }

  private plan(incoming: Incoming, withheld: readonly Result[], mayDecide: boolean): Plan {
    const { now, recent, ttl, breakpoints, body, previousAt, history } = incoming;
    const { models, policy } = this.options;
    const turn = body.conversation.turns.length - 1;
    const onWire = { ttl, previousTtl: recent?.ttl ?? ttl, previousModel: recent?.model };
    const measured = measure(
      body.conversation,
      { models },
      { sentAt: now, previousAt, atPrompt: false, onWire, withheld },
    );
    const lastSpare = recent?.turn === turn - 1 && breakpoints.hasSpare ? recent.spareBreakpoint : NEVER;
    const context = contextAfter(history, measured, lastSpare);

    const decides = mayDecide && ttl !== undefined;
    const wanted = decides ? policy.policy(knownOf(context)) : NO_EDITS;
    // A retry has to look like the try before it.
    const edits = {
      ...wanted,
      ...(history.retried.size > 0 && { defer: [...history.retried.keys()] }),
      ...(decides && recent?.turn === turn && !wanted.cut && { spareBreakpoint: recent.spareBreakpoint }),
    };
    return { context, decided: newEntries(history, context.apply(edits), edits, now) };
  }

  /** Earlier results that no accepted request has held. A deferral's receipt shows that even after a restart. */
  private unseen({ body: { conversation }, identity, recent }: Incoming): Result[] {
    const { decisions } = this.options.ledger;
    const previous = conversation.turns.length - 2;
    const lastSeen = lastSeenTurn(conversation, recent);
    return conversation.results.filter((result) => {
      const entry = result.turn === previous ? decisions.on(result, identity) : undefined;
      if (entry?.event === 'defer') return !decisions.wasAccepted(entry) || recent?.answer === 'broken';
      return result.turn > lastSeen && result.turn <= previous;
    });
  }

  /** False if the ledger failed. That must not cost a request the pointers that already stand. */
  private record(action: () => void): boolean {
    try {
      action();
      return true;
    } catch (error) {
      this.warnOnce(`the ledger cannot be used, so nothing new is cut until it can: ${messageOf(error)}`);
      return false;
    }
  }

  private warnOnce(warning: string): void {
    if (!this.warned.has(warning)) this.warnings.push(warning);
    this.warned.set(warning, true);
  }

  /** Whether to go on with a request. Notes in the ledger what changes which decisions stand. */
  private admits({ conversation }: Body, identity: Identity, binds: boolean, now: number): boolean {
    const { ledger, offSwitch, allowBound } = this.options;
    this.record(() => ledger.refresh());
    const state = ledger.decisions.standingOf(identity);
    if (state?.bypassed) return false;
    const decided = conversation.results.flatMap((result) => ledger.decisions.on(result, identity) ?? []);
    const bound = decided.some((entry) => entry.bound);
    const off = existsSync(offSwitch);
    // Thinking may already be signed over our pointers, and then leaving them out is what would do harm.
    const wanted = !off && (allowBound || !binds || bound);

    const events: LedgerEvent[] = [];
    if (!state && (wanted || decided.length > 0)) events.push('start');
    // Thinking made from here on is signed over the originals, so those pointers can never come back.
    if (off && bound) events.push('reset');
    else if (binds && decided.some((entry) => !entry.bound)) events.push('switch');
    if ((state || decided.length > 0) && (state?.paused ?? false) !== off)
      events.push(off ? 'pause' : 'resume');
    this.record(() => ledger.note(events.map((event) => entryFor(event, identity, now))));
    return wanted;
  }

  /** Made apart from `rewrite`, so that a long stream does not keep the parsed body alive. */
  private outcome(bytes: Buffer | undefined, signed: boolean, identity: Identity, current: Recent): Rewrite {
    const { ledger, now } = this.options;
    return {
      bytes,
      signed,
      warnings: this.warnings.splice(0),
      accepted: (requestId) => {
        current.answer = 'accepted';
        // Without request ids, a second receipt would say nothing new.
        if (current.receipts++ >= (requestId ? MAX_RECEIPTS : 1)) return;
        this.record(() =>
          ledger.append(
            current.decided.map((entry) => ({ ...entry, accepted: true, request_id: requestId })),
          ),
        );
      },
      broke: () => void (current.answer = 'broken'),
      bypass: () => {
        ledger.note([entryFor('bypass', identity, now())]);
        return identity.session;
      },
    };
  }
}
