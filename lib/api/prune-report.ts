// A prune's decision, in the terms of its report.

import { ruleName } from '../../rules/index.ts';
import { share, sumOf } from '../base/lists.ts';
import type { EditedContext } from '../context/edited.ts';
import { withInput } from '../context/prefixes.ts';
import { breakEven } from '../cost/arithmetic.ts';
import type { Output } from '../engine/conversation.ts';
import { GUARDS } from '../engine/guards.ts';
import type { Selection } from '../engine/planner.ts';
import { pointerId } from '../engine/pointer.ts';
import { blockTokens } from '../engine/tokens.ts';
import { FOLD_BUDGETS } from '../fold/budgets.ts';
import { wouldFree, type Decision, type Resumable } from '../fork/session.ts';
import { AUTO_SELECTION } from '../policy/auto.ts';
import type { Edits } from '../policy/policy.ts';
import { MIN_SHARE_FOR_THINKING } from '../policy/trades.ts';
import { counted, percent, whole } from '../report/format.ts';
import type { Explained } from '../report/prune-verdicts.ts';
import type { PruneReport, Refused } from '../report/prune.ts';
import { sessionIdOf } from '../transcript/locate.ts';
import { untilExpiry, usdOf } from './forking.ts';

/** What a prune's options come to, for one session. */
export interface PrunePlan {
  selection: Selection;
  isAuto: boolean;
  /** With `free`. */
  wantedTokens: number | undefined;
  maxBreakEven: number;
}

/** A tier that frees less than this, and under half of what auto would, gets a word about auto. */
const LITTLE = 0.1;
/** So does a fold, if it would free this much and over twice as much. */
const MUCH_TOKENS = 20_000;

/** Results that stand in for other text, whatever their size. */
const FORM_NAMES: Partial<Record<Output['form'], string>> = {
  pointer: 'already a pointer',
  offloaded: 'cut by the client',
};

export function describe(
  session: Resumable,
  { edits: { trade }, context }: Decision,
  plan: PrunePlan,
): PruneReport {
  const { transcript, measured, filtered, staleThinking, contextTokens: before, cold } = session;
  const terms = measured.terms.at(-1)!;
  const money = trade && breakEven(terms, trade.S, trade.D, cold);
  const freed = trade?.D ?? 0;
  const hinted = !plan.isAuto && plan.wantedTokens === undefined && freed < LITTLE * before;
  const auto = hinted ? wouldFree(session, AUTO_SELECTION) : 0;
  // The least that it would free, which takes no log to work out.
  const fold = Math.round(before - measured.sizes.tokens[withInput(0)]! - FOLD_BUDGETS.totalTokens);
  const dropped = [...context.thinkingDropped].flatMap((turn) => measured.conversation.turns[turn]!.reply);
  const stale = context.cuts.length + filtered.pointers.size > 0 ? staleThinking : [];
  const staleTokens = Math.round(sumOf(stale, (block) => blockTokens(block, terms.model)));
  return {
    status: 'nothing',
    source: { id: sessionIdOf(transcript), path: transcript.path },
    stripped: context.cuts.map(({ result: { call, output }, rule }) => ({
      toolUseId: call.id,
      pointer: pointerId(call.id, output.sha256),
      rule,
      bytes: output.bytes,
      tool: call.tool,
    })),
    carried: filtered.pointers.size,
    contextTokens: { before, after: Math.max(0, Math.round(before - freed)) },
    cold,
    trade: trade &&
      money && {
        S: Math.round(trade.S),
        D: Math.round(trade.D),
        breakEvenTurns: trade.breakEvenTurns,
        paidOnceUsd: usdOf(session, money.paidOnce),
        earnedPerTurnUsd: usdOf(session, money.earnedPerTurn),
      },
    thinking: {
      blocks: sumOf(dropped, ({ kind }) => Number(kind === 'thinking')) + stale.length,
      tokens: Math.round(trade?.thinkingTokens ?? 0) + staleTokens,
    },
    staleThinking: stale.length > 0 ? { blocks: stale.length, tokens: staleTokens } : undefined,
    wantedTokens: plan.wantedTokens && Math.round(plan.wantedTokens),
    foldWouldFreeTokens: fold > Math.max(2 * freed, MUCH_TOKENS) ? fold : undefined,
    autoWouldFreeTokens: auto > Math.max(2 * freed, before / 100) ? Math.round(auto) : undefined,
  };
}

export function explain({ measured, cuts, turn }: EditedContext, selection: Selection): Explained[] {
  const rules = new Map(cuts.map(({ result, rule }) => [result, rule]));
  return measured.conversation.results.map((result) => {
    const { call, output } = result;
    const guard = measured.planner().guardFor(result, selection, turn);
    const spared = measured.planner().ruleFor(result, selection, turn) ? 'spared' : 'no rule';
    const rule = rules.get(result);
    const form = FORM_NAMES[output.form];
    const why = form ?? (guard ? `${guard} ${GUARDS[guard].name}` : spared);
    return {
      line: output.origin,
      tool: call.tool,
      subject: call.target ?? '',
      bytes: output.bytes,
      verdict: rule ? `cut: ${rule}` : `kept: ${why}`,
      reason: rule ? ruleName(rule) : (form ?? (guard ? GUARDS[guard].name : spared)),
      pointer: rule ? pointerId(call.id, output.sha256) : null,
    };
  });
}

export function refusalFor(
  session: Resumable,
  { refusal, trade }: Edits,
  plan: PrunePlan,
): Refused | undefined {
  if (!refusal || !trade) return undefined;
  const results = percent(share(trade.D - trade.thinkingTokens, trade.contextTokens));
  // Auto also waits where a cut would pay at once, if it is small or takes much that is new.
  const why = plan.isAuto
    ? 'auto finds no cut that is both low in risk and likely to pay'
    : `the cut needs ${counted(Math.ceil(trade.breakEvenTurns), 'request')} to pay, over the limit of ${plan.maxBreakEven}`;
  const message =
    refusal === 'thinking'
      ? `the cut would drop ${whole(trade.thinkingTokens)} tokens of this model's thinking, while results free only ` +
        `${results} of the context (under ${percent(MIN_SHARE_FOR_THINKING, 0)}). To cut anyway:`
      : `the cache is warm, and ${why}. ${untilExpiry(session)}; from then on the cut is free. To cut now:`;
  return { reason: refusal, message, option: '--force' };
}
