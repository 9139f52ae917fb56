// Records form a tree by `uuid` and `parentUuid`. This keeps of each only what the walk needs.

import { listOf, objectOf, stringOf, stringsOf, type Json } from '../base/json.ts';
import { appended } from '../base/lists.ts';
import type { Block, Compaction, Request } from '../engine/conversation.ts';
import type { Digester, Speaker } from '../engine/digest.ts';
import { isLog } from '../engine/pointer.ts';
import { placeBlocks } from '../engine/record-pointer.ts';
import { Circumstances, diagnosisOf } from './circumstances.ts';
import { Copies } from './copies.ts';
import { listingOf } from './listings.ts';
import { NewResponses } from './new-responses.ts';
import type { Quoter } from './quoter.ts';
import { responseKey, SYNTHETIC_MODEL } from './requests.ts';

/** The records of one response. */
export interface Response {
  nodes: Node[];
  model: string | undefined;
  request: Request | undefined;
  sentAt: number;
  previousAt: number;
}

export interface Boundary {
  trigger: Compaction['trigger'];
  /** Told by the records that follow it. */
  by: Compaction['by'] | undefined;
  written: Node[];
  inPlace?: boolean;
  /** Records from before the boundary that stay in context: a list, or the ends of a run. */
  uuids: string[];
  head: string | undefined;
  tail: string | undefined;
  /** The record that they follow. */
  follows: string | undefined;
  /** How many messages its summary stands for, where the user chose only a part of the conversation. */
  summarised: number | undefined;
}

export interface Node {
  uuid: string;
  parent: string | undefined;
  /** Its place among the thread's records. */
  order: number;
  line: number;
  at: number;
  /** `aside` is progress, which the client hangs on the tree but never resumes from. */
  role: 'prompt' | 'input' | 'summary' | 'reply' | 'silent' | 'aside';
  blocks: readonly Block[];
  response: Response | undefined;
  /** What a boundary does: a compaction, or the ids of the results that a microcompaction cleared. */
  boundary: Boundary | string[] | undefined;
  /** The last walk that put it in order. It saves holding a set of all of a long session's records. */
  placedBy: number;
}

const TREE_TYPES = new Set<unknown>(['user', 'assistant', 'attachment', 'system', 'progress']);
/** Attachments that the client keeps for itself. */
const UNSENT = /^(?:hook_(?!additional_context|blocking)|command_permissions|goal_status|prompt_snapshot)/;
const NO_BLOCKS: readonly Block[] = [];

export const isTreeRecord = (record: Json): boolean => TREE_TYPES.has(record.type);

export const isSentAttachment = (record: Json): boolean =>
  record.rendered !== undefined || !UNSENT.test(stringOf(objectOf(record.attachment)?.type) ?? '');

export function boundaryOf(record: Json): Boundary {
  const metadata = objectOf(record.compactMetadata);
  const messages = objectOf(metadata?.preservedMessages);
  const segment = objectOf(metadata?.preservedSegment);
  const uuids = stringsOf(messages?.uuids);
  return {
    trigger: metadata?.trigger === 'manual' ? 'manual' : 'auto',
    by: undefined,
    written: [],
    uuids,
    head: stringOf(segment?.headUuid),
    tail: uuids.at(-1) ?? stringOf(segment?.tailUuid),
    follows: stringOf(messages?.anchorUuid ?? segment?.anchorUuid),
    summarised: typeof metadata?.messagesSummarized === 'number' ? metadata.messagesSummarized : undefined,
  };
}

/** A plugin wrote it, or rebuilt it. */
const isFromPlugin = (record: Json): boolean => record.rowSource === 'hook';

/** A fork's log is marked as a summary. One that a plugin supplied has only its text to show for it. */
export function holdsLog(record: Json): boolean {
  if (record.type !== 'user' || !(record.isCompactSummary === true || isFromPlugin(record))) return false;
  const content = objectOf(record.message)?.content;
  return isLog(stringOf(content) ?? stringOf(objectOf(listOf(content)[0])?.text) ?? '');
}

export function speakerOf(record: Json): Speaker {
  if (record.isCompactSummary === true || holdsLog(record)) return 'summary';
  return isFromPlugin(record) ? 'plugin' : record.isMeta === true ? 'client' : 'user';
}

