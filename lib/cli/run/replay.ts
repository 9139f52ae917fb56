import { availableParallelism } from 'node:os';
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
import type { ReplayArguments } from '../commands/replay.ts';
import { report, warnAll } from '../output.ts';
import { pricedModel, userPrices } from '../pricing.ts';
import { ledgerPath, transcriptsIn } from './inputs.ts';
import { checkPagePath, writePage } from './page.ts';
import { startProgress } from './progress.ts';

/** Each worker has its own heap, so more would trade much memory for little time. */
const MAX_WORKERS = 4;

function lensOf({ asModel, ttl, since, until, project }: ReplayArguments): string[] {
  const time = (ms: number): string => `${new Date(ms).toISOString().slice(0, 16).replace('T', ' ')} UTC`;
  return [
    asModel && `as ${asModel}`,
    ttl && `on the ${ttl} cache`,
    since && `from ${time(since)}`,
    until && `up to ${time(until)}`,
    project && `for projects matching ${project}`,
  ].filter((part) => typeof part === 'string');
}

export async function runReplay(paths: string[], options: ReplayArguments): Promise<void> {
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
    workers: options.workers ?? Math.min(MAX_WORKERS, availableParallelism()),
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
