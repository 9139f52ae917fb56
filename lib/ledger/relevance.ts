// Which of the ledger's lines can bear on a transcript. Lines about other sessions then leave its cache entry valid.

import { crc32 } from 'node:zlib';
import { ensure } from '../base/lists.ts';
import type { Conversation } from '../engine/conversation.ts';
import type { FilterActions } from './actions.ts';
import { conversationKey } from './entry.ts';

export interface LedgerUse {
  /** Checksums of every id by which a transcript looks things up in the ledger. */
  ids: Uint32Array;
  /** Stands for every line of the conversations that those ids lead to. */
  digest: string;
}

const ownersByLedger = new WeakMap<FilterActions, Map<number, Set<string>>>();

/** By the checksum of an id, the keys of the conversations whose lines name it. */
function ownersIn(actions: FilterActions): Map<number, Set<string>> {
  const owners = new Map<number, Set<string>>();
  const note = (id: string, owner: string): unknown => ensure(owners, crc32(id), () => new Set()).add(owner);
  for (const owner of actions.checksums.keys()) note(owner, owner);
  for (const [id, named] of actions.byBlockId) for (const { owner } of named) note(id, owner);
  for (const [id, receipts] of actions.byRequest) for (const { action } of receipts) note(id, action.owner);
  ownersByLedger.set(actions, owners);
  return owners;
}

/** With no ledger, `ids` is never called. */
export function digestFor(actions: FilterActions, ids: () => Uint32Array): string {
  if (actions.checksums.size === 0) return '';
  const owners = ownersByLedger.get(actions) ?? ownersIn(actions);
  const reached = new Set<string>();
  for (const id of ids()) owners.get(id)?.forEach((owner) => reached.add(owner));
  return [...reached].map((owner) => actions.checksums.get(owner)!.toString(36)).join(' ');
}

/** The ids are those that `claimsOn` looks up. Take them before the ledger is applied, which removes thinking. */
export function ledgerUseOf(
  conversations: readonly Conversation[],
  session: string,
  actions: FilterActions,
): LedgerUse {
  const list = [crc32(conversationKey({ session }))];
  for (const { turns } of conversations) {
    for (const { request, results, reply } of turns) {
      if (request?.requestId) list.push(crc32(request.requestId));
      for (const { call } of results) list.push(crc32(call.id));
      for (const block of reply) if (block.kind === 'thinking') list.push(crc32(block.id));
    }
  }
  const ids = Uint32Array.from(list);
  return { ids, digest: digestFor(actions, () => ids) };
}