/** Whether it starts with words of the user's. */
export function isPrompt(record: Json): boolean {
  if (record.type !== 'user' || speakerOf(record) !== 'user') return false;
  const content = objectOf(record.message)?.content;
  return Boolean(stringOf(content) ?? stringOf(objectOf(listOf(content)[0])?.text));
}

export const compactionAt = (node: Node | undefined): Boundary | undefined =>
  Array.isArray(node?.boundary) ? undefined : node?.boundary;

/** The main conversation's records, or one subagent's. */
export class Thread {
  readonly nodes: Node[] = [];
  readonly byUuid = new Map<string, Node>();
  readonly compactions: Node[] = [];
  /** Lines whose record was written again later, by the line of the copy that counts. */
  readonly earlierCopies = new Map<number, number[]>();
  /** Nodes after which the client no longer sends any earlier thinking. */
  readonly thinkingCleared = new Set<Node>();
  /** The records that a plugin's compaction wrote again, as they were or altered. */
  readonly repeated = new Set<Node>();
  /** For each unaltered block in those, the block as it was first written. */
  readonly originals = new Map<Block, Block>();
  lastSentAt = NaN;
  /** Progress aside. */
  lastWritten: Node | undefined;
  /** The leaf that the client last named. After a rewind that nothing followed it is `final`, and may be none. */
  leaf: { uuid: string | undefined; final: boolean } = { uuid: undefined, final: false };
  /** The record that a running client goes on from, where that is not the file's leaf. */
  movedLeaf: string | undefined;
  private readonly responses = new Map<string, Response>();
  private readonly circumstances = new Circumstances();
  private readonly newResponses = new NewResponses();
  readonly digester: Digester;
  /** The last compaction's preserved tail, and the newest record under its boundary. */
  private detour: { head: string | undefined; tail: string; tip: string } | undefined;
  /** The last compaction, until a request follows it. */
  private fresh: { boundary: Boundary; copies: Copies } | undefined;

  private readonly quoter: Quoter | undefined;

  constructor(digester: Digester, quoter?: Quoter) {
    this.quoter = quoter;
    this.digester = digester;
  }

  /** Call it before `add`. Whether the record begins a response, although it has the ids of the one before. */
  beginsResponse(record: Json, at: number): boolean {
    const isNew = this.newResponses.note(record, at);
    if (isNew) this.responses.delete(responseKey(record, objectOf(record.message)!));
    return isNew;
  }

  add(record: Json, line: number, at: number, request: Request | undefined): void {
    const last = this.nodes.at(-1);
    const node: Node = {
      uuid: stringOf(record.uuid) ?? `line ${line}, record ${this.nodes.length}`,
      parent: this.parentOf(record, last),
      order: this.nodes.length,
      line,
      at,
      role: 'silent',
      blocks: NO_BLOCKS,
      response: undefined,
      boundary: undefined,
      placedBy: 0,
    };
    const copy = this.byUuid.get(node.uuid);
    node.response = record.type === 'assistant' ? copy?.response : undefined;
    const { lastSentAt } = this;
    if (!copy) this.noteCircumstances(record, request);
    this.describe(node, record, request);
    placeBlocks(node.blocks, node.uuid);
    this.quoter?.note(record, node.blocks);
    if (this.fresh && !copy) this.followCompaction(node, record, this.fresh);
    if (this.fresh && this.repeated.has(node)) this.lastSentAt = lastSentAt;

    if (copy) {
      const lines = this.earlierCopies.get(copy.line) ?? [];
      lines.push(copy.line);
      this.earlierCopies.set(line, lines);
      // A record written again starts no new branch: it takes the place of its copy.
      node.order = copy.order;
      if (copy.response) copy.response.nodes = copy.response.nodes.filter((other) => other !== copy);
    }
    this.nodes[node.order] = node;
    this.byUuid.set(node.uuid, node);
    if (node.role === 'aside') return;
    this.lastWritten = node;
    this.leaf.final = false;
  }

  /** Takes a `last-prompt` record. */
  nameLeaf({ leafUuid, explicit }: Json): void {
    const uuid = stringOf(leafUuid);
    const rewound = explicit === true && leafUuid !== undefined;
    if (rewound || (uuid !== undefined && uuid !== this.leaf.uuid)) this.leaf = { uuid, final: rewound };
  }

