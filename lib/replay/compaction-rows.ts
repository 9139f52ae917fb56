// The part of each row that says what folds, or the client's summaries, would have saved, and what was then needed.

import { isSentAgain } from '../context/folding.ts';
import { alphaOf, contextTokens, usdOf, usdPerToken } from '../cost/usage.ts';
import { bytesOf, type Block } from '../engine/conversation.ts';
import { blockTokens } from '../engine/tokens.ts';
import { wordReuses, type Holder, type WordReuses } from '../engine/word-reuses.ts';
import type { CompactionEntry } from '../policy/index.ts';
import { missedTokens } from './baseline.ts';
import { refetchUsd } from './refetch.ts';
import type { BilledTimeline, CompactionRun, Restart } from './rerun.ts';
import { countForRule, effectIn, type RequestRow } from './rows.ts';
import { simulateCompactions } from './simulate-compactions.ts';

type Rows = readonly (RequestRow | undefined)[];

/** A compaction has no rules, so its harm is counted by the kind of block that it took out. */
const KIND_NAMES: Record<Block['kind'], string> = {
  output: 'results',
  call: 'tool inputs',
  text: 'replies',
  prompt: 'prompts',
  thinking: 'thinking',
  image: 'images',
  attachment: 'attachments',
  summary: 'attachments',
};

const hasLeft = ({ turn, inReply }: Omit<Holder, 'block'>, { tail }: Restart): boolean =>
  turn < tail.turn || (turn === tail.turn && !inReply && tail.startsAt === 'reply');

function addMoney({ measured, baseline }: BilledTimeline, rows: Rows, id: string, run: CompactionRun): void {
  const { terms, estimates, conversation } = measured;
  const dropsAt = new Map(run.restarts.map((restart) => [restart.turn, restart]));
  // The turns whose thinking the recording still carries, and the policy does not.
  let [carriedFrom, droppedUpTo] = [0, 0];
  for (let turn = 0; turn < rows.length; turn++) {
    const [row, recorded, usage] = [rows[turn], baseline[turn], run.usage[turn]];
    const { model, alpha, beta } = terms[turn]!;
    const thinkingSince = (from: number, to: number): number =>
      Math.max(0, estimates[to]!.thinkingBefore - estimates[from]!.thinkingBefore);
    carriedFrom = Math.max(
      conversation.turns[turn]!.compaction ? turn : carriedFrom,
      estimates[turn]!.thinkingFrom,
    );
    if (dropsAt.get(turn)?.recorded === false) {
      const dropped = thinkingSince(Math.max(carriedFrom, droppedUpTo), turn);
      if (row && dropped > 0) effectIn(row, id).thinkingTokens = dropped;
      droppedUpTo = turn;
    }
    if (!row || !recorded || !usage || !model.price || (usage === recorded && run.summaryUsd[turn] === 0))
      continue;
    const effect = effectIn(row, id);
    effect.netUsd = usdOf(model.price, recorded) - usdOf(model.price, usage) - run.summaryUsd[turn]!;
    const rate = missedTokens(recorded, baseline[turn - 1]) > 0 ? alphaOf(recorded, alpha) : beta;
    const usd = usdPerToken(model.price, usage, 'input', contextTokens(usage));
    effect.thinkingUsd = thinkingSince(carriedFrom, droppedUpTo) * rate * usd;
  }
}

function addRemoved({ measured }: BilledTimeline, rows: Rows, id: string, { restarts }: CompactionRun): void {
  const { turns } = measured.conversation;
  for (const [index, restart] of restarts.entries()) {
    const [before, row] = [restarts[index - 1], rows[restart.turn]];
    if (restart.recorded || !row) continue;
    const { model, recordedModel, beta } = measured.terms[restart.turn]!;
    const usdAToken = beta * (turns.length - restart.turn) * (model.price?.input ?? 0);
    const byKind = new Map<Block['kind'], { removed: number; removedBytes: number; worth: number }>();
    for (let turn = before?.tail.turn ?? 0; turn <= restart.tail.turn; turn++) {
      for (const inReply of [false, true]) {
        if (!hasLeft({ turn, inReply }, restart) || (before && hasLeft({ turn, inReply }, before))) continue;
        for (const block of turns[turn]![inReply ? 'reply' : 'input']) {
          if (isSentAgain(block, turn)) continue;
          const sums = byKind.get(block.kind) ?? { removed: 0, removedBytes: 0, worth: 0 };
          byKind.set(block.kind, sums);
          sums.removed++;
          sums.removedBytes += bytesOf(block);
          sums.worth += blockTokens(block, recordedModel) * usdAToken;
        }
      }
    }
    for (const [kind, sums] of byKind) countForRule(row, id, KIND_NAMES[kind], sums);
  }
}

function addNeeds(
  timeline: BilledTimeline,
  rows: Rows,
  id: string,
  run: CompactionRun,
  reuses: WordReuses,
): void {
  const { conversation, terms } = timeline.measured;
  const { holders, uses } = reuses;
  const fetched = new Set<Holder>();
  let next = 0;
  for (let at = 0; at < uses.length; at += 3) {
    const turn = uses[at]!;
    for (; (run.restarts[next]?.turn ?? Infinity) <= turn; next++) fetched.clear();
    const restart = run.restarts[next - 1];
    const holder = holders[uses[at + 2]!]!;
    const row = rows[turn];
    if (!restart || restart.recorded || !row || !hasLeft(holder, restart)) continue;
    const word = uses[at + 1]!;
    if (restart.logWords?.includes(word)) continue;

    const { block } = holder;
    const rule = KIND_NAMES[block.kind];
    const effect = effectIn(row, id);
    effect.touched = ((effect.rules ??= {})[rule] ??= {}).touched = 1;
    if (fetched.has(holder)) continue;
    fetched.add(holder);
    const usage = run.usage[turn]!;
    const usd = refetchUsd(terms[turn]!, usage, {
      contextTokens: contextTokens(usage),
      fetchedTokens: blockTokens(block, terms[turn]!.recordedModel),
      requestsAfter: (run.restarts[next]?.turn ?? rows.length - 1) - turn - 1,
    });
    countForRule(row, id, rule, { needed: 1, refetchUsd: usd });
    const used = conversation.words?.texts?.get(word);
    if (used === undefined) continue;
    const call =
      block.kind === 'call'
        ? block
        : conversation.turns[holder.turn]!.results.find(({ output }) => output === block)?.call;
    (row.evidence ??= []).push({
      policy: id,
      rule,
      tool: call?.tool ?? '',
      toolUseId: call?.id ?? '',
      resultLine: block.origin,
      replyLine: conversation.turns[turn]!.reply[0]!.origin,
      turnsLater: turn - holder.turn,
      used,
    });
  }
}

/** Simulates each policy on a thread. `rows` are by turn of its whole timeline. */
export function addCompactionEffects(
  timeline: BilledTimeline,
  rows: Rows,
  entries: readonly CompactionEntry[],
): void {
  let reuses: WordReuses | undefined;
  for (const { id, compaction } of entries) {
    const run = simulateCompactions(timeline, compaction);
    addMoney(timeline, rows, id, run);
    if (run.restarts.every(({ recorded }) => recorded)) continue;
    addRemoved(timeline, rows, id, run);
    addNeeds(timeline, rows, id, run, (reuses ??= wordReuses(timeline.measured.conversation, isSentAgain)));
  }
}
