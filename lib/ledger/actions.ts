// A ledger boiled down to what the filter did: each action once, with the requests that carried it.

import { existsSync, statSync } from 'node:fs';
import { crc32 } from 'node:zlib';
import { linesOf, withFile, type Line } from '../base/lines.ts';
import { ensure } from '../base/lists.ts';
import { conversationKey, isAboutResult, parseEntry, type Entry } from './entry.ts';

/** What the filter did to one result, or to the thinking that one cut took. */
export interface FilterAction {
  /** The ledger's first line about it. */
  line: number;
  /** The key of the conversation in which it was decided. */
  owner: string;
  first: Entry;
  /** The decision that takes the text out of requests. A result that was only deferred, or had to stay, has none. */
  removal?: { entry: Entry; line: number };
  hadToStay: boolean;
  /** Whether a receipt names the request that carried it. Some gateways send no request ids. */
  hasReceipt: boolean;
}

/** A line that says that the API accepted a request which carried an action. */
export interface Receipt {
  action: FilterAction;
  entry: Entry;
}

/** A line about a whole conversation, such as the off switch. */
export interface ConversationEvent {
  event: Entry['event'];
  at: number;
  line: number;
}

function actionKey(entry: Entry): string {
  const { event, at, tool_use_id: id, sha256, reuse, thinking, tool, bytes } = entry;
  // Some gateways reuse call ids, so the content is part of what an action is about.
  const subject = thinking?.[0] ?? [id, sha256, reuse, tool, bytes];
  // A result that had to stay can be cut later, and cut again once that is void.
  return JSON.stringify([conversationKey(entry), subject, event === 'cut' || event === 'unthink' ? at : '']);
}

export class FilterActions {
  readonly all: FilterAction[];
  /** A retry carries the same decision under another id. The transcript holds only the try that counted. */
  readonly byRequest = new Map<string, Receipt[]>();
  /** By the id of a call or of a thinking block. These are only candidates: see `actionKey`. */
  readonly byBlockId = new Map<string, FilterAction[]>();
  readonly eventsByConversation = new Map<string, ConversationEvent[]>();
  /** By conversation, a checksum of all its lines and their numbers. */
  readonly checksums = new Map<string, number>();
  readonly damagedLines: number[] = [];

  constructor(path: string) {
    const actions = new Map<string, FilterAction>();
    if (existsSync(path)) {
      withFile(path, (file) => {
        for (const line of linesOf(file)) {
          const entry = parseEntry(path, line);
          if (entry) this.absorb(actions, entry, line);
          else if (line.bytes.toString().trim() !== '') this.damagedLines.push(line.number);
        }
      });
    }
    this.all = [...actions.values()];
  }

  private absorb(actions: Map<string, FilterAction>, entry: Entry, { number: line, bytes }: Line): void {
    const { event, request_id: requestId } = entry;
    const owner = conversationKey(entry);
    this.checksums.set(owner, crc32(bytes, crc32(`${line}`, this.checksums.get(owner))));
    const events = ensure(this.eventsByConversation, owner, () => []);
    if (!isAboutResult(entry) && event !== 'unthink') {
      events.push({ event, at: Date.parse(entry.at), line });
      return;
    }
    const action = ensure(actions, actionKey(entry), () => {
      const made: FilterAction = { line, owner, first: entry, hadToStay: false, hasReceipt: false };
      for (const id of entry.thinking ?? [entry.tool_use_id ?? ''])
        ensure(this.byBlockId, id, () => []).push(made);
      return made;
    });
    // The first settlement stands: a line from a slower proxy does not undo it.
    if (event === 'keep') action.hadToStay ||= !action.removal;
    else if (event !== 'defer' && !action.hadToStay) action.removal ??= { entry, line };
    if (!requestId) return;
    action.hasReceipt = true;
    ensure(this.byRequest, requestId, () => []).push({ action, entry });
  }
}

let latest: { version: string; actions: FilterActions } | undefined;

/** Reads the ledger again only if it has changed. It may be absent. */
export function actionsIn(path: string): FilterActions {
  const stats = statSync(path, { throwIfNoEntry: false });
  const version = `${path} ${stats?.size} ${stats?.mtimeMs} ${stats?.ctimeMs}`;
  if (latest?.version !== version) latest = { version, actions: new FilterActions(path) };
  return latest.actions;
}
