// A thread's records to conversations: one for each stretch between compactions.

import { appended } from '../base/lists.ts';
import { ConversationBuilder } from '../engine/builder.ts';
import { openTurn, type Block, type Conversation } from '../engine/conversation.ts';
import { chainsOf, resultNodes, withParallelCalls } from './branch.ts';
import type { Compaction, Node, Thread } from './tree.ts';

/** What the client leaves of a result that it clears. */
const CLEARED_BYTES = 33;

interface Window {
  nodes: Node[];
  /** Records from an earlier window: their requests were billed there. */
  carried: Set<Node>;
}

function preservedNodes(thread: Thread, { uuids, head, tail }: Compaction): Node[] {
  if (uuids.length > 0) return uuids.flatMap((uuid) => thread.byUuid.get(uuid) ?? []);
  const run = new Set<Node>();
  for (let node = thread.byUuid.get(tail ?? ''); node && !run.has(node); node = thread.parentNode(node)) {
    run.add(node);
    if (node.uuid === head) return [...run].reverse();
  }
  return [];
}

function withBlocks(nodes: readonly Node[], edit: (block: Block) => Block | []): Node[] {
  return nodes.map((node) =>
    node.blocks.length === 0 ? node : { ...node, blocks: node.blocks.flatMap(edit) },
  );
}

const carry = (nodes: Node[]): Window => ({ nodes, carried: new Set(nodes) });

function windowsOf(thread: Thread, chain: Node[], results: Map<string, Node>): Window[] {
  let window = carry([]);
  const windows = [window];
  let pending: { nodes: Node[]; anchor: string | undefined } | undefined;
  const placePreserved = (): void => {
    for (const node of pending?.nodes ?? []) {
      window.carried.add(node);
      window.nodes.push(node);
    }
    pending = undefined;
  };

  for (const node of withParallelCalls(chain, results)) {
    const { boundary } = node;
    if (Array.isArray(boundary)) {
      const cleared = new Set(boundary);
      const clear = (block: Block): Block =>
        block.kind === 'output' && cleared.has(block.callId)
          ? { ...block, form: 'offloaded', bytes: CLEARED_BYTES, reminderBytes: 0, words: -1 }
          : block;
      windows.push((window = carry(withBlocks(window.nodes, clear))));
    } else if (thread.thinkingStripped.has(node)) {
      windows.push(
        (window = carry(withBlocks(window.nodes, (block) => (block.kind === 'thinking' ? [] : block)))),
      );
    } else if (boundary) {
      windows.push((window = carry([])));
      pending = {
        nodes: withParallelCalls(preservedNodes(thread, boundary), results),
        anchor: boundary.anchor,
      };
      if (boundary.anchor === node.uuid) placePreserved();
    }
    if (node.role === 'silent' || node.role === 'aside') continue;
    if (node.role === 'reply') placePreserved();
    window.nodes.push(node);
    if (node.role === 'summary') placePreserved();
  }
  placePreserved();
  return windows;
}

function conversationOf({ nodes, carried }: Window, builder: ConversationBuilder): Conversation {
  for (let index = 0; index < nodes.length; index++) {
    const node = nodes[index]!;
    const { response } = node;
    if (!response) {
      builder.addInput(node.blocks, node.role === 'prompt');
      continue;
    }
    let blocks = node.blocks.slice();
    while (nodes[index + 1]?.response === response)
      for (const block of nodes[++index]!.blocks) blocks = appended(blocks, block);
    const { model, sentAt, previousAt, request } = response;
    // The client's own notices were never a request: they are only more text in the next one.
    if (model === undefined && blocks.every(({ kind }) => kind === 'text')) builder.addInput(blocks, false);
    else
      builder.addReply(blocks, {
        model,
        sentAt,
        previousAt,
        request: carried.has(node) ? undefined : request,
      });
  }
  const { previous } = builder.conversation;
  openTurn(builder.conversation).model ||= previous ? openTurn(previous).model : '';
  return builder.conversation;
}

/** Oldest first. The last is what a resume would load. */
export function conversationsOf(thread: Thread, subagent: boolean): Conversation[] {
  const results = resultNodes(thread.nodes);
  const conversations: Conversation[] = [];
  for (const chain of chainsOf(thread)) {
    for (const window of windowsOf(thread, chain, results)) {
      const builder = new ConversationBuilder({
        subagent,
        words: thread.digester.words,
        previous: conversations.at(-1),
      });
      conversations.push(conversationOf(window, builder));
    }
  }
  const last = conversations.at(-1);
  if (last) openTurn(last).previousAt = thread.lastSentAt;
  return conversations;
}
