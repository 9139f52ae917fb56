import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { badUsage, EXIT } from '../../base/errors.ts';
import { install, uninstall } from '../../plugin/claude.ts';
import { FOLD_MODES } from '../../policy/fold-rule.ts';
import { pluginStatus } from '../../plugin/status.ts';
import { quoted } from '../../report/format.ts';
import { renderInstalled, renderStatus, renderUninstalled } from '../../report/plugin.ts';
import { defineCommand, json, valued } from '../options.ts';
import { report } from '../output.ts';
import { oneOf } from '../values.ts';

/** The folder of the built program is the plugin. */
const FOLDER = import.meta.dirname;

/** From a clone, `winnow` need not be on the PATH. */
const program = (): string =>
  process.env.PATH?.split(delimiter).some((folder) => existsSync(join(folder, 'winnow')))
    ? 'winnow'
    : `node ${quoted(join(FOLDER, 'winnow.cjs'))}`;

export const plugin = defineCommand({
  usage: 'plugin <action>',
  summary: 'Have Claude Code fold its sessions in place',
  positionals: { action: 'install, uninstall, status, or path (the folder for --plugin-dir)' },
  options: {
    fold: valued(
      'With install, when to fold at a prompt: pays (the default), cold or off',
      oneOf(FOLD_MODES),
    ),
    json,
  },
  examples: ['plugin install', 'plugin install --fold cold', 'plugin status'],
  run({ fold, json }, [name]) {
    const action = oneOf(['install', 'uninstall', 'status', 'path'])(name!, 'plugin');
    if (fold && action !== 'install') throw badUsage('--fold goes with: winnow plugin install');
    if (action === 'path') return report(json, { path: FOLDER }, () => FOLDER);
    if (action === 'uninstall') {
      const removed = uninstall();
      return report(json, { removed }, () => renderUninstalled(removed));
    }
    if (action === 'install') install(FOLDER, fold);
    const status = pluginStatus(FOLDER);
    report(json, status, () =>
      action === 'install' ? renderInstalled(status, program()) : renderStatus(status),
    );
    return action === 'status' && status.problems.length > 0 ? EXIT.failed : EXIT.done;
  },
});
