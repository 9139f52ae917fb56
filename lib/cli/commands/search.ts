import { search as searchSession } from '../../api/search.ts';
import { badUsage } from '../../base/errors.ts';
import { quoted } from '../../report/format.ts';
import { renderSearch } from '../../report/recall.ts';
import { ENTRY_KINDS } from '../../transcript/entries.ts';
import { defineCommand, flag, json, ledger, listed, SESSION, valued } from '../options.ts';
import { report, warn } from '../output.ts';
import * as values from '../values.ts';

const TEXT_KINDS = ENTRY_KINDS.filter((kind) => kind !== 'image');

export const search = defineCommand({
  usage: 'search <session> [text..]',
  summary: 'Find text in all that has left the context',
  positionals: { ...SESSION, text: 'Words in any case, not a pattern; after -- if they start with a dash' },
  options: {
    kind: listed(`Only in this kind of entry: ${TEXT_KINDS.join(', ')}`, values.oneOf(TEXT_KINDS)),
    limit: valued('Show this many matches (15)', values.count),
    skip: valued('Pass over this many matches first', values.count),
    all: flag('Also search what is still in the context'),
    ledger,
    json,
  },
  examples: ["search latest 'connection refused'", 'search 1c38adc0 timeout --kind prompt,reply'],
  run(options, [session, ...words]) {
    const { kind: kinds, limit, skip = 0, all } = options;
    if (limit === 0) throw badUsage('--limit must be 1 or more');
    const text = words.join(' ');
    const found = searchSession(session!, text, {
      kinds,
      limit,
      skip,
      all,
      ledger: options.ledger,
      onWarning: warn,
    });
    const again = [
      `winnow search ${quoted(session!)}`,
      // A leading space keeps text that starts with a dash from being read as an option.
      quoted(text.trim().replace(/\s+/g, ' ').replace(/^-/, ' -')),
      kinds.length > 0 && `--kind ${kinds.join()}`,
      limit && `--limit ${limit}`,
      all && '--all',
      options.ledger && `--ledger ${quoted(options.ledger)}`,
    ];
    report(options.json, found, () => renderSearch(found, session!, again.filter(Boolean).join(' '), skip));
  },
});
