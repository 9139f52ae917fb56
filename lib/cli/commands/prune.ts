import { statSync } from 'node:fs';
import { RULE_NAMES, RULES, selectRules, TIERS } from '../../../rules/index.ts';
import { badUsage, EXIT } from '../../base/errors.ts';
import { withFile, type OpenFile } from '../../base/lines.ts';
import { Words } from '../../engine/words.ts';
import { runningPid } from '../../fork/running.ts';
import { asResumed, type Resumable } from '../../fork/session.ts';
import { writeFork } from '../../fork/write.ts';
import { Ledger } from '../../ledger/ledger.ts';
import { AUTO_SELECTION } from '../../policy/auto.ts';
import { PRUNE_DEFAULTS } from '../../policy/pruner.ts';
import { decide, noCut, type Intent } from '../../policy/resume.ts';
import { plain } from '../../report/format.ts';
import { renderPrune, shortfallOf, type PruneReport } from '../../report/prune.ts';
import { readOpenTranscript } from '../../transcript/read.ts';
import { chosenSession, ledgerPath } from '../inputs.ts';
import {
  defineCommand,
  file,
  flag,
  json,
  ledger,
  listed,
  prices,
  SESSION,
  valued,
  type Arguments,
} from '../options.ts';
import { print, report, warn, warnAll } from '../output.ts';
import { modelsFrom } from '../pricing.ts';
import { describe, explain, homeOf, refusalFor, resumeCommand, runningRefusal } from '../prune-outcome.ts';
import * as values from '../values.ts';

const ruleId = values.oneOf(RULE_NAMES);

const options = {
  tier: valued('Which rules: C, CB or CBA (CB)', values.oneOf(TIERS)),
  policy: valued('auto: every rule, and any old result', values.oneOf(['auto'])),
  free: valued('Free this much, least risky first, whatever it costs: 20% or 50k', values.room),
  rule: listed('Add a rule, by id or name, such as M1 or aged', ruleId),
  noRule: listed('Leave a rule out', ruleId),
  age: valued('M1 takes results older than this many requests (10; auto 5)', values.count),
  keepLast: valued('Keep this many of the last results (6)', values.count),
  minBytes: valued('Keep results smaller than this (2048; auto 256)', values.count),
  maxBreakEven: valued('Refuse a warm cut that needs more turns to pay (20)', values.nonNegative),
  force: flag('Cut even where that is a bad trade'),
  allowRunning: flag('Fork a session that is open in a client'),
  dryRun: flag('Report, and write nothing'),
  explain: flag('Say what happens to each result, and why'),
  out: file('A folder or a .jsonl file for the fork (beside the source)'),
  printId: flag('Print only the id to resume, for scripts'),
  ledger,
  prices,
  json,
};

type Options = Arguments<typeof options>;

function checkOptions({ tier, policy, free, printId, dryRun, json, age, rule, maxBreakEven }: Options): void {
  if (age !== undefined && !rule.includes('M1') && !policy && !free)
    warn('--age does nothing without --rule M1');
  if (maxBreakEven !== undefined && (policy ?? free))
    warn('--max-break-even does nothing with --policy or --free');
  if (tier && policy)
    throw badUsage('--policy auto uses every rule, so it takes no --tier; leave one out with --no-rule');
  if (printId && (dryRun || json))
    throw badUsage(`--print-id cannot go with ${json ? '--json' : '--dry-run'}`);
  if (policy && free) throw badUsage('give --policy or --free, not both');
}

function intentOf(options: Options, { contextTokens }: Resumable): Intent {
  const { tier, policy, free, force } = options;
  const wide = policy !== undefined || (free !== undefined && !tier);
  const defaults = wide ? AUTO_SELECTION : PRUNE_DEFAULTS;
  return {
    selection: {
      rules: selectRules(tier ?? 'CB', wide ? RULES.map(({ id }) => id) : options.rule, options.noRule),
      keepLast: options.keepLast ?? defaults.keepLast,
      minBytes: options.minBytes ?? defaults.minBytes,
      age: options.age ?? defaults.age,
    },
    auto: policy !== undefined,
    freeTokens: free && ('share' in free ? free.share * contextTokens : free.tokens),
    maxBreakEven: options.maxBreakEven ?? PRUNE_DEFAULTS.maxBreakEven,
    force,
  };
}

