// JSONL bytes to the conversations that the model saw. Memory follows the number of records, not their bytes.

import { Failure } from '../base/errors.ts';
import { isObject, listOf, objectOf, stringOf, type Json } from '../base/json.ts';
import { linesOf, withFile, type OpenFile } from '../base/lines.ts';
import { ensure } from '../base/lists.ts';
import { collectSooner, compileLess } from '../base/runtime.ts';
import type { Conversation, Request } from '../engine/conversation.ts';
import { Digester } from '../engine/digest.ts';
import type { Words } from '../engine/words.ts';
import { followClient, leafOf } from './branch.ts';
import { noteUses } from './listings.ts';
import { Quoter } from './quoter.ts';
import { recordsOf } from './records.ts';
import { Requests } from './requests.ts';
import { FORK_MARK, storedIn } from './stored.ts';
import { isTreeRecord, Thread } from './tree.ts';
import { conversationsOf } from './windows.ts';

/** A line's `sessionId`, or why it has none to give. */
export type LineKind = string | typeof PLAIN | typeof BLANK | typeof SEVERAL | typeof DAMAGED;
export const PLAIN = 0;
export const BLANK = 1;
export const SEVERAL = 2;
export const DAMAGED = 3;

export interface Transcript {
  path: string;
  /** From the last record that has one. It is the file's own claim: never use it as a path unchecked. */
  sessionId: string | undefined;
  title: string;
  cwd: string | undefined;
  /** How many forks lead to this file: 0 in a session that the client began. */
  forkDepth: number;
  /** Cowork's `audit.jsonl`: a second copy of a session's messages, which no client resumes. */
  isAudit: boolean;
  /** Every context window of every thread in the file. */
  conversations: Conversation[];
  /** What a resume would load. Missing in a subagent's file. */
  current: Conversation | undefined;
  /** Every request billed in the file, on any branch. */
  requests: Request[];
  /** By line number, for the fork writer. */
  lineKinds: LineKind[];
  earlierCopies: Map<number, number[]>;
  /**
   * The record that a resume goes on from, and the time of the one written last. `isMoved` if that leaf is a running
   * client's, which the file does not show.
   */
  end: { leaf: string | undefined; at: number; isMoved: boolean };
  /** Kept with quotes: the deferred tools that the model loaded. */
  loadedTools: string[];
  /** The skills, agents and MCP servers that it used on any branch, by their `listedKey`. */
  used: string[];
  /** Stands for the records, whatever their spelling. */
  fingerprint: string;
  /** Lines that were left out, each as `file:line: why`. */
  warnings: string[];
}

export class NotATranscript extends Failure {}

/** A sound file with no messages, such as the client's journals and title-only files. It deserves no warning. */
export class NoMessages extends NotATranscript {}

export function notATranscript({ path, bytes }: OpenFile, isSound = false): NotATranscript {
  const why = bytes === 0 ? 'it is empty' : 'it holds no messages as UTF-8 JSON lines';
  return new (isSound ? NoMessages : NotATranscript)(`${path} is not a Claude Code transcript: ${why}`);
}

const TITLE_LENGTH = 200;
const HUGE_BYTES = 500e6;
/** The share of a huge file after which the heap is held tight. */
const NEAR_PEAK = 0.7;
const MAX_WARNINGS = 20;
/** A file with this many damaged lines before its first record is something else. */
const MAX_LEADING_DAMAGE = 1000;

function promptTitle(record: Json): string | undefined {
  const content = objectOf(record.message)?.content;
  const text = stringOf(content) ?? stringOf(listOf(content).filter(isObject).at(-1)?.text);
  if (record.isMeta === true || !text?.trim() || text.startsWith('<')) return undefined;
  return [...text.trim().slice(0, TITLE_LENGTH)].join('');
}

interface Keep {
  /** The text that a fold's log can quote. */
  quotes?: boolean;
  /** The uuids of a running client's messages, oldest first. The branch that is kept ends at the newest. */
  leaf?: readonly string[];
}

class Collector {
  readonly main: Thread;
  readonly subagents = new Map<string, Thread>();
  readonly requests = new Requests();
  readonly used = new Set<string>();
  readonly titles: { custom?: string; generated?: string; prompt?: string } = {};
  sessionId: string | undefined;
  cwd: string | undefined;
  forkDepth = 0;
  isAudit = false;
  records = 0;
  treeRecords = 0;
  /** The first line whose token counts are text, which the client never writes. */
  countsAsText: number | undefined;
  private readonly digester: Digester;
  readonly quoter: Quoter | undefined;
  private readonly sidechainOf = new Map<unknown, Thread>();

  constructor(words: Words | undefined, { quotes }: Keep) {
    this.quoter = quotes ? new Quoter() : undefined;
    this.digester = new Digester(words);
    this.main = new Thread(this.digester, this.quoter);
  }

  add(record: Json, line: number): void {
    this.records++;
    const { type, sessionId } = record;
    if (typeof sessionId === 'string' && sessionId !== this.sessionId) this.sessionId = sessionId;
    const stored = storedIn(record);
    if (isTreeRecord(record) && (record.uuid !== undefined || isObject(record.message))) {
      this.addToTree(record, stored?.record, line);
    } else if (type === 'last-prompt') this.main.nameLeaf(record);
    else if (type === 'custom-title') this.titles.custom = stringOf(record.customTitle);
    else if (type === 'ai-title') this.titles.generated = stringOf(record.aiTitle);
    else if (type === FORK_MARK) this.forkDepth++;
  }

