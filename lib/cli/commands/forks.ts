import { forks as findForks } from '../../api/forks.ts';
import { renderForks } from '../../report/forks.ts';
import { defineCommand, flag, json, project } from '../options.ts';
import { report, warn } from '../output.ts';

export const forks = defineCommand({
  usage: 'forks',
  summary: 'List forks, or delete those that were never used',
  options: {
    clean: flag('Delete the forks that were never resumed and whose source is still there'),
    dryRun: flag('With --clean: report, and delete nothing'),
    project,
    json,
  },
  examples: ['forks', 'forks --clean --dry-run'],
  run(options) {
    const { forks } = findForks({ ...options, onWarning: warn });
    report(options.json, { forks }, () => renderForks(forks, options));
  },
});
