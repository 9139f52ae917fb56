// Decides what goes upstream in place of one request body.

import { existsSync } from 'node:fs';
import type { IncomingHttpHeaders } from 'node:http';
import { LRUCache } from 'lru-cache';
import type { Models } from '../cost/models.ts';
import { NEVER } from '../engine/conversation.ts';
import { conversationKey, entryFor, type Identity } from '../ledger/entry.ts';
import type { Ledger } from '../ledger/ledger.ts';
import { FILTER, type CutEntry } from '../policy/index.ts';
import { lastResponseAt } from '../transcript/tail.ts';
import { admission } from './admission.ts';
import { readBody, type Body } from './body.ts';
import { Breakpoints } from './breakpoints.ts';
import { historyOf } from './history.ts';
import { identityOf } from './identity.ts';
import { MessageReader } from './messages.ts';
import { Plans, type PlanOptions } from './plans.ts';
import { lastSeenTurn, type LastRequest } from './last-request.ts';
import { renderBody } from './render.ts';
import { Transcripts } from './transcripts.ts';
import { Warnings } from './warnings.ts';

export interface RewriterOptions {
  ledger: Ledger;
  models: Models;
  policy: CutEntry;
  allowBound: boolean;
  offSwitch: string;
  now: () => number;
  /** The client's files, unless a test or a benchmark stands in for them. */
  transcripts?: PlanOptions['transcripts'];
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

const MAX_RECENT = 1000;
/** A stream that breaks is retried under a new request id. The limit keeps the ledger from growing with requests. */
const MAX_RECEIPTS = 3;

export class Rewriter {
  private readonly options: RewriterOptions;
  private readonly reader: MessageReader;
  private readonly plans: Plans;
  private readonly recent = new LRUCache<string, LastRequest>({ max: MAX_RECENT });
  private readonly warnings = new Warnings();

  constructor(options: RewriterOptions) {
    this.options = options;
    this.reader = new MessageReader(options.policy !== FILTER);
    const { transcripts = new Transcripts() } = options;
    this.plans = new Plans({ ...options, transcripts, warnings: this.warnings });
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

    let plan = this.plans.recoverable(incoming, allowBound || !binds);
    if (!this.warnings.tryLedger(() => ledger.append(plan.decided))) plan = this.plans.fromLedger(incoming);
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
    const current: LastRequest = {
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

  /** Whether to go on with a request. */
  private admits({ conversation }: Body, identity: Identity, binds: boolean, now: number): boolean {
    const { ledger, offSwitch, allowBound } = this.options;
    this.warnings.tryLedger(() => ledger.refresh());
    const switches = { off: existsSync(offSwitch), binds, allowBound };
    const { admitted, events } = admission(conversation, identity, ledger.decisions, switches);
    this.warnings.tryLedger(() => ledger.note(events.map((event) => entryFor(event, identity, now))));
    return admitted;
  }

  /** Made apart from `rewrite`, so that a long stream does not keep the parsed body alive. */
  private outcome(
    bytes: Buffer | undefined,
    signed: boolean,
    identity: Identity,
    current: LastRequest,
  ): Rewrite {
    const { ledger, now } = this.options;
    return {
      bytes,
      signed,
      warnings: this.warnings.take(),
      accepted: (requestId) => {
        current.answer = 'accepted';
        // Without request ids, a second receipt would say nothing new.
        if (current.receipts++ >= (requestId ? MAX_RECEIPTS : 1)) return;
        this.warnings.tryLedger(() =>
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
