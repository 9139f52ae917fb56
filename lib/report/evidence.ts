// The evidence behind each option's risk: what it removed, where, and what the model then needed.

import { basename } from 'node:path';
import { ruleName } from '../../rules/index.ts';
import { policyNamed } from '../policy/index.ts';
import type { Comparison, PolicyRow } from '../replay/comparison.ts';
import type { Evidence } from '../replay/rows.ts';
import { note, present, section, table, type Block, type Section } from './document.ts';
import { clipped, percent, shortId, whole } from './format.ts';
import { money } from './replay-options.ts';

export type Located = Evidence & { path: string };

const EXAMPLES = 6;

const evenlyFrom = <T>(all: readonly T[], count: number): readonly T[] =>
  all.length <= count
    ? all
    : Array.from({ length: count }, (_, at) => all[Math.floor((at * all.length) / count)]!);

const byRule = ({ rules }: PolicyRow): Block =>
  table<PolicyRow['rules'][number]>(
    [
      { head: 'Rule or kind', cell: ({ id }) => ruleName(id), kind: 'text' },
      { head: 'Removed', cell: ({ removed }) => whole(removed) },
      { head: 'Needed later', cell: ({ needed }) => whole(needed) },
      { head: 'Risk', cell: ({ touchedShare }) => percent(touchedShare) },
      { head: 'Saves', cell: ({ netAfterRefetchUsd }) => money(netAfterRefetchUsd) },
    ],
    rules,
  );

/** A compaction's rules are kinds of block, and of those only these belong to a tool. */
const removedThing = ({ rule, tool }: Evidence): string =>
  tool === '' ? rule : `${clipped(tool, 14)} ${rule === 'tool inputs' ? 'input' : 'result'}`;

const examples = (found: readonly Located[]): Block =>
  table<Located>(
    [
      { head: 'Removed', cell: removedThing, kind: 'text' },
      {
        head: 'Session:line',
        cell: ({ path, resultLine }) => `${shortId(basename(path).replace(/^agent-/, ''))}:${resultLine}`,
        kind: 'text',
      },
      { head: 'Requests later', cell: ({ turnsLater }) => whole(turnsLater) },
      { head: 'The model then wrote', cell: ({ used }) => clipped(used, 120), kind: 'elastic' },
    ],
    evenlyFrom(found, EXAMPLES),
  );

export function evidenceSection({ policies }: Comparison, evidence: readonly Located[]): Section {
  const groups = policies
    .filter(({ rules }) => rules.length > 0)
    .map((row): Block => {
      const found = evidence.filter(({ policy }) => policy === row.id);
      const heading = `Examples: ${Math.min(EXAMPLES, found.length)} of ${whole(found.length)}`;
      return {
        kind: 'details',
        title: row.id,
        figure: `${whole(row.needed)} of ${whole(row.removed)} needed later`,
        note: policyNamed(row.id).description,
        sections: present([section('', byRule(row)), found.length > 0 && section(heading, examples(found))]),
      };
    });
  return section(
    'What was removed, and then needed',
    note(
      groups.length === 0
        ? 'No option would have removed anything.'
        : 'An item was needed if the model later wrote a name, path or line that only removed text held. --explain --json lists them all.',
    ),
    ...groups,
  );
}
