import type { Savings } from '../replay/savings.ts';
import { counted, plain, usd } from './format.ts';
import { table } from './table.ts';
import { bySign, heading, lines, note, sections, wrap } from './text.ts';

const MAX_LINES = 10;

const named = (numbers: readonly number[]): string =>
  `${numbers.length === 1 ? 'line' : 'lines'} ${numbers.slice(0, MAX_LINES).join(', ')}${numbers.length > MAX_LINES ? ', …' : ''}`;

export function renderSavings(savings: Savings, damagedLines: readonly number[]): string {
  const { results, unjoinedLines, unpricedLines, thinkingUsd } = savings;
  const rows: [string, number][] = [
    ['Avoided cache writes', savings.avoidedWriteUsd],
    ['Avoided cache reads', savings.avoidedReadUsd],
    ['Pointers', -savings.pointerUsd],
    ['Wasted deferrals', -savings.wastedUsd],
    ['Rewrites after warm cuts', -savings.rewriteUsd],
    ['Rewrites on going off and on', -savings.switchUsd],
    ['Net', savings.netUsd],
  ];
  return sections(
    lines(
      heading(`The filter removed ${counted(results, 'result')}`),
      table<[string, number]>(
        [
          { head: '', cell: ([name]) => name, kind: 'text' },
          { head: '', cell: ([, value]) => bySign(value, usd(value)) },
        ],
        rows,
      ),
    ),
    lines(
      thinkingUsd > 0 && wrap(`${usd(thinkingUsd)} of what was avoided was thinking, dropped with a cut.`),
      unjoinedLines.length > 0 && wrap(`Not joined to a request in any transcript: ${named(unjoinedLines)}.`),
      unpricedLines.length > 0 &&
        wrap(
          `Not priced (${plain(savings.unpricedModels.join(', '))}): ${named(unpricedLines)}. Give prices with --prices FILE.`,
        ),
      damagedLines.length > 0 && wrap(`Torn or damaged: ${named(damagedLines)}.`),
      note(
        'Modelled, not billed: sizes are estimated from bytes, and the session is taken to have gone the same way without the filter.',
      ),
    ),
  );
}