function pruneFile(file: OpenFile, options: Options): PruneReport {
  const surroundings = {
    models: modelsFrom(options),
    ledger: new Ledger(ledgerPath(options)),
    now: Date.now(),
  };
  const transcript = readOpenTranscript(file, options.policy || options.free ? new Words() : undefined);
  warnAll(transcript.warnings);
  const session = asResumed(transcript, statSync(file.path).mtimeMs, surroundings);
  const intent = intentOf(options, session);
  let decision = decide(session.layout, intent);
  let badTrade = refusalFor(session, decision, intent);
  // Resumed without the proxy, a filtered source would lose its pointers and the thinking signed over them.
  if (badTrade && session.filtered.pointers.size > 0) {
    warn(`no new cut is made: ${badTrade.message} ${badTrade.commands.join(' or ')}`);
    decision = noCut(session.layout);
    badTrade = undefined;
  }
  const { model } = session.layout.turns.at(-1)!;
  if (!model.price && decision.trade)
    warn(`no price is known for "${model.id}", so T* takes β = ${model.beta}; give one with --prices FILE`);

  const outcome = describe(session, decision, intent);
  if (options.explain) outcome.explained = explain(session, decision, intent);
  const pid = options.allowRunning || options.dryRun ? undefined : runningPid(outcome.source.id);
  const refusal = pid === undefined ? badTrade : runningRefusal(pid);
  if (refusal) {
    const { before } = outcome.contextTokens;
    return { ...outcome, status: 'refused', refusal, stripped: [], contextTokens: { before, after: before } };
  }
  if (outcome.stripped.length + outcome.carried === 0) return outcome;
  if (options.dryRun) return { ...outcome, status: 'dry-run' };
  const fork = writeFork(file, session, decision.edits, options.out);
  const copyTo = homeOf(fork);
  return {
    ...outcome,
    status: 'written',
    fork,
    copyTo,
    resume: resumeCommand(copyTo ? undefined : transcript.cwd, fork),
  };
}

function runPrune(options: Options, [session]: string[]): number {
  checkOptions(options);
  const outcome = withFile(chosenSession(session!), (file) => pruneFile(file, options));
  const { refusal, fork, source } = outcome;
  const shortfall = !refusal && shortfallOf(outcome);
  // The report says these things itself, but a script's user does not see it.
  if (shortfall && (options.printId || options.json)) warn(shortfall);
  if (options.printId && fork && outcome.staleThinking)
    warn(
      'the fork leaves out thinking that saw other text, as the filter was on for only part of the session',
    );
  if (!options.printId) {
    report(options.json, outcome, () =>
      renderPrune(outcome, new Map(RULES.map(({ id, name }) => [id, name]))),
    );
    return refusal ? EXIT.refused : EXIT.done;
  }
  // A bad trade leaves the source to be resumed. A running session leaves nothing that should be.
  if (refusal) warn(`${refusal.message} ${refusal.commands.join(' or ')}`);
  if (refusal?.reason === 'running') return EXIT.refused;
  if (outcome.copyTo) warn(`the client does not look there: first copy the fork to ${outcome.copyTo}`);
  print(fork?.id ?? plain(source.id));
  return EXIT.done;
}

export const prune = defineCommand({
  usage: 'prune <session>',
  aliases: ['fork'],
  summary: 'Write a fork with spent tool results replaced by pointers',
  positionals: SESSION,
  options,
  examples: ['prune latest', 'prune session.jsonl --tier CB --dry-run --explain', 'prune latest --free 20%'],
  run: runPrune,
});
