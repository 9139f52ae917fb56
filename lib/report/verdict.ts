// The words that the terminal report and the page share.

import { adviceFor, WORTHWHILE_SHARE, type Advice } from '../replay/advice.ts';
import type { Comparison } from '../replay/comparison.ts';
import { percent, usd } from './format.ts';

export interface Sentence {
  text: string;
  commands: string[];
}

export const SPEND_NAMES: Record<keyof Comparison['spendUsd'], string> = {
  prefix: 'Starting prefix',
  results: 'Carried results',
  misses: 'Cache misses',
  output: 'Output',
  rest: 'The rest, mostly replies',
};

export const EVIDENCE_NOTE =
  'Needed later: removed results holding a name, path or line that the model went on to write and could find ' +
  'nowhere else; touched: the requests where it did. That is evidence of harm, not a measure of task success.';

const TODAYS_MODEL = 'claude-opus-5-6';

const words = (...parts: (string | false)[]): string => parts.filter(Boolean).join(' ');

function recommend(advice: Advice): Sentence {
  const saving = `${usd(advice.row.netUsd)} (${percent(advice.row.netShare)})`;
  if (advice.kind === 'ttl') {
    const { thread, ttl, setting } = advice.row;
    return {
      text: `The ${ttl} cache for ${thread === 'main' ? 'main threads' : 'subagents'} would have saved the most, ${saving}, and removes nothing. In Claude Code's settings.json:`,
      commands: [`"${setting}": "${ttl}"`],
    };
  }
  const { row, entry } = advice;
  const thinking =
    row.thinkingUsd > row.netUsd / 10
      ? `, and ${usd(row.thinkingUsd)} of it comes from dropping earlier reasoning`
      : '';
  const { plugin, setting } = entry.runWith;
  const commands = setting ? [setting] : plugin === undefined ? [] : [words('winnow plugin install', plugin)];
  if (entry.runWith.filter !== undefined)
    commands.push(
      words(
        'WINNOW_FILTER=1 winnow filter',
        entry.runWith.filter,
        row.needsAllowBound && '--allow-bound',
        '-- claude',
      ),
    );
  if (entry.runWith.prune !== undefined) commands.push(words('winnow prune latest', entry.runWith.prune));
  return {
    text:
      `The ${row.id} policy would have saved the most, ${saving}${thinking}. In ${percent(row.touchedShare)} of requests the ` +
      `model used something that it removes; fetching that again leaves ${percent(row.netAfterRefetchShare)}. ` +
      (entry.runWith.prune !== undefined ? 'Before you resume after a break:' : 'To run it:'),
    commands,
  };
}

export function verdictOf(comparison: Comparison, asModel: boolean): Sentence[] {
  if (comparison.billUsd === 0)
    return [{ text: 'Nothing here could be priced, so there is nothing to advise.', commands: [] }];
  const [best] = adviceFor(comparison);
  const nothing = `Nothing is worth doing: no policy or setting reliably saves ${percent(WORTHWHILE_SHARE, 0)} of this bill once re-fetches are paid for.`;
  const verdict = [best ? recommend(best) : { text: nothing, commands: [] }];
  if (!asModel && comparison.boundRequests < comparison.requests / 2) {
    verdict.push({
      text: `Today's default model can change the answer: add --as-model ${TODAYS_MODEL}.`,
      commands: [],
    });
  }
  return verdict;
}
