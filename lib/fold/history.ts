// The log's history: which entries get room, and the text that results.

import { ensure } from '../base/lists.ts';
import type { Call } from '../engine/conversation.ts';
import { newestBefore, type Chronicle, type Entry, type Quoted } from './chronicle.ts';
import { bytesIn, inLine } from './quoting.ts';
import { shareOut, type Claim } from './share.ts';
import * as wording from './wording.ts';
import { GAP_BYTES, quotationOf } from './wording.ts';

/** A prompt is shortened no further than this before older ones start to go. */
const PROMPT_FLOOR_BYTES = 700;
/** The first prompt sets the task, so it can hold on to this share of the budget for the user's words. */
const FIRST_PROMPT_SHARE = 0.35;
/** Of the history's budget, the share that call lines get before replies and reports have theirs. */
const CALLS_SHARE = 0.5;
/** Each reply or report may take this share of the room that newer ones have left. */
const LENGTHY_SHARE = 0.25;
const LENGTHY_FLOOR_BYTES = 600;
const REMARK_BYTES = 700;
/** A prompt up to this size, such as "b" or "yes, do it", means little without the end of the reply before it. */
const SHORT_ANSWER_BYTES = 80;
const QUESTION = { bytes: 700, startShare: 0.1 };
const MAX_RUN_CALLS = 8;
/** Their targets are short, and nothing is learned from a line for each. */
const RUN_TOOLS = new Set(['Read', 'Edit', 'MultiEdit', 'Write', 'TaskCreate', 'TaskUpdate', 'TodoWrite']);

interface Piece {
  text: string;
  /** How many entries it stands for. */
  entries: number;
  bytes: number;
}

const pieceOf = (text: string, entries = 1): Piece => ({ text, entries, bytes: bytesIn(text) });

/** By last entry. A replay folds one timeline many times, and each log has most of the lines of the one before. */
const details = new WeakMap<Chronicle, Map<number, Piece | undefined>>();

/**
 * Chooses, from the newest entry backwards, what the history shows. Every piece is charged for one line about a
 * gap unless it adjoins another, so the budgets hold whatever is left out.
 */
export class History {
  readonly usersWords = { whole: 0, shortened: 0, leftOut: 0 };
  /** By the index of their first entry. */
  private readonly pieces = new Map<number, Piece>();
  private readonly chronicle: Chronicle;
  private readonly length: number;
  /** From this entry on, every call and remark has its line. */
  private detailedFrom: number;

  constructor(chronicle: Chronicle, length: number) {
    this.chronicle = chronicle;
    this.length = this.detailedFrom = length;
  }

  /** Returns the bytes that it took. */
  addUsersWords(budgetBytes: number): number {
    const { fromUser } = this.chronicle;
    const { length } = this;
    const first = fromUser.find(({ kind }) => kind !== 'image');
    const claimOf = (entry: Entry): Claim & { entry: Entry } => {
      const bytes = 'quote' in entry ? quotationOf(entry).bytes : bytesIn(wording.noteLine(entry));
      const floorBytes = Math.max(PROMPT_FLOOR_BYTES, entry === first ? budgetBytes * FIRST_PROMPT_SHARE : 0);
      return { entry, bytes, floorBytes: Math.floor(floorBytes) };
    };
    function* claims(): Generator<ReturnType<typeof claimOf>> {
      if (first && first.at < length) yield claimOf(first);
      for (const entry of newestBefore(fromUser, length)) if (entry !== first) yield claimOf(entry);
    }
    let used = 0;
    for (const [{ entry }, bytes] of shareOut(claims(), budgetBytes, GAP_BYTES)) {
      const quotation = 'quote' in entry ? quotationOf(entry) : undefined;
      used += GAP_BYTES + this.put(entry.at, quotation?.within(bytes) ?? wording.noteLine(entry));
      if (quotation) this.usersWords[quotation.isWholeIn(bytes) ? 'whole' : 'shortened']++;
    }
    const { whole, shortened } = this.usersWords;
    this.usersWords.leftOut = this.chronicle.usersWordsBefore[length]! - whole - shortened;
    return used;
  }

  /** Replies, reports and calls. Returns the bytes that it took. */
  addWork(budgetBytes: number): number {
    let used = this.addDetail(budgetBytes * CALLS_SHARE);
    used += this.addLengthy(budgetBytes - used);
    return used + this.addDetail(budgetBytes - used);
  }

