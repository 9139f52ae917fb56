// A thread's records to conversations: one for each stretch between compactions.

import { appended } from '../base/lists.ts';
import { ConversationBuilder } from '../engine/builder.ts';
import { openTurn, type Block, type Compaction, type Conversation } from '../engine/conversation.ts';
import { chainsOf, resultNodes, withParallelCalls } from './branch.ts';
import { preservedNodes, Rewinds } from './rewinds.ts';
import type { Node, Thread } from './tree.ts';

interface Window extends Pick<Compaction, 'trigger' | 'by' | 'inPlace' | 'written'> {
  nodes: Node[];
  /** Records from an earlier window: their requests were billed there. */
  kept: Set<Node>;
  /** Those of them whose earlier window is in another file, since the client copied the session. */
  inherited?: Set<Node>;
}

function windowsOf(thread: Thread, chain: Node[], results: Map<Block, Node[]>): Window[] {
  let window: Window = { trigger: 'unknown', by: 'client', written: [], nodes: [], kept: new Set() };
  const windows = [window];
  let pending: Node[] = [];
  const placePreserved = (): void => {
    for (const node of pending.splice(0)) {
      window.kept.add(node);
      window.nodes.push(node);
    }
  };

  for (const node of withParallelCalls(thread, chain, results)) {
    const { boundary } = node;
    if (Array.isArray(boundary) || thread.thinkingCleared.has(node)) window.nodes.push(node);
    else if (boundary) {
      const { trigger, by = 'client', inPlace } = boundary;
      const written = boundary.written.map(({ uuid, parent, line }) => ({ uuid, parent, line }));
      windows.push((window = { trigger, by, inPlace, written, nodes: [], kept: new Set() }));
      pending = withParallelCalls(thread, preservedNodes(thread, boundary), results);
      if (pending[0] && pending[0].order > node.order && chain.includes(pending[0])) {
        window.inherited = new Set(pending.splice(0));
        window.kept = new Set(window.inherited);
      }
      if (boundary.follows === node.uuid) placePreserved();
    }
    if (node.role === 'silent' || node.role === 'aside') continue;
    if (node.role === 'reply') placePreserved();
    window.nodes.push(node);
    if (thread.repeated.has(node)) window.kept.add(node);
    if (node.role === 'summary') placePreserved();
  }
  placePreserved();
  return windows;
}

/** Puts the original in the place of each copied block, so that a block is one object in all of its windows. */
function takeOriginals({ originals }: Thread, node: Node): readonly Block[] {
  return node.blocks.map((block) => {
    const original = originals.get(block);
    return original ? Object.assign(original, { origin: node.line, copy: node.uuid }) : block;
  });
}

function conversationOf(thread: Thread, { nodes, kept }: Window, builder: ConversationBuilder): Conversation {
  const blocksOf = (node: Node): readonly Block[] =>
    kept.has(node) ? takeOriginals(thread, node) : node.blocks;
  for (let index = 0; index < nodes.length; index++) {
    const node = nodes[index]!;
    const { response } = node;
    if (!response) {
      if (Array.isArray(node.boundary)) builder.clearResults(node.boundary);
      else if (thread.thinkingCleared.has(node)) builder.clearThinking();
      else builder.addInput(blocksOf(node), node.role === 'prompt');
      continue;
    }
    let blocks = blocksOf(node).slice();
    while (nodes[index + 1]?.response === response)
      for (const block of blocksOf(nodes[++index]!)) blocks = appended(blocks, block);
    const { model, sentAt, previousAt, request } = response;
    // The client's own notices were never a request: they are only more text in the next one.
    if (model === undefined && blocks.every(({ kind }) => kind === 'text')) builder.addInput(blocks, false);
    else
      builder.addReply(blocks, {
        model,
        sentAt,
        previousAt,
        request: kept.has(node) ? undefined : request,
      });
  }
  const { previous } = builder.conversation;
  openTurn(builder.conversation).model ||= previous ? openTurn(previous).model : '';
  return builder.conversation;
}

/** Oldest first. The last is what a resume would load. */
export function conversationsOf(thread: Thread, subagent: boolean): Conversation[] {
  const results = resultNodes(thread);
  const conversations: Conversation[] = [];
  const rewinds = thread.compactions.length > 0 ? new Rewinds(thread, results) : undefined;
  for (const chain of chainsOf(thread, rewinds)) {
    for (const window of windowsOf(thread, chain, results)) {
      const previous = conversations.at(-1);
      const { trigger, by, inPlace, written, inherited } = window;
      const kept = new Set(
        [...window.kept].flatMap((node) => (inherited?.has(node) ? [] : takeOriginals(thread, node))),
      );
      const builder = new ConversationBuilder({
        subagent,
        words: thread.digester.words,
        previous,
        compaction: previous && { trigger, by, inPlace, written, kept },
      });
      conversations.push(conversationOf(thread, window, builder));
    }
  }
  const last = conversations.at(-1);
  if (last) openTurn(last).previousAt = thread.lastSentAt;
  return conversations;
}