  private addToTree(record: Json, replaced: Json | undefined, line: number): void {
    this.treeRecords++;
    this.isAudit ||= record._audit_timestamp !== undefined;
    this.cwd ??= stringOf(record.cwd);
    const nested = record.type === 'progress' ? objectOf(objectOf(record.data)?.message) : undefined;
    const billed = replaced ?? nested ?? record;
    const timed = record.type !== 'progress' || nested !== undefined;
    const at = timed ? Date.parse(stringOf(record.timestamp ?? record._audit_timestamp) ?? '') : NaN;
    const subagent = nested !== undefined || record.isSidechain === true;
    const thread = record.isSidechain === true ? this.sidechain(record) : this.main;
    const isNew = thread.beginsResponse(replaced ?? record, at);
    const request = billed.type === 'assistant' ? this.requests.note(billed, at, subagent, isNew) : undefined;
    if (
      billed.type === 'assistant' &&
      typeof objectOf(objectOf(billed.message)?.usage)?.output_tokens === 'string'
    )
      this.countsAsText ??= line;
    noteUses(billed, this.used);
    if (record.type === 'user') this.titles.prompt ??= promptTitle(record);
    thread.add(record, line, at, request);
  }

  /** The oldest clients name no agent, so their subagents are told apart by their roots. */
  private sidechain(record: Json): Thread {
    const start = (key: string): Thread =>
      ensure(this.subagents, key, () => new Thread(this.digester, this.quoter));
    if (typeof record.agentId === 'string') return start(record.agentId);
    const thread = this.sidechainOf.get(record.parentUuid) ?? start(stringOf(record.uuid) ?? '');
    this.sidechainOf.set(record.uuid, thread);
    return thread;
  }
}

export function readOpenTranscript(file: OpenFile, words?: Words, keep: Keep = {}): Transcript {
  const { path } = file;
  compileLess();
  let bytesToPeak = file.bytes > HUGE_BYTES ? NEAR_PEAK * file.bytes : Infinity;
  if (file.bytes > HUGE_BYTES) collectSooner('loose');
  const found = new Collector(words, keep);
  const lineKinds: LineKind[] = [BLANK];
  const warnings: string[] = [];
  let damaged = 0;
  for (const line of linesOf(file)) {
    if ((bytesToPeak -= line.bytes.length) < 0) {
      collectSooner('tight');
      bytesToPeak = Infinity;
    }
    const parsed = recordsOf(path, line, () => {
      if (++damaged <= MAX_WARNINGS) warnings.push(`${path}:${line.number}: part of a record, left out`);
    });
    if (!parsed) {
      lineKinds.push(line.ended ? DAMAGED : BLANK);
      const why = line.ended ? 'damaged line, not read' : 'torn last line, left out';
      if (++damaged <= MAX_WARNINGS || !line.ended) warnings.push(`${path}:${line.number}: ${why}`);
      if (damaged > MAX_LEADING_DAMAGE && found.records === 0) break;
      continue;
    }
    for (const { record } of parsed) found.add(record, line.number);
    if (parsed.length !== 1) lineKinds.push(parsed.length === 0 ? BLANK : SEVERAL);
    else lineKinds.push(typeof parsed[0]!.record.sessionId === 'string' ? found.sessionId! : PLAIN);
  }
  if (found.treeRecords === 0) throw notATranscript(file, damaged === 0);
  if (damaged > warnings.length) warnings.push(`${path}: ${damaged - warnings.length} more damaged lines`);

  if (found.countsAsText)
    warnings.push(`${path}:${found.countsAsText}: token counts are text, not numbers, so they count as 0`);

  const { leaf = [] } = keep;
  if (
    leaf.length > 0 &&
    ![found.main, ...found.subagents.values()].some((thread) => followClient(thread, leaf))
  )
    throw new Failure("the transcript holds none of the conversation's messages");
  const { movedLeaf, lastWritten } = found.main;
  const main = conversationsOf(found.main, false);
  const { custom, generated, prompt } = found.titles;
  return {
    path,
    sessionId: found.sessionId,
    title: custom ?? generated ?? prompt ?? '',
    cwd: found.cwd,
    forkDepth: found.forkDepth,
    isAudit: found.isAudit,
    conversations: [
      ...main,
      ...[...found.subagents.values()].flatMap((thread) => conversationsOf(thread, true)),
    ],
    current: main.at(-1),
    requests: found.requests.finish(),
    lineKinds,
    earlierCopies: found.main.earlierCopies,
    end: {
      leaf: movedLeaf ?? leafOf(found.main)?.uuid,
      at: lastWritten?.at ?? NaN,
      isMoved: movedLeaf !== undefined,
    },
    loadedTools: [...(found.quoter?.loadedTools ?? [])],
    used: [...found.used],
    fingerprint: `${found.sessionId} ${found.records} ${found.main.nodes.at(-1)?.uuid}`,
    warnings,
  };
}

export const readTranscript = (path: string, words?: Words, keep?: Keep): Transcript =>
  withFile(path, (file) => readOpenTranscript(file, words, keep));

/** The conversation that a resume would load. */
export function currentOf({ path, current }: Transcript): Conversation {
  if (!current)
    throw new Failure(`${path} is a subagent's transcript, which cannot be resumed; name its session`);
  return current;
}
