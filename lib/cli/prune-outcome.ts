// A prune's decision, in the terms of its report.

import { existsSync } from 'node:fs';
import { basename, isAbsolute, join } from 'node:path';
import { currentProjectFolder } from '../base/paths.ts';
import { share, sumOf } from '../base/lists.ts';
import { breakEven } from '../cost/arithmetic.ts';
import { usdPerToken } from '../cost/usage.ts';
import { lastUsage, type Output } from '../engine/conversation.ts';
import { GUARDS } from '../engine/guards.ts';
import { pointerId } from '../engine/pointer.ts';
import { blockTokens } from '../engine/tokens.ts';
import type { Resumable } from '../fork/session.ts';
import type { Fork } from '../fork/write.ts';
import { AUTO_SELECTION } from '../policy/auto.ts';
import { MIN_SHARE_FOR_THINKING } from '../policy/pruner.ts';
import { wouldFree, type Decision, type Intent } from '../policy/resume.ts';
import { counted, duration, percent, quoted, whole } from '../report/format.ts';
import type { Explained, PruneReport } from '../report/prune.ts';
import { idOf, projectFolders, sessionIdOf } from '../transcript/locate.ts';

/** A tier that frees less than this, and under half of what auto would, gets a word about auto. */
const LITTLE = 0.1;

/** Results that stand in for other text, whatever their size. */
const FORM_NAMES: Partial<Record<Output['form'], string>> = {
  pointer: 'already a pointer',
  offloaded: 'cut by the client',
};

const sameCommandWith = (option: string): string =>
  ['winnow', ...process.argv.slice(2).map(quoted), option].join(' ');

export function describe(session: Resumable, { edits, trade }: Decision, intent: Intent): PruneReport {
  const { transcript, layout, filtered, staleThinking, contextTokens: before, cold } = session;
  const facts = layout.turns.at(-1)!;
  const { price } = facts.model;
  const usage = lastUsage(layout.conversation);
  const usd = (tokens: number): number | null =>
    price ? tokens * (usage ? usdPerToken(price, usage, 'input', before) : price.input / 1e6) : null;
  const money = trade && breakEven(facts, trade.S, trade.D, cold);
  const freed = trade?.D ?? 0;
  const hinted = !intent.auto && intent.freeTokens === undefined && freed < LITTLE * before;
  const auto = hinted ? wouldFree(layout, AUTO_SELECTION) : 0;
  const dropped = [...edits.thinkingGone].flatMap((turn) => layout.conversation.turns[turn]!.reply);
  const stale = edits.removed.length + filtered.pointers.size > 0 ? staleThinking : [];
  const staleTokens = Math.round(sumOf(stale, (block) => blockTokens(block, facts.model)));
  return {
    status: 'nothing',
    source: { id: sessionIdOf(transcript), path: transcript.path },
    stripped: edits.removed.map(({ result: { call, output }, rule }) => ({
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
        breakEvenTurns: trade.turns,
        paidOnceUsd: usd(money.paidOnce),
        earnedPerTurnUsd: usd(money.earnedPerTurn),
      },
    thinking: {
      blocks: sumOf(dropped, ({ kind }) => Number(kind === 'thinking')) + stale.length,
      tokens: Math.round(trade?.thinkingTokens ?? 0) + staleTokens,
    },
    staleThinking: stale.length > 0 ? { blocks: stale.length, tokens: staleTokens } : undefined,
    wantedTokens: intent.freeTokens && Math.round(intent.freeTokens),
    autoWouldFreeTokens: auto > Math.max(2 * freed, before / 100) ? Math.round(auto) : undefined,
  };
}

export function explain({ layout }: Resumable, { edits }: Decision, { selection }: Intent): Explained[] {
  const rules = new Map(edits.removed.map(({ result, rule }) => [result, rule]));
  return layout.conversation.results.map((result) => {
    const { call, output } = result;
    const guard = layout.planner.guardFor(result, selection, edits.turn);
    const spared = layout.planner.ruleFor(result, selection, edits.turn) ? 'spared' : 'no rule';
    const reason = FORM_NAMES[output.form] ?? (guard ? `${guard} ${GUARDS[guard].name}` : spared);
    const verdict = rules.has(result) ? `cut: ${rules.get(result)}` : `kept: ${reason}`;
    const subject = call.path.split(/[\\/]/).slice(-3).join('/') || call.command.join(' ').slice(0, 100);
    return { line: output.origin, tool: call.tool, subject, bytes: output.bytes, verdict };
  });
}

export const runningRefusal = (pid: number): PruneReport['refusal'] => ({
  reason: 'running',
  message: `the session is running (process ${pid}), and a fork would miss what it does next. Quit it first, or:`,
  commands: [sameCommandWith('--allow-running')],
});

export function refusalFor(
  { expiresAt }: Resumable,
  { refusal, trade }: Decision,
  intent: Intent,
): PruneReport['refusal'] {
  if (!refusal || !trade) return undefined;
  const results = percent(share(trade.D - trade.thinkingTokens, trade.contextTokens));
  // Auto also waits where a cut would pay at once, if it is small or takes much that is new.
  const why = intent.auto
    ? 'auto finds no cut that is both low in risk and likely to pay'
    : `the cut needs ${counted(Math.ceil(trade.turns), 'turn')} to pay, over the limit of ${intent.maxBreakEven}`;
  const message =
    refusal === 'thinking'
      ? `the cut would drop ${whole(trade.thinkingTokens)} tokens of this model's thinking, while results free only ` +
        `${results} of the context (under ${percent(MIN_SHARE_FOR_THINKING, 0)}). To cut anyway:`
      : `the cache is warm, and ${why}. The cache expires in ` +
        `${duration(expiresAt - Date.now())}, at ${new Date(expiresAt).toTimeString().slice(0, 5)}; from then on the cut is free. To cut now:`;
  return { reason: refusal, message, commands: [sameCommandWith('--force')] };
}

/** The client finds a session only among those of the current folder's project. */
export function resumeCommand(cwd: string | undefined, fork: Fork): string {
  const resume = `claude --resume ${fork.id}`;
  const isHere = existsSync(join(currentProjectFolder(), basename(fork.path)));
  return isHere || cwd === undefined || cwd === process.cwd() || !isAbsolute(cwd) || !existsSync(cwd)
    ? resume
    : `cd ${quoted(cwd)} && ${resume}`;
}

/** Where a fork that lies elsewhere has to go, for the client and for `recover` to find it by its id. */
export function homeOf(fork: Fork): string | undefined {
  const isHome =
    idOf(fork.path) === fork.id &&
    projectFolders().some((folder) => existsSync(join(folder, basename(fork.path))));
  return isHome ? undefined : join(currentProjectFolder(), `${fork.id}.jsonl`);
}
