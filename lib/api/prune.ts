// Writes a fork in which spent tool results are pointers.

import { RULES, selectRules, type Tier } from '../../rules/index.ts';
import { badUsage } from '../base/errors.ts';
import type { Selection } from '../engine/planner.ts';
import { Words } from '../engine/words.ts';
import { prunedFork } from '../fork/pruned.ts';
import { decide, type Resumable } from '../fork/session.ts';
import { writeFork } from '../fork/write.ts';
import { AUTO_SELECTION, autoAtPrompts } from '../policy/auto.ts';
import { freeing } from '../policy/free.ts';
import { NO_EDITS, type Policy } from '../policy/policy.ts';
import { losesThinking, noObjection, paysTooLate, pruner, PRUNE_DEFAULTS } from '../policy/pruner.ts';
import type { PruneReport } from '../report/prune.ts';
import { readOpenTranscript } from '../transcript/read.ts';
import { runningRefusal, withSession, written, type ForkOptions } from './forking.ts';
import { describe, explain, refusalFor, type PrunePlan } from './prune-report.ts';

export interface PruneOptions extends ForkOptions {
  tier?: Tier;
  /** `auto` uses every rule, and takes any old result. */
  policy?: 'auto';
  /** Frees this much, least risky first, whatever it costs. */
  free?: { share: number } | { tokens: number };
  /** Rules to add, and to leave out, by id or by name. */
  rule?: readonly string[];
  noRule?: readonly string[];
  age?: number;
  keepLast?: number;
  minBytes?: number;
  maxBreakEven?: number;
  /** Cuts even where that is a bad trade. */
  force?: boolean;
  /** Adds the verdict on each result. */
  explain?: boolean;
}

function checkOptions({ tier, policy, free, age, rule, maxBreakEven, onWarning }: PruneOptions): void {
  if (age !== undefined && !selectRules('C', rule).some(({ takesAge }) => takesAge) && !policy && !free)
    onWarning?.('--age does nothing without --rule aged');
  if (maxBreakEven !== undefined && (policy ?? free))
    onWarning?.('--max-break-even does nothing with --policy or --free');
  if (tier && policy)
    throw badUsage('--policy auto uses every rule, so it takes no --tier; leave one out with --no-rule');
  if (policy && free) throw badUsage('give --policy or --free, not both');
}

function selectionOf(options: PruneOptions): Selection {
  const { tier, policy, free } = options;
  const wide = policy !== undefined || (free !== undefined && !tier);
  const defaults = wide ? AUTO_SELECTION : PRUNE_DEFAULTS;
  return {
    rules: selectRules(tier ?? 'CB', wide ? RULES.map(({ id }) => id) : options.rule, options.noRule),
    keepLast: options.keepLast ?? defaults.keepLast,
    minBytes: options.minBytes ?? defaults.minBytes,
    age: options.age ?? defaults.age,
  };
}

function planOf(options: PruneOptions, { contextTokens }: Resumable): PrunePlan {
  const { policy, free, maxBreakEven = PRUNE_DEFAULTS.maxBreakEven } = options;
  const wantedTokens = free && ('share' in free ? free.share * contextTokens : free.tokens);
  return { selection: selectionOf(options), isAuto: policy !== undefined, wantedTokens, maxBreakEven };
}

function policyOf({ selection, isAuto, wantedTokens, maxBreakEven }: PrunePlan, force: boolean): Policy {
  if (wantedTokens !== undefined)
    return freeing(selection, wantedTokens, force ? noObjection : losesThinking);
  if (force) return pruner(selection, noObjection);
  return isAuto ? autoAtPrompts(selection) : pruner(selection, paysTooLate(maxBreakEven));
}

/** `session` is a path, an id, a prefix of one, or `latest`. The session itself is only read. */
export function prune(session: string, options: PruneOptions = {}): PruneReport {
  checkOptions(options);
  const { onWarning, force = false } = options;
  const words = options.policy || options.free ? new Words() : undefined;
  return withSession(
    session,
    options,
    (file) => readOpenTranscript(file, words, { quotes: options.explain }),
    (source, file) => {
      const plan = planOf(options, source);
      let decision = decide(source, policyOf(plan, force));
      let badTrade = refusalFor(source, decision.edits, plan);
      if (badTrade && source.filtered.pointers.size > 0) {
        // Resumed without the proxy, a filtered source would lose its pointers and the thinking signed over them.
        onWarning?.(`no new cut is made: ${badTrade.message} add ${badTrade.option}`);
        decision = decide(source, () => NO_EDITS);
        badTrade = undefined;
      } else if (badTrade) {
        // The report describes the cut that was refused.
        decision = decide(source, policyOf(plan, true));
      }
      const { model } = source.measured.terms.at(-1)!;
      if (!model.price && decision.edits.trade)
        onWarning?.(
          `no price is known for "${model.id}", so a cache read is taken to cost ${model.beta} of the input price; give one with --prices FILE`,
        );

      const report = describe(source, decision, plan);
      if (options.explain) report.explained = explain(decision.context, plan.selection);
      const refusal = runningRefusal(report.source.id, options) ?? badTrade;
      if (refusal) {
        const { before } = report.contextTokens;
        return {
          ...report,
          status: 'refused',
          refusal,
          stripped: [],
          contextTokens: { before, after: before },
        };
      }
      if (report.stripped.length + report.carried === 0) return report;
      if (options.dryRun) return { ...report, status: 'dry-run' };
      const selection = options.free ? 'free' : (options.policy ?? options.tier ?? 'CB');
      const fork = writeFork(
        file,
        source.transcript,
        prunedFork(source, decision.context, selection),
        options.out,
      );
      return { ...report, status: 'written', ...written(fork, source.transcript) };
    },
  );
}
