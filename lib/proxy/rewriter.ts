// Decides what goes upstream in place of one request body.

import { existsSync } from 'node:fs';
import type { IncomingHttpHeaders } from 'node:http';
import { objectOf, stringOf } from '../base/json.ts';
import { isSafeId } from '../base/paths.ts';
import type { Models } from '../cost/models.ts';
import { NEVER, openTurn } from '../engine/conversation.ts';
import { pointerId } from '../engine/pointer.ts';
import { Words } from '../engine/words.ts';
import type { Entry } from '../ledger/entry.ts';
import type { Ledger } from '../ledger/ledger.ts';
import { auto } from '../policy/auto.ts';
import { Edits } from '../policy/edits.ts';
import { filter, settleDeferred } from '../policy/filter.ts';
import { Layout } from '../policy/layout.ts';
import { lastResponseAt } from '../transcript/tail.ts';
import { readBody, type Body } from './body.ts';
import { Breakpoints } from './breakpoints.ts';
import { entryFor, History, type Identity } from './history.ts';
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
  /** The API took it. */
  accepted: (requestId: string | undefined) => void;
  /** The API refused it but took the original. Returns the session that is now left alone. */
  bypass: () => string;
}

/** What a conversation's last request was. Losing it costs one warm cut at most, so it is not in the ledger. */
interface Recent {
  turn: number;
  model: string;
  sentAt: number;
  anchor: number;
}

const MAX_RECENT = 1000;
const UUID_OF_SESSION = /session(?:_id":"|_)([\da-f-]{36})/;

function identityOf(headers: IncomingHttpHeaders, { json, conversation }: Body): Identity {
  const safe = (value: unknown): string | undefined =>
    typeof value === 'string' && isSafeId(value) ? value : undefined;
  const user = stringOf(objectOf(json.metadata)?.user_id) ?? '';
  const session = safe(headers['x-claude-code-session-id']) ?? UUID_OF_SESSION.exec(user)?.[1];
  if (session !== undefined) return { session, agent: safe(headers['x-claude-code-agent-id']) };
  return { session: 'latest', agent: pointerId(conversation.results[0]!.call.id) };
}

export class Rewriter {
  private readonly options: RewriterOptions;
  private readonly recent = new Map<string, Recent>();

  constructor(options: RewriterOptions) {
    this.options = options;
  }

  /** Undefined if the original should go. */
  rewrite(bytes: Buffer, headers: IncomingHttpHeaders): Rewrite | undefined {
    const { ledger, models, policy, allowBound, onBound } = this.options;
    const body = readBody(bytes, policy === 'auto' ? new Words() : undefined);
    if (!body || body.conversation.results.length === 0) return undefined;
    const now = this.options.now();
    const identity = identityOf(headers, body);
    ledger.refresh();
    if (!this.isOn(identity, now)) return undefined;

    const { conversation } = body;
    const turn = conversation.turns.length - 1;
    const breakpoints = new Breakpoints(body);
    const key = conversation.results[0]!.call.id + identity.session;
    const recent = this.recent.get(key);
    const open = openTurn(conversation);
    open.sentAt = now;
    open.previousAt =
      recent?.sentAt ?? (policy === 'auto' && !identity.agent ? lastResponseAt(identity.session) : NaN);
    conversation.turns[turn - 1]!.model = recent?.model ?? body.model;
    conversation.turns[0]!.ttl = breakpoints.ttlOver(turn);

    const edits = new Edits(new Layout(conversation, { models }));
    const history = new History(edits, ledger, identity);
    const { binds } = edits.layout.turns[turn]!;
    if (binds) onBound(body.model);
    const mayDecide = allowBound || !binds;
    // Thinking may already be signed over our pointers, and then leaving them out is what would do harm.
    if (!mayDecide && ![...history.decisions.values()].some(({ bound }) => bound)) return undefined;

    if (mayDecide && breakpoints.ttlOver(turn)) {
      const isRetry = recent?.turn === turn;
      if (recent && !isRetry && breakpoints.hasSpare) edits.lastAnchor = recent.anchor;
      (policy === 'auto' ? auto : filter)(edits)();
      if (isRetry && edits.cuts === 0) edits.anchor = recent.anchor;
    } else settleDeferred(edits);

    const decided = history.conclude(now);
    const unchanged =
      edits.removed.length + edits.deferred.length + edits.awaiting.length === 0 && edits.anchor === NEVER;
    const rewritten = unchanged ? undefined : renderBody(body, breakpoints, edits, history.pointers());
    ledger.append(decided);
    this.remember(key, { turn, model: body.model, sentAt: now, anchor: edits.anchor });
    if (!rewritten) return undefined;

    // With those that an earlier try decided but could not send.
    const unconfirmed = [...history.earlierTry().filter((entry) => ledger.awaitsReceipt(entry)), ...decided];
    return this.outcome(rewritten, identity, unconfirmed);
  }

  /** Made apart from `rewrite`, so that a long stream does not keep the parsed body alive. */
  private outcome(bytes: Buffer, identity: Identity, unconfirmed: Entry[]): Rewrite {
    const { ledger, now } = this.options;
    return {
      bytes,
      accepted: (requestId) =>
        ledger.append(unconfirmed.map((entry) => ({ ...entry, request_id: requestId ?? '' }))),
      bypass: () => {
        ledger.append([entryFor('bypass', identity, now())]);
        return identity.session;
      },
    };
  }

  /** Follows the off switch, and notes in the ledger where it crosses a conversation. */
  private isOn(identity: Identity, now: number): boolean {
    const { ledger, offSwitch } = this.options;
    const standing = ledger.standingOf(identity);
    if (standing?.bypassed) return false;
    const off = existsSync(offSwitch);
    // Thinking made from here on is signed over the originals, so those pointers can never come back.
    if (off && standing?.bound) ledger.append([entryFor('reset', identity, now)]);
    if (standing && standing.paused !== off)
      ledger.append([entryFor(off ? 'pause' : 'resume', identity, now)]);
    return !off;
  }

  private remember(key: string, recent: Recent): void {
    this.recent.delete(key);
    this.recent.set(key, recent);
    if (this.recent.size > MAX_RECENT) this.recent.delete(this.recent.keys().next().value!);
  }
}
