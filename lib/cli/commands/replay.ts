import { replay as replayHistory } from '../../api/replay.ts';
import { briefReplay, fullReplay, unusedReport, type ReplayView } from '../../report/replay.ts';
import { printReport } from '../../report/terminal.ts';
import {
  defineCommand,
  flag,
  html,
  json,
  ledger,
  noCache,
  PATHS,
  prices,
  ttl,
  valued,
  type Arguments,
} from '../options.ts';
import { report, warn } from '../output.ts';
import { checkPagePath, writePage } from '../page.ts';
import { progressBar } from '../progress.ts';
import { SCOPE_OPTIONS, scopeWords } from '../scope.ts';
import * as values from '../values.ts';

const options = {
  ...SCOPE_OPTIONS,
  asModel: valued("Use this model's prices and thinking rule throughout", values.text),
  ttl: ttl('Put every session on this cache first: 5m or 1h'),
  all: flag(
    'Add the bill by model, project, day and size, the causes of cache misses, and more on each option',
  ),
  unused: flag('Show only the skills, agents and MCP servers that went unused, and how to hide them'),
  sessions: flag('Add a row for every session, with the arithmetic of its largest prune'),
  explain: flag('Add the evidence: what each option removed, and the model then needed'),
  html,
  prices,
  ledger,
  workers: valued('Threads (for a large input, one a core up to 4)', values.positiveCount),
  noCache,
  json,
};

type Options = Arguments<typeof options>;

const whatIfsOf = ({ asModel, ttl, ...scope }: Options): string[] => [
  ...(asModel === undefined ? [] : [`as ${asModel}`]),
  ...(ttl === undefined ? [] : [`on the ${ttl} cache`]),
  ...scopeWords(scope),
];

async function runReplay(options: Options, paths: string[]): Promise<void> {
  checkPagePath(options.html);
  const progress = await progressBar();
  const baselines = options.all || options.json || options.html !== undefined;
  const settings = {
    ...options,
    baselines,
    cache: !options.noCache,
    onWarning: warn,
    onProgress: progress.update,
  };
  const data = await replayHistory(paths, settings).finally(progress.stop);
  const view: ReplayView = { whatIfs: whatIfsOf(options), sessions: options.sessions };
  if (options.html !== undefined) writePage(options.html, fullReplay(data, view, true));
  report(options.json, data, () => {
    if (options.unused) return printReport(unusedReport(data, view));
    return printReport(options.all ? fullReplay(data, view, false) : briefReplay(data, view));
  });
}

export const replay = defineCommand({
  usage: 'replay [paths..]',
  summary: 'Show what your history cost and why, and what would save the most',
  positionals: PATHS,
  options,
  examples: [
    'replay',
    'replay --all',
    'replay ~/.claude/projects --since 7d --html report.html',
    'replay --as-model claude-opus-5-6',
  ],
  run: runReplay,
});