  /** Call it last. It stands in for the client's next record, so that the branch is read as it will be then. */
  moveLeaf({ uuid }: Node): void {
    this.movedLeaf = this.parentOf({ parentUuid: uuid }, undefined);
    const next: Node = {
      ...this.nodes.at(-1)!,
      uuid: `after ${uuid}`,
      parent: this.movedLeaf,
      order: this.nodes.length,
      role: 'silent',
      blocks: NO_BLOCKS,
      response: undefined,
      boundary: undefined,
    };
    this.nodes.push(next);
    this.byUuid.set(next.uuid, next);
    this.leaf = { uuid: next.uuid, final: true };
  }

  parentNode(node: Node): Node | undefined {
    if (node.parent === undefined) return undefined;
    // Most records follow their parent, and a large map is slow to ask.
    const before = node.order > 0 ? this.nodes[node.order - 1]! : undefined;
    return before?.uuid === node.parent ? before : this.byUuid.get(node.parent);
  }

  private noteCircumstances(record: Json, request: Request | undefined): void {
    this.circumstances.note(record);
    if (!request) return;
    const changes = this.circumstances.take();
    const diagnosis = diagnosisOf(objectOf(record.message) ?? {});
    if (changes) request.changes ??= changes;
    if (diagnosis) request.diagnosis = diagnosis;
  }

  /** Takes a record between a boundary and the next request: it may be a copy, or tell who compacted. */
  private followCompaction(
    node: Node,
    record: Json,
    { boundary, copies }: NonNullable<Thread['fresh']>,
  ): void {
    const mayBeCopy = copies.mayBeCopy(node, record);
    if (node.role === 'reply' && !mayBeCopy && !isFromPlugin(record)) {
      this.fresh = undefined;
      return;
    }
    const originals = mayBeCopy ? copies.originalsOf(node) : [];
    for (const [index, block] of node.blocks.entries()) {
      const original = originals[index];
      if (original) this.originals.set(block, this.originals.get(original) ?? original);
      const mayBeAltered = isFromPlugin(record) || mayBeCopy;
      if (original || (mayBeAltered && copies.isAltered(block))) this.repeated.add(node);
    }
    if (node.role === 'reply' && isFromPlugin(record)) this.repeated.add(node);
    copies.relink(node);

    const isRepeat = this.repeated.has(node);
    const isOwn = node.boundary === boundary || node.role === 'summary' || isFromPlugin(record);
    if (isOwn || isRepeat || (mayBeCopy && node.role === 'silent')) boundary.written.push(node);
    if (node.role === 'summary' && !isRepeat) boundary.by = holdsLog(record) ? 'winnow' : 'client';
    else if (isRepeat || isFromPlugin(record)) boundary.by ??= 'plugin';
    if (!isRepeat && isFromPlugin(record) && holdsLog(record)) boundary.inPlace = true;
  }

  /** The records written since the compaction before this one, or since the oldest that it preserved. */
  private contextBefore(boundary: Node): Node[] {
    let start = this.parentNode(boundary);
    for (let steps = this.nodes.length; start && !compactionAt(start) && steps > 0; steps--)
      start = this.parentNode(start);
    const { uuids = [], head } = compactionAt(start) ?? {};
    const oldest = this.byUuid.get(uuids[0] ?? head ?? '') ?? start;
    return this.nodes.slice(oldest?.order ?? 0, boundary.order);
  }

  private parentOf(record: Json, last: Node | undefined): string | undefined {
    let parent = stringOf(record.parentUuid);
    // A compaction starts a new root. Linking it to what it replaced makes the whole history one chain.
    if (record.subtype === 'compact_boundary' || (parent === undefined && record.isCompactSummary === true)) {
      const logical = stringOf(record.logicalParentUuid) ?? parent;
      return logical !== undefined && this.byUuid.has(logical) ? logical : last?.uuid;
    }
    if (!('parentUuid' in record)) return last?.uuid;
    if (this.detour && parent === this.detour.tail) parent = this.detour.tip;
    // The parent's own string, so that a million records do not each hold a copy.
    return parent === last?.uuid ? last?.uuid : parent;
  }

