import { replay as replayHistory } from '../../api/replay.ts';
import { replayPage } from '../../report/html/replay-page.ts';
import { renderEvidence, renderSessions } from '../../report/replay-details.ts';
import { renderReplay, type ReplayContext } from '../../report/replay.ts';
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
import { report, warn } from '../output.ts';
import { checkPagePath, writePage } from '../page.ts';
import { progressBar } from '../progress.ts';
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

function whatIfsOf({ asModel, ttl, since, until, project }: Options): string[] {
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
  checkPagePath(options.html);
  const progress = await progressBar();
  const settings = { ...options, onWarning: warn, onProgress: progress.update };
  const comparison = await replayHistory(paths, settings).finally(progress.stop);
  const { evidence = [], unreadable } = comparison;
  const context: ReplayContext = {
    whatIfs: whatIfsOf(options),
    asModel: options.asModel !== undefined,
    unreadable: unreadable.length,
  };
  if (options.html !== undefined) writePage(options.html, replayPage(comparison, context, evidence));
  report(options.json, comparison, () => {
    if (comparison.requests === 0)
      return ['No billed requests were found', ...context.whatIfs].join(' ').concat('.');
    const details = [
      options.sessions && renderSessions(comparison),
      options.explain && renderEvidence(comparison, evidence),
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
