// What `winnow plugin` says.

import type { FoldMode } from '../policy/fold-rule.ts';
import { plain } from './format.ts';
import { colour, command, lines, sections, wrap } from './text.ts';

interface Status {
  clientVersion: string | undefined;
  path: string | undefined;
  fold: FoldMode;
  problems: readonly string[];
}

const AT_PROMPTS: Record<FoldMode, string> = {
  pays: 'It also folds at a prompt, when that saves money.',
  cold: 'It also folds at a prompt, when the cache has expired.',
  off: 'It never folds of its own accord.',
};

const whatHappens = ({ fold }: Status): string =>
  wrap(
    `/compact and automatic compaction give a fold: old turns leave the context, a log takes their place, and the model can look up whatever left. That needs no model request. ${AT_PROMPTS[fold]} Each fold shows one line, which says how to undo it.`,
  );

const problemsOf = ({ problems }: Status): string =>
  lines(...problems.map((problem) => `- ${wrap(plain(problem), '  ').trimStart()}`));

/** `program` is how the user starts winnow. */
export const renderInstalled = (status: Status, program: string): string =>
  sections(
    lines('The plugin is installed, and starts with your next session.', whatHappens(status)),
    lines(
      status.fold === 'off'
        ? 'To remove the plugin:'
        : 'To fold only when the client compacts, or to remove the plugin:',
      status.fold !== 'off' && command(`${program} plugin install --fold off`),
      command(`${program} plugin uninstall`),
    ),
    status.problems.length > 0 && lines(colour.yellow('But this stands in its way:'), problemsOf(status)),
  );

export const renderUninstalled = (wasThere: boolean): string =>
  wasThere
    ? wrap(
        'The plugin is removed. Sessions that it folded still resume, and winnow can still search and unfold them.',
      )
    : 'The plugin was not installed.';

export const renderStatus = (status: Status): string =>
  status.problems.length > 0
    ? lines(colour.yellow('This stands in the way of the plugin:'), problemsOf(status))
    : lines(
        `The plugin is installed in Claude Code ${status.clientVersion}, and nothing stands in its way.`,
        whatHappens(status),
        status.path && `It loads from ${plain(status.path)}`,
      );
