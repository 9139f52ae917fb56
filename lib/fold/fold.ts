// A fold: the old stretch of a conversation gives way to a log, and the newest turns stay. No I/O and no model.

import type { Conversation, Turn } from '../engine/conversation.ts';
import { detached } from '../engine/quote.ts';
import { FOLD_BUDGETS, type FoldBudgets } from './budgets.ts';
import { chronicleOf, stepOf } from './chronicle.ts';
import { History } from './history.ts';
import { bytesIn } from './quoting.ts';
import { backgroundSection, filesSection, steeringSection, type Steering } from './steering.ts';
import { replyTokens, tailOf, tokensOf, type Tail } from './tail.ts';
import * as wording from './wording.ts';

export interface FoldPoint {
  /** The turn about to be sent. Neither its reply nor any later turn is looked at. */
  turn: number;
  /** The first turn still in the context. The tail cannot reach behind it. */
  firstTurn: number;
  /** The session that the log's commands name. */
  session: string;
  bytesPerToken: number;
}

export interface FoldOptions extends Partial<FoldBudgets> {
  /** Whether the tail's thinking goes, as it must where it is bound to what came before. The default is true. */
  dropsThinking?: boolean;
  /** Whether the open turn's input stays however large it is, since it is about to be answered. The default is true. */
  keepsOpenInput?: boolean;
}

export interface Fold {
  log: string;
  logTokens: number;
  tail: Tail;
  /** What the log holds of the user's prompts, answers and reasons. */
  usersWords: History['usersWords'];
  steering: Steering[];
}

/** A fold has to remove this many times what its log adds. */
const MIN_GAIN = 1.25;
/** However much the other parts want, the history keeps this share of its budget. */
const RESERVED_HISTORY_SHARE = 1 / 3;

/** The turn that the latest recorded compaction came before, or the first of all. */
export function firstTurnInContext({ turns }: Conversation, turn = turns.length - 1): number {
  let first = turn;
  while (first > 0 && !turns[first]!.compaction) first--;
  return first;
}

/** Whether more than so many tokens leave the context. It counts back from the tail, and stops once it knows. */
function removesMoreThan(tokens: number, turns: readonly Turn[], tail: Tail, point: FoldPoint): boolean {
  const { firstTurn, bytesPerToken } = point;
  let removed = 0;
  for (let index = tail.turn; index >= firstTurn && removed <= tokens; index--) {
    const turn = turns[index]!;
    if (index < tail.turn) removed += replyTokens(turn, bytesPerToken);
    else if (tail.startsAt === 'input') continue;
    // The client sends the listings at the start of a context again.
    const input = index > firstTurn ? turn.input : turn.input.filter(({ kind }) => kind !== 'attachment');
    removed += tokensOf(input, bytesPerToken);
    // A fold's own tail is no gain from folding again at once.
    if (index < point.turn) removed += tokensOf([...(turn.compaction?.kept ?? [])], bytesPerToken);
  }
  return removed > tokens;
}

/**
 * Folds a whole timeline, read with `quotes`, just before one of its turns. Undefined if the log would be about
 * as large as what it replaces. The first call indexes the timeline; each later one does work bounded by the budgets.
 */
export function foldAt(
  timeline: Conversation,
  point: FoldPoint,
  options: FoldOptions = {},
): Fold | undefined {
  const { dropsThinking = true, keepsOpenInput = true, ...budgets } = { ...FOLD_BUDGETS, ...options };
  const { bytesPerToken, session } = point;
  const { turns, subagent } = timeline;
  const limits = {
    tokens: budgets.tailTokens,
    turns: budgets.tailTurns,
    bytesPerToken,
    dropsThinking,
    keepsOpenInput,
  };
  const tail = tailOf(turns, point.turn, point.firstTurn, limits);
  if (!tail) return undefined;

  const chronicle = chronicleOf(timeline, tail.turn);
  const step = stepOf(tail.turn - chronicle.firstTurn, tail.startsAt);
  const entries = chronicle.entriesBefore[step]!;
  const bytes = (tokens: number): number => Math.floor(tokens * bytesPerToken);
  const isUnanswered = tail.blocks.length === 0 && turns[point.turn]!.input.length > 0;
  const ending = isUnanswered ? wording.ENDINGS.unanswered : wording.ENDINGS.tail;
  const folder = chronicle.callsBefore[entries]! > 0 ? chronicle.folder : '';
  const opening = wording.opening({ session, subagent, folder });

  // Each part in turn takes what it needs of its budget, and of the room that the total has left.
  let room = bytes(budgets.totalTokens - Math.min(tail.tokens, budgets.tailTokens));
  room -= bytesIn(opening + wording.HISTORY_HEADING + ending) + wording.GAP_BYTES;
  const reserved = bytes(budgets.historyTokens * RESERVED_HISTORY_SHARE);
  const allowance = (tokens: number): number => Math.max(0, Math.min(bytes(tokens), room - reserved));
  const history = new History(chronicle, entries);
  const usersBytes = history.addUsersWords(allowance(budgets.userTokens));
  room -= usersBytes;
  const background = backgroundSection(chronicle, step, allowance(budgets.backgroundTokens));
  room -= bytesIn(background);
  const files = filesSection(chronicle, entries, allowance(budgets.filesTokens));
  room -= bytesIn(files);
  const { text: steers, steering } = steeringSection(chronicle, step, allowance(budgets.steeringTokens));
  room -= bytesIn(steers);
  room -= history.addWork(Math.min(bytes(budgets.historyTokens), room));
  history.addQuestions(Math.min(bytes(budgets.userTokens) - usersBytes, room));

  const log = detached(
    opening + steers + background + files + wording.HISTORY_HEADING + history.text() + ending,
  );
  const logTokens = Math.ceil(bytesIn(log) / bytesPerToken);
  if (!removesMoreThan(logTokens * MIN_GAIN, turns, tail, point)) return undefined;
  return { log, logTokens, tail, usersWords: history.usersWords, steering };
}
