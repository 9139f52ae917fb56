// The report of `fold`. `FoldReport` is also the shape of its JSON.

import { share } from '../base/lists.ts';
import type { Fold } from '../fold/fold.ts';
import type { Steering } from '../fold/steering.ts';
import { counted, percent, plain, short, usd, whole } from './format.ts';
import { refusalLines, writtenLines, type Refused, type Written } from './prune.ts';
import { heading, lines, sections, wrap } from './text.ts';

/** Against leaving the context as it is. Dollars are null for a model with no price. */
export interface Outlay {
  afterTokens: number;
  /** Negative where it saves at once. */
  paidOnceUsd: number | null;
  earnedPerTurnUsd: number | null;
}

export interface Kept extends Pick<Fold, 'logTokens' | 'usersWords' | 'steering'> {
  tailTokens: number;
  tailReplies: number;
  dropsThinking: boolean;
}

export interface FoldReport extends Partial<Written> {
  status: 'written' | 'dry-run' | 'nothing' | 'refused';
  source: { id: string; path: string };
  contextTokens: { before: number; after: number };
  cold: boolean;
  kept?: Kept;
  trade?: Outlay;
  /** The same figures for the client's `/compact`, from the usual size of its summaries. */
  compact?: Outlay;
  refusal?: Refused;
}

const MAX_NAMED = 8;
const NOUNS: Record<string, string> = {
  tasks: 'the task list',
  plan: 'the approved plan',
  summary: "the client's last summary",
  skill: 'the skill',
  memory: 'the memory file',
};

function steeringNames(steering: readonly Steering[]): string {
  const names = steering.slice(0, MAX_NAMED).map(({ kind, name, kept }) => {
    const how = { whole: '', shortened: ' (shortened)', leftOut: ' (only a pointer)' }[kept];
    return `${NOUNS[kind]} ${plain(name)}`.trim() + how;
  });
  if (steering.length > MAX_NAMED) names.push(`${steering.length - MAX_NAMED} more`);
  return names.join(', ');
}

function whatStays(kept: Kept, afterTokens: number): string {
  const { logTokens, tailTokens, tailReplies, dropsThinking, usersWords, steering } = kept;
  const words = [
    `${counted(usersWords.whole, 'message')} of yours word for word`,
    usersWords.shortened > 0 && `${usersWords.shortened} shortened`,
    usersWords.leftOut > 0 && `${usersWords.leftOut} older left out`,
  ];
  const log = [
    words.filter(Boolean).join(', '),
    steeringNames(steering),
    'the newest replies, and a line for each recent tool call',
  ];
  const item = (text: string): string => wrap(text, '  ');
  return lines(
    item(`A log of the earlier work (${short(logTokens)}): ${log.filter(Boolean).join('; ')}.`),
    tailReplies > 0
      ? item(
          `The last ${counted(tailReplies, 'turn')} (${short(tailTokens)}), unchanged${dropsThinking ? ' but for any thinking, which this model binds to what came before' : ''}.`,
        )
      : item('The last turn was too large to stay as it was, so it is in the log too.'),
    item(
      `The client's own prompt, tools and listings (${short(Math.max(0, afterTokens - logTokens - tailTokens))}).`,
    ),
  );
}

function money({ paidOnceUsd: paid, earnedPerTurnUsd: earned }: Outlay): string | undefined {
  if (paid === null || earned === null) return undefined;
  const once = paid > 0 ? `costs ${usd(paid)} once` : `saves ${usd(-paid)} at once`;
  if (earned <= 0) return `${once}, and saves nothing later`;
  const pays = paid > 0 ? `, so it pays after ${counted(Math.ceil(paid / earned), 'request')}` : '';
  return `${once}${paid > 0 ? ' and saves' : ', and'} ${usd(earned)} on each later request${pays}`;
}

function comparison({ trade, compact, cold }: FoldReport): string | undefined {
  if (!trade || !compact) return undefined;
  const [ours, theirs] = [money(trade), money(compact)];
  return lines(
    ours && wrap(`The cache is ${cold ? 'cold' : 'warm'}. The fold ${ours}.`),
    wrap(
      `/compact would leave about ${short(compact.afterTokens)} tokens, with a model's summary in place of your words.${theirs ? ` It ${theirs}.` : ''}`,
    ),
  );
}

export function renderFold(report: FoldReport): string {
  const { refusal, kept, fork, contextTokens } = report;
  const { before, after } = contextTokens;
  if (refusal) return lines(comparison(report), refusalLines(refusal));
  if (!kept)
    return wrap(
      `Nothing to fold in this context of ${whole(before)} tokens: a log would be about as large as what it replaces.`,
    );
  return sections(
    lines(
      heading(
        `Context: ${whole(before)} → ${whole(after)} tokens (${percent(share(before - after, before))} freed, estimated)`,
      ),
      'What stays:',
      whatStays(kept, after),
      wrap(
        'The rest stays in the transcript, where the model can find it with winnow search and winnow recover.',
      ),
    ),
    comparison(report),
    fork ? writtenLines({ ...report, fork, resume: report.resume! }) : 'A dry run: nothing was written.',
  );
}