  /** What the user's short answers were answers to, where that has found no room yet. */
  addQuestions(budgetBytes: number): void {
    const { entries } = this.chronicle;
    let room = budgetBytes;
    for (const at of [...this.pieces.keys()].sort((a, b) => b - a)) {
      const [question, answer] = [entries[at - 1], entries[at]!];
      if (answer.kind !== 'user' || answer.quote.bytes > SHORT_ANSWER_BYTES) continue;
      if (question?.kind !== 'lengthy' || question.quote.kind !== 'reply' || this.pieces.has(at - 1))
        continue;
      if (room < QUESTION.bytes) return;
      room -= this.put(at - 1, quotationOf(question).within(QUESTION.bytes, QUESTION.startShare));
    }
  }

  text(): string {
    const { entries, callsBefore, messagesBefore } = this.chronicle;
    let text = '';
    let next = 0;
    for (const at of [...this.pieces.keys(), this.length].sort((a, b) => a - b)) {
      if (at > next) {
        const calls = callsBefore[at]! - callsBefore[next]!;
        const messages = messagesBefore[at]! - messagesBefore[next]!;
        text += wording.gapLine(entries[next]!, entries[at - 1]!, calls, messages);
      }
      const piece = this.pieces.get(at);
      text += piece?.text ?? '';
      next = at + (piece?.entries ?? 0);
    }
    return text;
  }

  private put(at: number, text: string): number {
    const piece = pieceOf(text);
    this.pieces.set(at, piece);
    return piece.bytes;
  }

  private addLengthy(budgetBytes: number): number {
    const sizes = new Map<Quoted, number>();
    let room = budgetBytes;
    for (const entry of newestBefore(this.chronicle.lengthy, this.length)) {
      const most = Math.max(LENGTHY_FLOOR_BYTES, Math.floor(room * LENGTHY_SHARE));
      const bytes = Math.min(quotationOf(entry).bytes, most);
      // Among the detail, its gap has been paid for.
      const cost = bytes + (entry.at < this.detailedFrom ? GAP_BYTES : -GAP_BYTES);
      if (cost > room) break;
      room -= cost;
      sizes.set(entry, bytes);
    }
    // What the oldest did not need goes back to the newest, unless there are calls to spend it on.
    let spare = this.detailedFrom > 0 ? room / 2 : room;
    for (const [entry, bytes] of sizes) {
      const quotation = quotationOf(entry);
      const more = Math.floor(Math.min(spare, quotation.bytes - bytes));
      spare -= more;
      room += bytes - this.put(entry.at, quotation.within(bytes + more));
    }
    return budgetBytes - room;
  }

  private addDetail(budgetBytes: number): number {
    const known = ensure(details, this.chronicle, () => new Map<number, Piece | undefined>());
    let used = 0;
    while (this.detailedFrom > 0) {
      const at = this.detailedFrom - 1;
      const piece = this.pieces.has(at) ? undefined : ensure(known, at, () => this.detailEndingAt(at));
      // An entry that has its place has paid for a gap that is now closed. One that has none may leave a gap.
      const cost = piece ? piece.bytes : this.pieces.has(at) ? -GAP_BYTES : GAP_BYTES;
      if (used + cost > budgetBytes - GAP_BYTES) break;
      used += cost;
      this.detailedFrom -= piece?.entries ?? 1;
      if (piece) this.pieces.set(this.detailedFrom, piece);
    }
    return used;
  }

  private detailEndingAt(at: number): Piece | undefined {
    const { entries } = this.chronicle;
    const entry = entries[at]!;
    if (entry.kind === 'remark') return pieceOf(quotationOf(entry).within(REMARK_BYTES));
    if (entry.kind === 'interruption') return pieceOf(wording.noteLine(entry));
    if (entry.kind === 'line') return pieceOf(`${inLine(entry.text, Infinity)}\n`);
    if (entry.kind !== 'call') return undefined;
    const outcome = wording.outcomeOf(entry.output);
    const run: Call[] = [entry.block];
    while (outcome === '' && RUN_TOOLS.has(entry.block.tool) && run.length < MAX_RUN_CALLS) {
      const before = entries[at - run.length];
      if (
        before?.kind !== 'call' ||
        before.block.tool !== entry.block.tool ||
        wording.outcomeOf(before.output)
      )
        break;
      run.unshift(before.block);
    }
    return pieceOf(wording.callLine(run, outcome), run.length);
  }
}
