// A timeline as the list of what a log can mention. It is made once, and serves a fold at any turn.

import type { Block, Call, Conversation, Output, Result, Turn } from '../engine/conversation.ts';
import { changedFile } from '../engine/conversation.ts';
import { isUsers, type Quote } from '../engine/quote.ts';
import { readLog, type EarlierLog } from './earlier-log.ts';
import { inLine } from './quoting.ts';
import { backgroundIdIn, callLine, countsIn, outcomeOf } from './wording.ts';

interface Placed {
  block: Block;
  /** An entry's or a change's index among the entries. For what steers the work, its step. */
  at: number;
}

/** Counts half turns: a turn's input, then its reply. */
export const stepOf = (turn: number, part: 'input' | 'reply'): number => 2 * turn + Number(part === 'reply');

export interface Quoted extends Placed {
  quote: Quote;
  /** Where `block` is an earlier log that quotes it: the id of its original. */
  pointer?: string;
}

export type Entry =
  /** `lengthy` is a reply that ended a turn, or a report. `remark` is what was said along the way. */
  | (Quoted & { kind: 'user' | 'lengthy' | 'remark' })
  | (Placed & { kind: 'call'; block: Call; output: Output | undefined })
  /** A line of an earlier log. */
  | (Placed & { kind: 'line'; text: string })
  | (Placed & { kind: 'image' | 'interruption' | 'earlier-log' });

export interface Change extends Placed {
  path: string;
}

/** A background task's start, with its line in a log, or its end. `at` is its step. */
export interface BackgroundEvent extends Placed {
  id: string;
  line?: string;
}

/** The log that a copied session begins with. */
function firstLogIn(turns: readonly Turn[]): { block: Block; log: EarlierLog } | undefined {
  for (const [index, { input, compaction }] of turns.entries()) {
    if (index === 0 ? !compaction : compaction) break;
    for (const block of input) {
      const log = block.kind === 'summary' && block.log !== undefined && readLog(block.log);
      if (log) return { block, log };
    }
  }
  return undefined;
}

/** Each list is in order of time. */
export class Chronicle {
  readonly entries: Entry[] = [];
  /** The user's words and images. */
  readonly fromUser: Entry[] = [];
  readonly lengthy: Quoted[] = [];
  readonly plans: Quoted[] = [];
  readonly summaries: Quoted[] = [];
  /** What stayed in the context beside a later summary of the client's. */
  readonly outlived = new Set<Block>();
  /** Skills and memory files. */
  readonly guides: Quoted[] = [];
  readonly taskEvents: Quoted[] = [];
  readonly backgroundEvents: BackgroundEvent[] = [];
  readonly changes: Change[] = [];
  /** By entry, and one past the last: how many of those before it are calls, messages, and the user's words. */
  readonly callsBefore: number[] = [0];
  readonly messagesBefore: number[] = [0];
  readonly usersWordsBefore: number[] = [0];
  /** By step: how many entries come before it. */
  readonly entriesBefore: number[] = [];
  /** The folder that the paths of calls are relative to. */
  folder = '';

  /** The timeline's turn that it starts at. Its steps count from there. */
  readonly firstTurn: number;

  /** It runs to the next break in the records. */
  constructor(turns: readonly Turn[], firstTurn: number) {
    this.firstTurn = firstTurn;
    let copied = firstTurn === 0 ? firstLogIn(turns) : undefined;
    for (let index = firstTurn; index < turns.length; index++) {
      const turn = turns[index]!;
      if (index > firstTurn && turn.inputBeforeBreak !== undefined) break;
      if (turn.compaction?.by === 'client')
        for (const block of turn.compaction.kept) if (block.kind === 'summary') this.outlived.add(block);
      this.entriesBefore.push(this.entries.length);
      for (const block of turn.input.slice(turn.inputBeforeBreak)) {
        // What a fold kept ahead of its log is in that log too.
        if (!copied) this.addInput(block, turn, index === firstTurn);
        else if (block === copied.block) {
          this.takeOver(copied.log, block);
          copied = undefined;
        }
      }
      this.entriesBefore.push(this.entries.length);
      if (!copied) this.addReply(turn.reply, turns[index + 1]?.results ?? []);
    }
  }

  private get step(): number {
    return this.entriesBefore.length - 1;
  }

  private add(entry: Entry): void {
    this.entries.push(entry);
    const calls = Number(entry.kind === 'call');
    const counts = entry.kind === 'line' ? countsIn(entry.text) : { calls, messages: 1 - calls };
    this.callsBefore.push(this.callsBefore.at(-1)! + counts.calls);
    this.messagesBefore.push(this.messagesBefore.at(-1)! + counts.messages);
    this.usersWordsBefore.push(this.usersWordsBefore.at(-1)! + Number(entry.kind === 'user'));
    if (entry.kind === 'lengthy') this.lengthy.push(entry);
    else if (entry.kind === 'user' || entry.kind === 'image' || entry.kind === 'earlier-log')
      this.fromUser.push(entry);
  }

