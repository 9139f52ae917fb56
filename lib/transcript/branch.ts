// Which records of a thread the model saw, and in what order.

import type { Node, Thread } from './tree.ts';

/** The record and all under it, parents first. File order will not do: a result can be written before its call. */
function subtreeOf(thread: Thread, root: Node): Node[] {
  const lastChild = new Int32Array(thread.nodes.length).fill(-1);
  const previousSibling = new Int32Array(thread.nodes.length);
  for (const node of thread.nodes) {
    const parent = thread.parentNode(node);
    if (!parent) continue;
    previousSibling[node.order] = lastChild[parent.order]!;
    lastChild[parent.order] = node.order;
  }
  const subtree = [root];
  for (const { order } of subtree) {
    for (let child = lastChild[order]!; child >= 0; child = previousSibling[child]!) {
      // A cycle has no end to extend to.
      if (child === root.order) return [root];
      subtree.push(thread.nodes[child]!);
    }
  }
  return subtree;
}

/** The newest end of a branch under the leaf that the client last named, or else under the newest record. */
function leafOf(thread: Thread, named: string | undefined): Node | undefined {
  const start = thread.byUuid.get(named ?? '') ?? thread.nodes.findLast(({ role }) => role !== 'aside');
  if (!start) return undefined;
  const continued = new Set<Node | undefined>();
  let leaf: Node | undefined;
  for (const node of subtreeOf(thread, start).reverse()) {
    if (!continued.has(node)) {
      if (node.role === 'aside') continue;
      if (!leaf || node.order > leaf.order) leaf = node;
    }
    continued.add(thread.parentNode(node));
  }
  return leaf ?? start;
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
