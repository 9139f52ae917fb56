// A fold of the thread that the client is running, in terms of the client's rows.

import { Failure } from '../../base/errors.ts';
import { withFile, type OpenFile } from '../../base/lines.ts';
import { sumOf } from '../../base/lists.ts';
import { FoldSizes } from '../../context/folding.ts';
import { bytesOf, type Block } from '../../engine/conversation.ts';
import { wholeTimeline } from '../../engine/timeline.ts';
import { firstTurnInContext, foldAt } from '../../fold/fold.ts';
import { idOf } from '../../transcript/locate.ts';
import { readOpenTranscript } from '../../transcript/read.ts';
import type { Fold, FoldQuestion } from '../protocol.ts';
import { headOf } from './head.ts';
import { onceWritten } from './on-disk.ts';
import { Records } from './records.ts';
import { measureNow, nextTokensOf } from './thread.ts';

function foldFile(file: OpenFile, { sessionPath, rows, requestFollows }: FoldQuestion): Fold | null {
  const { current, conversations, loadedTools } = readOpenTranscript(file, undefined, { quotes: true });
  const window = current ?? conversations.at(-1)!;
  const timeline = wholeTimeline(window);
  const measured = measureNow(timeline);
  const turn = timeline.turns.length - 1;
  const { bytesPerToken } = measured.terms[turn]!.recordedModel;
  const point = { turn, firstTurn: firstTurnInContext(timeline), session: idOf(sessionPath), bytesPerToken };
  const fold = foldAt(timeline, point, { keepsOpenInput: requestFollows });
  if (!fold) return null;

  const blocks = window.turns.flatMap(({ input, reply }) => [...input, ...reply]);
  const records = new Records(
    file,
    blocks.reduce((line, { origin }) => Math.min(line, origin), Infinity),
    rows,
  );
  const [first] = fold.tail.blocks;
  const newest = rows.indexOf(records.rowOf(blocks.at(-1)!)!);
  const tailFrom = first ? rows.indexOf(records.rowOf(first)!) : newest + 1;
  if (newest < 0 || tailFrom <= 0)
    throw new Failure('the transcript ends in another conversation than this one');
  if (!rows.slice(0, tailFrom).every((row) => records.has(row)))
    throw new Failure('the transcript lacks some of the conversation, which could not be recovered');

  const tailRows = new Set(rows.slice(tailFrom));
  const old = blocks.filter((block) => !tailRows.has(records.rowOf(block)!));
  const { head, note, extraBytes } = headOf({ blocks, old, loadedTools, requestFollows }, records);
  // A tail that starts with something that the client added brings along the message that it hangs on.
  const isExtra = (block: Block): boolean =>
    records.rowOf(block) === rows[tailFrom] && block.kind !== 'thinking' && !fold.tail.blocks.includes(block);
  const extraTokens = (extraBytes + sumOf(blocks.filter(isExtra), bytesOf)) / bytesPerToken;
  const tokensAfter = Math.round(new FoldSizes(measured).afterFold(fold, turn) + extraTokens);
  return { head, note, log: fold.log, tailFrom, tokensBefore: nextTokensOf(window), tokensAfter };
}

export async function foldInPlace(question: FoldQuestion): Promise<Fold | null> {
  const path = await onceWritten(question.sessionPath, question.agentId, question.rows.at(-1) ?? '');
  return withFile(path, (file) => foldFile(file, question));
}