  /** Its entries stand in for their originals. Whatever of them finds no room is left to the id of that log. */
  private takeOver(
    { folder, steering, changedPaths, backgroundLines, history }: EarlierLog,
    block: Block,
  ): void {
    this.folder = folder;
    for (const { quote, pointer } of steering) this.addQuote(quote, block, false, pointer);
    for (const path of changedPaths) this.changes.push({ block, at: 0, path });
    for (const line of backgroundLines)
      this.backgroundEvents.push({
        block,
        at: this.step,
        id: backgroundIdIn(line),
        line: `${inLine(line, Infinity)}\n`,
      });
    for (const part of history) {
      if (typeof part === 'string') this.add({ kind: 'line', block, at: this.entries.length, text: part });
      else this.addQuote(part.quote, block, true, part.pointer);
    }
  }

  private addInput(block: Block, { results }: Turn, isFirstTurn: boolean): void {
    const at = this.entries.length;
    if (block.kind === 'image') this.add({ kind: 'image', block, at });
    else if (block.kind === 'attachment' && block.type === 'interruption')
      this.add({ kind: 'interruption', block, at });
    // An earlier log is left out, since its originals are here too, unless the file starts with it.
    else if (block.kind === 'summary' && !block.quotes && isFirstTurn)
      this.add({ kind: 'earlier-log', block, at });
    else if (block.kind === 'output' && !block.isError) {
      // A plan or a task counts once its call has succeeded.
      const call = results.find(({ output }) => output === block)?.call;
      for (const quote of call?.quotes ?? []) this.addQuote(quote, call!, false);
      if (call && block.backgroundId) {
        const line = callLine([call], outcomeOf(block));
        this.backgroundEvents.push({ block, at: this.step, id: block.backgroundId, line });
      }
    }
    for (const quote of block.quotes ?? []) this.addQuote(quote, block, false);
  }

  private addReply(reply: readonly Block[], results: readonly Result[]): void {
    const endsTurn = !reply.some(({ kind }) => kind === 'call');
    for (const block of reply) {
      if (block.kind !== 'call') {
        for (const quote of block.quotes ?? []) this.addQuote(quote, block, endsTurn);
        continue;
      }
      const at = this.entries.length;
      const result = results.find(({ call }) => call === block);
      this.folder ||= block.folder ?? '';
      if (result && changedFile(result)) this.changes.push({ block, at, path: block.path });
      this.add({ kind: 'call', block, at, output: result?.output });
    }
  }

  private addQuote(quote: Quote, block: Block, endsTurn: boolean, pointer?: string): void {
    const at = this.entries.length;
    const { kind } = quote;
    if (isUsers(quote)) this.add({ kind: 'user', block, at, quote, pointer });
    else if (kind === 'report' || kind === 'reply' || kind === 'notice')
      this.add({ kind: kind === 'report' || endsTurn ? 'lengthy' : 'remark', block, at, quote, pointer });
    else if (kind === 'background-end') this.backgroundEvents.push({ block, at: this.step, id: quote.name });
    else {
      const list = { plan: this.plans, summary: this.summaries, skill: this.guides, memory: this.guides };
      (list[kind as keyof typeof list] ?? this.taskEvents).push({ block, at: this.step, quote, pointer });
    }
  }
}

const chronicles = new WeakMap<Conversation, { at: number; chronicle: Chronicle }[]>();

/**
 * The chronicle that holds a turn. What came before a break is no part of it: the model never saw that again, and
 * it may be a first prompt that the user took back.
 */
export function chronicleOf(timeline: Conversation, turn: number): Chronicle {
  const { turns } = timeline;
  let stretches = chronicles.get(timeline);
  if (!stretches) {
    stretches = [];
    for (const [at, { inputBeforeBreak }] of turns.entries())
      if (at === 0 || inputBeforeBreak !== undefined)
        stretches.push({ at, chronicle: new Chronicle(turns, at) });
    chronicles.set(timeline, stretches);
  }
  return stretches[countBefore(stretches, turn + 1) - 1]!.chronicle;
}

/** How many items of a list lie before a place. */
function countBefore(list: readonly { at: number }[], place: number): number {
  let [low, high] = [0, list.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (list[middle]!.at < place) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** The items of a list that lie before a place, newest first, and no more than `limit`. */
export function* newestBefore<Item extends Placed>(
  list: readonly Item[],
  place: number,
  limit = Infinity,
): Generator<Item> {
  const count = countBefore(list, place);
  for (let index = count - 1; index >= Math.max(0, count - limit); index--) yield list[index]!;
}
