// The part of each row that says what a policy's cuts of results would have saved, and what was then needed.

import { netTokens, resultTokens, type Measured } from '../context/measure.ts';
import type { Block } from '../engine/conversation.ts';
import type { Cut } from '../engine/planner.ts';
import { DEFAULT_PRUNE, type CutEntry } from '../policy/index.ts';
import type { Baseline } from './baseline.ts';
import { refetchUsd } from './refetch.ts';
import { countForRule, effectIn, type RequestRow } from './rows.ts';
import { simulate, type Simulation } from './simulate.ts';

/** One context window, with the bill and the row of each of its turns. */
export interface BilledWindow {
  measured: Measured;
  baseline: Baseline;
  rows: readonly (RequestRow | undefined)[];
}

/** The cuts of the last window, on those of its results that a compaction kept. */
function inheritedCuts({ conversation }: Measured, earlier: readonly Cut[]): Cut[] {
  if (!conversation.compaction?.kept.size) return [];
  const rules = new Map<Block, string>(earlier.map(({ result, rule }) => [result.output, rule]));
  return conversation.results.flatMap((result) => {
    const rule = rules.get(result.output);
    return rule === undefined ? [] : { result, rule };
  });
}

function addRemoved(
  { measured, rows }: BilledWindow,
  id: string,
  { context }: Simulation,
  inherited: number,
): void {
  for (const { result, rule } of context.cuts.slice(inherited)) {
    const turn = context.cutAt[result.index]!;
    const { model, beta } = measured.terms[turn]!;
    const worth = netTokens(measured, result) * beta * (rows.length - turn) * (model.price?.input ?? 0);
    countForRule(rows[turn]!, id, rule, { removed: 1, removedBytes: result.output.bytes, worth });
  }
}

function addNeeds({ measured, baseline, rows }: BilledWindow, id: string, simulation: Simulation): void {
  const { cuts, cutAt } = simulation.context;
  const { turns, results, words } = measured.conversation;
  const rules = new Map(cuts.map(({ result, rule }) => [result.index, rule]));
  const fetched = new Uint8Array(results.length);
  for (const { turn, holder, word } of measured.wordUses().needs(cutAt)) {
    const row = rows[turn];
    if (!row) continue;
    const rule = rules.get(holder)!;
    const effect = effectIn(row, id);
    effect.touched = ((effect.rules ??= {})[rule] ??= {}).touched = 1;
    if (fetched[holder]) continue;
    fetched[holder] = 1;
    const result = results[holder]!;
    const usd = refetchUsd(measured.terms[turn]!, baseline[turn]!, {
      contextTokens: simulation.contextTokens[turn]!,
      fetchedTokens: resultTokens(measured, result),
      // Not this turn, and not the open one.
      requestsAfter: turns.length - turn - 2,
    });
    countForRule(row, id, rule, { needed: 1, refetchUsd: usd });
    const used = words?.texts?.get(word);
    if (used === undefined) continue;
    (row.evidence ??= []).push({
      policy: id,
      rule,
      tool: result.call.tool,
      toolUseId: result.call.id,
      resultLine: result.output.origin,
      replyLine: turns[turn]!.reply[0]!.origin,
      turnsLater: turn - result.turn,
      used,
    });
  }
}

function addWeighedCuts({ rows }: BilledWindow, { weighed }: Simulation): void {
  for (const { turn, trade, made } of weighed) {
    const { S, D, cold, breakEvenTurns } = trade;
    // Neither the request that pays for the cut nor the open turn.
    rows[turn]!.weighedCut = { S, D, breakEvenTurns, turnsFollowed: rows.length - turn - 2, cold, made };
  }
}

/** Simulates a policy on one window. `earlier` are its cuts in the window before. Returns its cuts in this one. */
export function addCutEffects(
  window: BilledWindow,
  entry: CutEntry,
  earlier: readonly Cut[],
): readonly Cut[] {
  const { measured, baseline, rows } = window;
  const { id, policy } = entry;
  const inherited = inheritedCuts(measured, earlier);
  const simulation = simulate(measured, baseline, { policy, inherited });
  const { netUsd, thinkingUsd, droppedThinkingTokens, weighed, context } = simulation;
  const restsOnSpareEntry =
    simulation.usedSpareBreakpoint && weighed.some(({ trade, made }) => made && !trade.cold);
  const cautious = restsOnSpareEntry
    ? simulate(measured, baseline, { policy, inherited, noEntryInsideRead: true }).netUsd
    : netUsd;

  for (let turn = 0; turn < rows.length; turn++) {
    const row = rows[turn];
    if (!row || (netUsd[turn] === 0 && droppedThinkingTokens[turn] === 0)) continue;
    const effect = effectIn(row, id);
    effect.netUsd = netUsd[turn]!;
    effect.thinkingUsd = thinkingUsd[turn]!;
    if (droppedThinkingTokens[turn]! > 0) effect.thinkingTokens = droppedThinkingTokens[turn];
    if (cautious[turn] !== netUsd[turn]) effect.unprovenUsd = netUsd[turn]! - cautious[turn]!;
  }
  if (context.cuts.length > 0) {
    addRemoved(window, id, simulation, inherited.length);
    addNeeds(window, id, simulation);
  }
  if (entry === DEFAULT_PRUNE) addWeighedCuts(window, simulation);
  return context.cuts;
}
