// Which records of a thread the model saw, and in what order.

import type { Node, Thread } from './tree.ts';

/** The newest record under the leaf that the client last named; without one, the newest of all. */
function leafOf(thread: Thread, named: string | undefined): Node | undefined {
  const start = named === undefined ? undefined : thread.byUuid.get(named);
  if (!start) return thread.nodes.findLast(({ role }) => role !== 'aside');
  const below = new Set([start]);
  // A result can be written before the call that is its parent, so a second sweep may find more.
  for (let sweep = 0; sweep < 2; sweep++) {
    for (const node of thread.nodes.slice(start.order + 1)) {
      const parent = thread.parentNode(node);
      if (parent && below.has(parent)) below.add(node);
    }
  }
  return thread.nodes.findLast((node) => below.has(node) && node.role !== 'aside') ?? start;
}

/**
 * The thread's chains, oldest first. The last is the branch that a resume loads. There are others only where
 * a parent is missing: the client stops there, but what came before was a conversation too.
 */
export function chainsOf(thread: Thread, namedLeaf: string | undefined): Node[][] {
  const chains: Node[][] = [];
  const seen = new Uint8Array(thread.nodes.length);
  let earliest = thread.nodes.length;
  for (let leaf = leafOf(thread, namedLeaf); leaf; leaf = thread.nodes[earliest - 1]) {
    const chain: Node[] = [];
    earliest = Math.min(earliest, leaf.order);
    for (let node: Node | undefined = leaf; node && !seen[node.order]; node = thread.parentNode(node)) {
      seen[node.order] = 1;
      chain.push(node);
      earliest = Math.min(earliest, node.order);
    }
    if (chain.length > 0) chains.push(chain.reverse());
  }
  return chains.reverse();
}

/** The records that hold each call's result. */
export function resultNodes(thread: Thread): Map<string, Node> {
  const byCall = new Map<string, Node>();
  for (const node of thread.nodes) {
    for (const block of node.blocks) if (block.kind === 'output') byCall.set(block.callId, node);
  }
  return byCall;
}

/**
 * A chain with its parallel calls made whole. Each parallel result hangs on its own call, so a walk from the
 * leaf passes only one: each response is followed here by all of its records, then by all of its results.
 */
export function withParallelCalls(
  thread: Thread,
  chain: readonly Node[],
  anywhere: Map<string, Node>,
): Node[] {
  const onChain = new Map<string, Node>();
  for (const node of chain) {
    for (const block of node.blocks) if (block.kind === 'output') onChain.set(block.callId, node);
  }
  const ordered = new Set<Node>();
  for (const node of chain) {
    if (ordered.has(node)) continue;
    if (!node.response) {
      ordered.add(node);
      continue;
    }
    const results: Node[] = [];
    for (const sibling of node.response.nodes) {
      if (thread.byUuid.get(sibling.uuid) !== sibling) continue;
      ordered.add(sibling);
      for (const block of sibling.blocks) {
        const result = block.kind === 'call' && (onChain.get(block.id) ?? anywhere.get(block.id));
        if (result) results.push(result);
      }
    }
    for (const result of results.sort((a, b) => a.order - b.order)) ordered.add(result);
  }
  return [...ordered];
}