  private describe(node: Node, record: Json, request: Request | undefined): void {
    const message = objectOf(record.message) ?? {};
    if (record.type === 'assistant') {
      node.role = 'reply';
      if (record.isApiErrorMessage !== true)
        node.blocks = this.digester.blocks(message.content, node.line, 'model');
      node.response ??= this.responseOf(node, record, request);
      node.response.request ??= request;
      node.response.nodes = appended(node.response.nodes, node);
    } else if (record.type === 'user') {
      const speaker = speakerOf(record);
      node.blocks = this.digester.blocks(message.content, node.line, speaker);
      const spoken = speaker === 'user' && !node.blocks.some(({ kind }) => kind === 'output');
      node.role = speaker === 'summary' ? 'summary' : spoken ? 'prompt' : 'input';
      // The oldest clients wrote no boundary: their summary is a new root, and so a boundary itself.
      if (record.isCompactSummary === true && !record.parentUuid && !this.parentNode(node)?.boundary)
        node.boundary = boundaryOf(record);
      const [first] = node.blocks;
      if (first?.kind === 'output' && objectOf(record.toolUseResult)?.type === 'file_unchanged')
        first.form = 'stub';
    } else if (record.type === 'attachment') {
      const type = stringOf(objectOf(record.attachment)?.type) ?? '';
      if (type === 'thinking_stripped') this.thinkingCleared.add(node);
      else if (isSentAttachment(record)) {
        node.role = 'input';
        const listing = listingOf(objectOf(record.attachment) ?? {});
        // The newest clients record the very text that they sent.
        const sent = record.rendered ?? listing?.lines ?? record.attachment;
        const block = this.digester.attachment(type, sent, node.line);
        if (listing) block.listed = listing.listed;
        node.blocks = [block];
      }
    } else if (record.type === 'progress') node.role = 'aside';
    else if (record.subtype === 'compact_boundary') {
      const boundary = (node.boundary = boundaryOf(record));
      const { uuids, head = uuids[0], tail } = boundary;
      if (!this.byUuid.has(node.uuid)) this.compactions.push(node);
      this.fresh = { boundary, copies: new Copies(node, () => this.contextBefore(node)) };
      // A copy of a kept turn has its original's ids, but is no part of that response.
      this.responses.clear();
      this.detour = tail === undefined ? undefined : { head, tail, tip: node.uuid };
    } else if (record.subtype === 'microcompact_boundary') {
      node.boundary = stringsOf(objectOf(record.microcompactMetadata)?.compactedToolIds);
    }

    // The summary and its attachments hang under the boundary; what follows may hang on the preserved tail.
    const continuesTip =
      this.detour?.tip === record.parentUuid && node.role !== 'reply' && node.role !== 'prompt';
    // In a session that the client copied, the preserved records follow in their proper place.
    if (this.detour?.head === node.uuid && this.detour.tip === record.parentUuid) this.detour = undefined;
    if (this.detour && continuesTip) this.detour.tip = node.uuid;
  }

  /** A gateway can give every response the same ids. Their usage tells them apart. */
  private responseOf(node: Node, record: Json, request: Request | undefined): Response {
    const message = objectOf(record.message) ?? {};
    const key = request?.responseKey ?? responseKey(record, message);
    let response = this.responses.get(key);
    if (!response || (request && response.request && request !== response.request))
      this.responses.set(key, (response = this.newResponse(node, message, request)));
    return response;
  }

  private newResponse(node: Node, message: Json, request: Request | undefined): Response {
    // A record is stamped when its block is done. The request left when the input before it was.
    let before = this.parentNode(node);
    for (
      let steps = 0;
      before && (before.role === 'aside' || before.role === 'silent') && steps < 50;
      steps++
    ) {
      before = this.parentNode(before);
    }
    const sentAt = before && before.role !== 'reply' && before.at <= node.at ? before.at : node.at;
    const model = message.model === SYNTHETIC_MODEL ? undefined : stringOf(message.model);
    const response = { nodes: [], model, request, sentAt, previousAt: this.lastSentAt };
    if (model !== undefined) this.lastSentAt = sentAt;
    return response;
  }
}
