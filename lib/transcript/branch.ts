// Which records of a thread the model saw, and in what order.

import { appended } from '../base/lists.ts';
import type { Block } from '../engine/conversation.ts';
import type { Rewinds } from './rewinds.ts';
import type { Node, Response, Thread } from './tree.ts';

/** The client bridges a missing parent with the record stamped just before, if that is this close. */
const BRIDGE_MS = 5000;
/** Bounds the search for it. */
const BRIDGE_RECORDS = 200;

/** The response whose calls were under way at this record: it is one of them, a result, or hangs under a result. */
function batchOf(thread: Thread, record: Node): Response | undefined {
  let node: Node | undefined = record;
  for (let steps = BRIDGE_RECORDS; node && !node.response && steps > 0; steps--) {
    node = node.role === 'prompt' ? undefined : thread.parentNode(node);
  }
  return node?.blocks.some(({ kind }) => kind === 'call') ? node.response : undefined;
}

/**
 * Whether a record carries on from the named leaf: it lies under it, under a call parallel to it, or under a
 * compaction that came later.
 */
function continues(thread: Thread, record: Node, named: Node): boolean {
  const batch = batchOf(thread, named);
  let node: Node | undefined = record;
  // Counted, since parents can form a cycle.
  for (let steps = thread.nodes.length; node && steps > 0; steps--, node = thread.parentNode(node)) {
    const compacts = node.boundary !== undefined && !Array.isArray(node.boundary);
    if (node === named || (batch && node.response === batch) || (compacts && node.order > named.order))
      return true;
  }
  return false;
}

/** The record written last, unless the client has named a leaf on another branch. */
export function leafOf(thread: Thread): Node | undefined {
  const { uuid, final } = thread.leaf;
  const named = thread.byUuid.get(uuid ?? '');
  const written = thread.lastWritten;
  if (!written) return undefined;
  if (named && named.role !== 'aside') return !final && continues(thread, written, named) ? written : named;
  // The two differ where the file ends in a second copy of an older record.
  const newest = thread.nodes.findLast(({ role }) => role !== 'aside') ?? written;
  return written.at > newest.at ? written : newest;
}

function nodeBefore(thread: Thread, node: Node): Node | undefined {
  const parent = thread.parentNode(node);
  if (parent || node.parent === undefined) return parent;
  let nearest: Node | undefined;
  for (const other of thread.nodes.slice(Math.max(0, node.order - BRIDGE_RECORDS), node.order)) {
    if (other.role !== 'aside' && other.at <= node.at && other.at >= (nearest?.at ?? node.at - BRIDGE_MS))
      nearest = other;
  }
  return nearest;
}

/**
 * The thread's chains, oldest first. The last is the branch that a resume loads. There are others only where
 * the chain is broken: the client stops there, but what came before was a conversation too.
 */
export function chainsOf(thread: Thread, rewinds: Rewinds | undefined): Node[][] {
  const chains: Node[][] = [];
  const seen = new Uint8Array(thread.nodes.length);
  let earliest = thread.nodes.length;
  for (let leaf = leafOf(thread); leaf; leaf = thread.nodes[earliest - 1]) {
    const chain: Node[] = [];
    earliest = Math.min(earliest, leaf.order);
    for (let node: Node | undefined = leaf; node && !seen[node.order];) {
      seen[node.order] = 1;
      chain.push(node);
      earliest = Math.min(earliest, node.order);
      node = rewinds?.before(node, seen) ?? nodeBefore(thread, node);
    }
    if (chain.length > 0) chains.push(chain.reverse());
  }
  // A rewind to before the first prompt leaves nothing to load.
  if (thread.leaf.final && thread.leaf.uuid === undefined) chains.unshift([]);
  return chains.reverse();
}

/** The records that hold a result of each call. A gateway may reuse call ids, so the nearest call counts. */
export function resultNodes(thread: Thread): Map<Block, Node[]> {
  const byCall = new Map<Block, Node[]>();
  const latest = new Map<string, Block>();
  const early = new Map<string, Node>();
  const pair = (call: Block, node: Node): void =>
    void byCall.set(call, appended(byCall.get(call) ?? [], node));
  for (const node of thread.nodes) {
    for (const block of node.blocks) {
      if (block.kind === 'call') {
        latest.set(block.id, block);
        const result = early.get(block.id);
        if (result && early.delete(block.id)) pair(block, result);
      } else if (block.kind === 'output') {
        const parent = thread.parentNode(node);
        const call =
          parent?.blocks.find((other) => other.kind === 'call' && other.id === block.callId) ??
          latest.get(block.callId);
        if (call) pair(call, node);
        else early.set(block.callId, node);
      }
    }
  }
  return byCall;
}

/** Whether it is no message, but something that the client added after one. */
function isAddition({ role, blocks, boundary }: Node): boolean {
  if (role === 'input') return blocks.every(({ kind }) => kind !== 'output');
  return role === 'aside' || (role === 'silent' && !boundary);
}

/** What the client sent with a result, such as a skill's text or a prompt typed in mid-turn, hangs under it. */
function sentWith({ nodes }: Thread, result: Node): Node[] {
  const run: Node[] = [];
  const uuids = new Set<string | undefined>([result.uuid]);
  for (let order = result.order + 1; order < nodes.length; order++) {
    const node = nodes[order]!;
    if (!isAddition(node) || !uuids.has(node.parent)) break;
    run.push(node);
    uuids.add(node.uuid);
  }
  return run;
}

/**
 * Ends the branch at the newest of a running client's messages that the file holds. The file's own leaf can lie
 * elsewhere: a rewind leaves no record until the next is written, and a second client may have added to the file.
 * False if the thread holds none of them.
 */
export function followClient(thread: Thread, messages: readonly string[]): boolean {
  const newest = thread.byUuid.get(messages.findLast((uuid) => thread.byUuid.has(uuid)) ?? '');
  if (!newest) return false;
  let node = leafOf(thread);
  for (let steps = thread.nodes.length; node && node !== newest && isAddition(node) && steps > 0; steps--)
    node = thread.parentNode(node);
  if (node !== newest)
    thread.moveLeaf(sentWith(thread, newest).findLast(({ blocks }) => blocks.length > 0) ?? newest);
  return true;
}

let walks = 0;

/**
 * A chain with its parallel calls made whole. Each parallel result hangs on its own call, so a walk from the
 * leaf passes only one: each response is followed here by all of its records, then by all of its results.
 */
export function withParallelCalls(
  thread: Thread,
  chain: readonly Node[],
  resultsOf: Map<Block, Node[]>,
): Node[] {
  const ordered: Node[] = [];
  const onChain = ++walks;
  for (const node of chain) node.placedBy = onChain;
  const walk = ++walks;
  const place = (node: Node): void => {
    if (node.placedBy !== walk) ordered.push(node);
    node.placedBy = walk;
  };
  for (const node of chain) {
    if (!node.response || node.placedBy === walk) {
      place(node);
      continue;
    }
    const results: Node[] = [];
    for (const sibling of node.response.nodes) {
      place(sibling);
      for (const block of sibling.blocks) {
        const candidates = block.kind === 'call' ? resultsOf.get(block) : undefined;
        const result = candidates?.findLast(({ placedBy }) => placedBy >= onChain) ?? candidates?.at(-1);
        if (result) results.push(result);
      }
    }
    if (results.length > 1) results.sort((a, b) => a.order - b.order);
    const offChain = results.filter(({ placedBy }) => placedBy < onChain);
    for (const result of results) place(result);
    for (const result of offChain) for (const extra of sentWith(thread, result)) place(extra);
  }
  return ordered;
}
