// A fold of the thread that the client is running, in terms of the client's rows.

import { Failure } from '../../base/errors.ts';
import { withFile, type OpenFile } from '../../base/lines.ts';
import { sumOf } from '../../base/lists.ts';
import { FoldSizes } from '../../context/folding.ts';
import { bytesOf, type Block, type Turn } from '../../engine/conversation.ts';
import { wholeTimeline } from '../../engine/timeline.ts';
import { FOLD_BUDGETS } from '../../fold/budgets.ts';
import { firstTurnInContext, foldAt } from '../../fold/fold.ts';
import { idOf } from '../../transcript/locate.ts';
import { readOpenTranscript } from '../../transcript/read.ts';
import type { Fold, FoldQuestion } from '../protocol.ts';
import { headOf } from './head.ts';
import { onceWritten } from './on-disk.ts';
import { Records, rowIdOf } from './records.ts';
import { measureNow, nextTokensOf } from './thread.ts';

const blocksIn = (turns: readonly Turn[]): Block[] =>
  turns.flatMap(({ input, reply }) => [...input, ...reply]);

/** How many turns the tail may reach back, so that it stops short of every inherited row. */
function tailTurnsOf(turns: readonly Turn[], records: Records): number {
  const newestFirst = turns.slice(-FOLD_BUDGETS.tailTurns - 1).reverse();
  const inherited = newestFirst.findIndex((turn) =>
    blocksIn([turn]).some((block) => records.isInherited(records.holderOf(block))),
  );
  return inherited < 0 ? FOLD_BUDGETS.tailTurns : inherited - 1;
}

function foldFile(file: OpenFile, { sessionPath, rows, requestFollows }: FoldQuestion): Fold | null {
  const { current, conversations, loadedTools } = readOpenTranscript(file, undefined, {
    quotes: true,
    leaf: rows,
  });
  const window = current ?? conversations.at(-1)!;
  const timeline = wholeTimeline(window);
  const measured = measureNow(timeline);
  const turn = timeline.turns.length - 1;
  const { bytesPerToken } = measured.terms[turn]!.recordedModel;
  const point = { turn, firstTurn: firstTurnInContext(timeline), session: idOf(sessionPath), bytesPerToken };
  const blocks = blocksIn(window.turns);
  const records = new Records(
    file,
    blocks.reduce((line, { origin }) => Math.min(line, origin), Infinity),
    rows,
  );
  const forTail = { keepsOpenInput: requestFollows, tailTurns: tailTurnsOf(timeline.turns, records) };
  const fold = foldAt(timeline, point, forTail);
  if (!fold) return null;

  const [first] = fold.tail.blocks;
  const newest = rows.indexOf(records.holderOf(blocks.at(-1)!)!);
  const lastInherited = rows.findLastIndex((row) => records.isInherited(row));
  const tailFrom = first ? rows.indexOf(records.holderOf(first)!) : Math.max(newest, lastInherited) + 1;
  if (newest < 0 || tailFrom <= 0)
    throw new Failure('the transcript ends in another conversation than this one');
  if (!rows.slice(0, tailFrom).every((row) => records.has(row)))
    throw new Failure('the transcript lacks some of the conversation, which could not be recovered');
  if (tailFrom <= lastInherited)
    throw new Failure('the turn in hand began before /branch, and the client would not record it soundly');

  const held = new Set(blocks.map(rowIdOf));
  if (rows.slice(0, tailFrom).some((row) => records.isPrompt(row) && !held.has(row)))
    throw new Failure("the transcript's links pass over a prompt, which the log would lack");

  const tailRows = new Set(rows.slice(tailFrom));
  const old = blocks.filter((block) => !tailRows.has(records.rowOf(block)!));
  const { head, note, extraBytes, listingBytes } = headOf(
    { blocks, old, loadedTools, requestFollows },
    records,
  );
  // A tail that starts with something that the client added brings along the message that it hangs on.
  const isExtra = (block: Block): boolean =>
    records.rowOf(block) === rows[tailFrom] && block.kind !== 'thinking' && !fold.tail.blocks.includes(block);
  const extraTokens = (extraBytes + listingBytes + sumOf(blocks.filter(isExtra), bytesOf)) / bytesPerToken;
  // The log makes room for the head and the note. The tail is the same whatever the total.
  const totalTokens = FOLD_BUDGETS.totalTokens - extraBytes / bytesPerToken;
  const fitted = foldAt(timeline, point, { ...forTail, totalTokens }) ?? fold;
  const sizes = new FoldSizes(measured);
  const tokensAfter = Math.round(sizes.afterFold(fitted, turn) - sizes.listingTokens + extraTokens);
  return { head, note, log: fitted.log, tailFrom, tokensBefore: nextTokensOf(window), tokensAfter };
}

export async function foldInPlace(question: FoldQuestion): Promise<Fold | null> {
  const path = await onceWritten(question.sessionPath, question.agentId, question.rows.at(-1) ?? '');
  return withFile(path, (file) => foldFile(file, question));
}
