// Where /rewind meets a compaction. The records that a compaction keeps stand in two places, before it and after it,
// and the client's links then skip turns that happened, or lead through turns that were taken back.

import type { Block } from '../engine/conversation.ts';
import { withParallelCalls } from './branch.ts';
import { compactionAt, type Boundary, type Node, type Thread } from './tree.ts';

export function preservedNodes(thread: Thread, { uuids, head, tail }: Boundary): Node[] {
  if (uuids.length > 0) return uuids.flatMap((uuid) => thread.byUuid.get(uuid) ?? []);
  const run = new Set<Node>();
  for (let node = thread.byUuid.get(tail ?? ''); node && !run.has(node); node = thread.parentNode(node)) {
    run.add(node);
    if (node.uuid === head) return [...run].reverse();
  }
  return [];
}

/** Mends the links of one branch, on a walk from its leaf. */
export class Rewinds {
  private readonly thread: Thread;
  private readonly results: Map<Block, Node[]>;
  /** The compactions that the walk has not yet gone back past, oldest first. */
  private readonly ahead: Node[];

  constructor(thread: Thread, results: Map<Block, Node[]>) {
    this.thread = thread;
    this.results = results;
    this.ahead = thread.compactions.map(({ order }) => thread.nodes[order]!);
  }

  /**
   * Hangs a boundary on the last record that it ended, and gives the record before this one where that is not its
   * parent. `seen` marks the later records of the branch, by order.
   */
  before(node: Node, seen: Uint8Array): Node | undefined {
    const { ahead, thread } = this;
    while (ahead.length > 0 && ahead.at(-1)!.order >= node.order) ahead.pop();
    const boundary = compactionAt(node);
    if (boundary?.summarised !== undefined) this.takeInSummarised(node, boundary);
    else if (boundary) this.leaveOutRewoundCopies(node, boundary, seen);
    const skipped = ahead.at(-1);
    const parent = skipped && node.parent !== thread.nodes[node.order - 1]?.uuid && thread.parentNode(node);
    return parent && parent.order < skipped.order ? this.passThrough(skipped, parent) : undefined;
  }

  /** "Summarize up to here" and "from here" hang their boundary on that point, but the turns after it happened too. */
  private takeInSummarised(node: Node, boundary: Boundary): void {
    const { thread } = this;
    const point = thread.parentNode(node);
    const tail = thread.byUuid.get(boundary.tail ?? '');
    if (!point || point.order > node.order) return;
    if (tail && boundary.follows !== node.uuid) {
      if (tail.order > point.order && tail.order < node.order) node.parent = tail.uuid;
      return;
    }
    const later: Node[] = [];
    let other = thread.nodes.findLast(({ order, role }) => order < node.order && role !== 'aside');
    for (; other && other.order > point.order && other.role !== 'summary'; other = thread.parentNode(other)) {
      if (other.order >= (later.at(-1) ?? node).order) return;
      later.push(other);
    }
    if (other !== point && other?.role !== 'summary') return;
    // A rewind just before it leaves no record. It shows only in how few messages were summarised.
    const rewound = withParallelCalls(thread, later.toReversed(), this.results)
      .slice(boundary.summarised)
      .find(({ role }) => role === 'prompt');
    node.parent = rewound?.parent ?? later[0]?.uuid ?? node.parent;
  }

  /** To take back the copy of a prompt is to take back the prompt, and all that followed it. */
  private leaveOutRewoundCopies(node: Node, { written }: Boundary, seen: Uint8Array): void {
    const { thread } = this;
    const [original] = written
      .slice(written.findLastIndex(({ order }) => seen[order]) + 1)
      .flatMap(({ role, blocks }) => (role === 'prompt' && thread.originals.get(blocks[0]!)) || []);
    if (original) node.parent = thread.byUuid.get(original.record)?.parent;
  }

  /** After a rewind into a preserved tail, the next record hangs behind a compaction that is still in force. */
  private passThrough(compaction: Node, parent: Node): Node | undefined {
    const boundary = compactionAt(compaction)!;
    const preserved = preservedNodes(this.thread, boundary);
    const kept = preserved.slice(0, preserved.indexOf(parent) + 1);
    const anchor = this.thread.byUuid.get(boundary.follows ?? '');
    if (kept.length === 0 || !anchor) return undefined;
    boundary.uuids = kept.map(({ uuid }) => uuid);
    boundary.summarised = undefined;
    compaction.parent = parent.uuid;
    return anchor;
  }
}
