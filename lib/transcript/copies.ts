// A plugin's compaction writes the records that it keeps a second time, under new uuids. This tells them from
// new records, and finds what each is a copy of.

import type { Json } from '../base/json.ts';
import { ensure } from '../base/lists.ts';
import type { Block } from '../engine/conversation.ts';
import type { Node } from './tree.ts';

/** A copy has the time stamp of its original. */
function keyOf(block: Block, at: number): string {
  const mark =
    block.kind === 'output'
      ? `${block.callId} ${block.sha256}`
      : block.kind === 'attachment'
        ? block.type
        : block.kind === 'call' || block.kind === 'thinking'
          ? block.id
          : '';
  return `${at} ${block.kind} ${block.bytes} ${mark}`;
}

const pairingKey = (block: Block): string | undefined =>
  block.kind === 'call' ? `call ${block.id}` : block.kind === 'output' ? `output ${block.callId}` : undefined;

/** Lives from a boundary until the first request after it. */
export class Copies {
  private readonly boundary: Node;
  private readonly earlier: () => readonly Node[];
  private index: { unclaimed: Map<string, Block[]>; paired: Set<string | undefined> } | undefined;
  private readonly calls = new Map<string, Node>();

  /** `earlier` gives the records of the context that the boundary ended. */
  constructor(boundary: Node, earlier: () => readonly Node[]) {
    this.boundary = boundary;
    this.earlier = earlier;
  }

  /** The client marks most copies. The others show by their age. */
  mayBeCopy(node: Node, record: Json): boolean {
    return record.copyOf !== undefined || node.at < this.boundary.at;
  }

  /** For each of the node's blocks, the block that it repeats, if there is one. */
  originalsOf(node: Node): (Block | undefined)[] {
    return node.blocks.map((block) => this.indexed().unclaimed.get(keyOf(block, node.at))?.shift());
  }

  /** Whether it is an earlier call or result, with other content. */
  isAltered(block: Block): boolean {
    const key = pairingKey(block);
    return key !== undefined && this.indexed().paired.has(key);
  }

  /** The client leaves a copied result hanging on the original of its call, behind the boundary. */
  relink(node: Node): void {
    for (const block of node.blocks) {
      if (block.kind === 'call') this.calls.set(block.id, node);
      else if (block.kind === 'output') node.parent = this.calls.get(block.callId)?.uuid ?? node.parent;
    }
  }

  private indexed(): NonNullable<Copies['index']> {
    if (this.index) return this.index;
    const index = (this.index = {
      unclaimed: new Map<string, Block[]>(),
      paired: new Set<string | undefined>(),
    });
    for (const { blocks, at } of this.earlier()) {
      for (const block of blocks) {
        ensure(index.unclaimed, keyOf(block, at), () => []).push(block);
        index.paired.add(pairingKey(block));
      }
    }
    return index;
  }
}
