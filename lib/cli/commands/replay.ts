import { join } from 'node:path';
import { badUsage, Failure } from '../../base/errors.ts';
import { sumOf } from '../../base/lists.ts';
import { Models } from '../../cost/models.ts';
import { PRICES_AS_OF } from '../../cost/price-list.ts';
import { compare } from '../../replay/comparison.ts';
import { replayFiles } from '../../replay/run.ts';
import { replayPage } from '../../report/html/replay-page.ts';
import { renderEvidence, renderSessions } from '../../report/replay-details.ts';
import { renderReplay, type ReplayContext } from '../../report/replay.ts';
import { verdictOf } from '../../report/verdict.ts';
import { ledgerPath, transcriptsIn } from '../inputs.ts';
import {
  defineCommand,
  flag,
  html,
  json,
  ledger,
  PATHS,
  prices,
  project,
  ttl,
  valued,
  type Arguments,
} from '../options.ts';
import { report, warnAll } from '../output.ts';
import { checkPagePath, writePage } from '../page.ts';
import { pricedModel, userPrices } from '../pricing.ts';
import { startProgress } from '../progress.ts';
import * as values from '../values.ts';

const options = {
  since: valued('Only requests from a date or a period back: 2026-12-01, 7d', values.moment('start')),
  until: valued('Only requests up to the end of a date, or a period back', values.moment('end')),
  project,
  asModel: valued("Use this model's prices and thinking rule throughout", values.text),
  ttl: ttl('Put every session on this cache first: 5m or 1h'),
  sessions: flag('Add a row a session: S, D, T* and the turns that followed'),
  explain: flag('Show the evidence for "needed later", by rule'),
  html,
  prices,
  ledger,
  workers: valued('Threads (for a large input, one a core up to 4)', values.positiveCount),
  json,
};

type Options = Arguments<typeof options>;

function lensOf({ asModel, ttl, since, until, project }: Options): string[] {
  const time = (ms: number): string => `${new Date(ms).toISOString().slice(0, 16).replace('T', ' ')} UTC`;
  return [
    asModel && `as ${asModel}`,
    ttl && `on the ${ttl} cache`,
    since && `from ${time(since)}`,
    until && `up to ${time(until)}`,
    project && `for projects matching ${project}`,
  ].filter((part) => typeof part === 'string');
}

async function runReplay(options: Options, paths: string[]): Promise<void> {
  const { asModel, ttl, since, until, project, explain } = options;
  const prices = userPrices(options);
  if (asModel !== undefined) pricedModel(new Models(prices), asModel, '--as-model');
  if (since !== undefined && until !== undefined && since >= until)
    throw badUsage('--since must be before --until');
  checkPagePath(options.html);
  const settings = { prices, ledger: ledgerPath(options), asModel, ttl, since, until, project, explain };
  const found = transcriptsIn(paths);

  const progress = await startProgress(sumOf(found.files, ({ bytes }) => bytes));
  const { tally, problems } = await replayFiles(found.files, settings, {
    workers: options.workers,
    workerFile: join(import.meta.dirname, 'worker.cjs'),
    onProgress: progress.update,
  }).finally(progress.stop);

  const unreadable = [...found.problems, ...problems];
  if (problems.length === found.files.length) {
    throw new Failure(
      problems[0]! + (problems.length > 1 ? ` (nor could ${problems.length - 1} more be read)` : ''),
    );
  }
  warnAll([...unreadable, ...tally.warnings]);
  const comparison = compare(tally);
  const context: ReplayContext = {
    lens: lensOf(options),
    asModel: asModel !== undefined,
    unreadable: unreadable.length,
  };
  if (options.html !== undefined) writePage(options.html, replayPage(comparison, context, tally.evidence));
  const data = {
    ...comparison,
    pricesAsOf: PRICES_AS_OF,
    verdict: verdictOf(comparison, context.asModel),
    unreadable,
    warnings: tally.warnings,
    evidence: explain ? tally.evidence : undefined,
  };
  report(options.json, data, () => {
    if (comparison.requests === 0)
      return ['No billed requests were found', ...context.lens].join(' ').concat('.');
    const details = [
      options.sessions && renderSessions(comparison),
      explain && renderEvidence(comparison, tally.evidence),
    ];
    return renderReplay(
      comparison,
      context,
      details.filter((text) => text !== false),
    );
  });
}

export const replay = defineCommand({
  usage: 'replay [paths..]',
  summary: 'Price every policy on your history, beside its harm',
  positionals: PATHS,
  options,
  examples: [
    'replay',
    'replay ~/.claude/projects --since 7d --html report.html',
    'replay --as-model claude-opus-5-6',
  ],
  run: runReplay,
});
