// The skills, agents and MCP servers that were listed and never used, with the settings that hide them.

import type { Unused, UnusedInProject } from '../replay/unused.ts';
import { command, note, section, table, text, type Block, type Section } from './document.ts';
import { counted, json, usd, whole } from './format.ts';

const MOST_ITEMS = 8;
const KINDS: Record<Unused['kind'], string> = { skill: 'skill', agent: 'agent', mcp: 'MCP server' };

function projectDetails(unused: UnusedInProject): Block {
  const { project, folder, sessions, items, hiddenUsd, settings, settingsFile } = unused;
  const canHide = hiddenUsd > 0;
  return {
    kind: 'details',
    title: project,
    figure: usd(unused.usd),
    note: `${counted(items.length, 'entry', 'entries')} went unused in ${counted(sessions, 'session')}.`,
    sections: [
      section(
        '',
        table<Unused>(
          [
            { head: 'Name', cell: ({ name }) => name, kind: 'elastic' },
            { head: 'Kind', cell: ({ kind }) => KINDS[kind], kind: 'text' },
            { head: 'Tokens', cell: ({ tokens }) => whole(tokens) },
            { head: 'Cost', cell: (item) => usd(item.usd) },
          ],
          items.slice(0, MOST_ITEMS),
        ),
        items.length > MOST_ITEMS &&
          note(`And ${whole(items.length - MOST_ITEMS)} more, which --json lists.`),
        canHide &&
          text(`To save ${usd(hiddenUsd)} of that, merge this into ${settingsFile} in ${folder ?? project}:`),
        canHide ? command(json(settings)) : note('No setting is known to hide these.'),
      ),
    ],
  };
}

export function unusedSection(projects: readonly UnusedInProject[], most = Infinity): Section {
  const rest = projects.length - most;
  return section(
    'Listed in every request, and never used',
    note(
      projects.length === 0
        ? 'These sessions list no skill, agent or MCP server that went unused.'
        : 'Claude Code tells the model of every skill, agent and MCP server that it may use. These were never used in their project, though a few sessions are weak evidence. Once hidden, the model cannot use them there, but you can still run a skill as /name. winnow changes no setting itself.',
    ),
    ...projects.slice(0, most).map(projectDetails),
    rest > 0 && note(`And ${counted(rest, 'more project')}, which winnow replay --unused lists.`),
  );
}
