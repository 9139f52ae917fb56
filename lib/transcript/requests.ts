// Assistant records to billed requests. One response is several records that repeat its usage.

import { listOf, objectOf, stringOf, type Json } from '../base/json.ts';
import { sumOf } from '../base/lists.ts';
import { contextTokens } from '../cost/usage.ts';
import type { Request } from '../engine/conversation.ts';
import { passesOf, usageOf } from './passes.ts';
import { ESTIMATE_KEY, storedIn } from './stored.ts';

export const SYNTHETIC_MODEL = '<synthetic>';

const outputOf = ({ usage, extras }: Pick<Request, 'usage' | 'extras'>): number =>
  usage.output + sumOf(extras, ({ output }) => output);

export function responseKey(record: Json, message: Json): string {
  const key = `${stringOf(message.id) ?? ''}:${stringOf(record.requestId) ?? ''}`;
  return key === ':' ? (stringOf(record.uuid) ?? key) : key;
}

/** A shorter message id is a gateway's counter or constant, which other sessions can have too. */
const MIN_UNIQUE_ID_LENGTH = 16;

/** The size of the prompt, which every record of one response repeats. 0 if this record does not tell. */
function promptTokens(billed: Json, { usage, extras }: Pick<Request, 'usage' | 'extras'>): number {
  return extras.length === 0 && listOf(billed.iterations).length < 2 ? contextTokens(usage) : 0;
}

/** The responses under one message id and request id: one, unless a gateway repeats its ids. */
interface Namesakes {
  latest: Request;
  promptTokens: number;
  /** By the size of their prompts, once there are several. */
  earlier?: Map<number, Request>;
}

/** The requests of one file. */
export class Requests {
  private readonly all: Request[] = [];
  private readonly byIds = new Map<string, Namesakes>();
  /** For each request: its message id, and the uuid and session of its first record. */
  private readonly origins: [messageId: string, uuid: string, session: string][] = [];
  /** The ids under which a new response has begun, until one of its records has usage. */
  private readonly begun = new Set<string>();

  /** Adds what an assistant record says of its request. `isNew` if it is known to begin a response. */
  note(record: Json, at: number, subagent: boolean, isNew = false): Request | undefined {
    const message = objectOf(record.message);
    if (isNew && message) this.begun.add(responseKey(record, message));
    const shown = objectOf(message?.usage);
    if (!message || !shown || message.model === SYNTHETIC_MODEL) return undefined;
    const billed = shown[ESTIMATE_KEY] ? objectOf(storedIn(record)?.usage) : shown;
    if (!billed) return undefined;

    const ids = responseKey(record, message);
    const namesakes = this.byIds.get(ids);
    const passes = passesOf(billed, message, at, namesakes?.latest);
    if (!passes) return undefined;
    // The copies that a compaction makes of the turns that it keeps have their usage zeroed.
    if (contextTokens(passes.usage) + outputOf(passes) === 0) return undefined;
    const tokens = promptTokens(billed, passes);
    const isLatest =
      namesakes && (tokens === namesakes.promptTokens || tokens * namesakes.promptTokens === 0);
    const known = isLatest ? namesakes.latest : namesakes?.earlier?.get(tokens);
    let request = this.begun.delete(ids) ? undefined : known;
    if (request) {
      if (isLatest) namesakes.promptTokens ||= tokens;
      if (outputOf(passes) >= outputOf(request)) {
        passes.usage.at = request.usage.at;
        for (const pass of passes.extras) pass.at = request.usage.at;
        request.usage = passes.usage;
        request.extras = passes.extras;
        request.billedRefusals = passes.billedRefusals;
      }
    } else {
      request = {
        key: '',
        witnesses: undefined,
        responseKey: ids,
        requestId: stringOf(record.requestId),
        subagent,
        usage: passes.usage,
        extras: passes.extras,
        billedRefusals: passes.billedRefusals,
        changes: undefined,
        diagnosis: undefined,
      };
      const earlier = namesakes && (namesakes.earlier ?? new Map<number, Request>());
      earlier?.set(namesakes!.promptTokens, namesakes!.latest);
      this.byIds.set(ids, { latest: request, promptTokens: tokens, earlier });
      this.all.push(request);
      const session = stringOf(record.sessionId ?? record.session_id) ?? '';
      const last = this.origins.at(-1)?.[2];
      // The string that is held already, so that each request does not keep a copy of it.
      this.origins.push([
        stringOf(message.id) ?? '',
        stringOf(record.uuid) ?? ids,
        session === last ? last : session,
      ]);
    }
    // A fold's boundary says for itself where the context shrank.
    if (billed !== shown && shown[ESTIMATE_KEY] !== 'fold')
      request.prunedTokens = contextTokens(usageOf(shown, shown, '', at));
    return request;
  }

  /**
   * The requests, each with the key that its repeats in other files have too. The request id is no part of it:
   * a subagent's file can repeat a response under a new one, and Cowork's audit file has none.
   */
  finish(): Request[] {
    const uses = new Map<string, number>();
    for (const [id] of this.origins) uses.set(id, (uses.get(id) ?? 0) + 1);
    for (const [index, request] of this.all.entries()) {
      const [id, uuid, session] = this.origins[index]!;
      request.key = `${id} ${contextTokens(request.usage)}`;
      if (id.length >= MIN_UNIQUE_ID_LENGTH && uses.get(id) === 1) continue;
      // Subagents share their session's id, and often begin with prompts of one size.
      const place = request.subagent ? [] : [session];
      request.witnesses = [uuid, ...place, `${session} ${request.usage.at}`, request.requestId ?? ''].filter(
        Boolean,
      );
    }
    return this.all;
  }
}
