import { badUsage } from '../../base/errors.ts';
import { defaultLedgerPath } from '../../base/paths.ts';
import { recover as recoverText } from '../../fork/recover.ts';
import { plainLines } from '../../report/format.ts';
import { chosenSession } from '../inputs.ts';
import { defineCommand, ledger, SESSION, valued } from '../options.ts';
import { write } from '../output.ts';
import type { Parse } from '../values.ts';

const lineRange: Parse<{ first: number; last: number }> = (text, option) => {
  const [, from, separator, to] = /^(\d+)(?:(-|:|,|\.\.)(\d*))?$/.exec(text.trim()) ?? [];
  const first = Number(from);
  const last = separator === undefined ? first : to ? Number(to) : Infinity;
  if (!(first >= 1 && last >= first))
    throw badUsage(`${option} takes a range such as 1-200, 200- or 7, not "${text}"`);
  return { first, last };
};

export const recover = defineCommand({
  usage: 'recover <session> <pointer>',
  summary: 'Print the text that a pointer replaced',
  positionals: { ...SESSION, pointer: 'The id at the end of the pointer' },
  options: { lines: valued('Only these lines of it, such as 1-200', lineRange), ledger },
  examples: ['recover latest 5d1e07c3a9', 'recover 1c38adc0 5d1e07c3a9 --lines 1-200'],
  run({ lines, ledger = defaultLedgerPath() }, [session, pointer]) {
    let text = recoverText(session!, pointer!, ledger, chosenSession);
    if (lines) {
      const all = text.split(/(?<=\n)/);
      if (lines.first > all.length)
        throw badUsage(`--lines starts at ${lines.first}, but the text has only ${all.length}`);
      text = all.slice(lines.first - 1, lines.last).join('');
    }
    // Exact for a pipe or a file. A terminal would act on the control sequences in it.
    write(process.stdout.isTTY ? plainLines(text).replace(/\n?$/, '\n') : text);
  },
});
