// What a fold would make of a session at the moment of a resume.

import { sumOf } from '../base/lists.ts';
import { FoldSizes, foldSituationOf } from '../context/folding.ts';
import { measure } from '../context/measure.ts';
import { wholeTimeline } from '../engine/timeline.ts';
import { blockTokens } from '../engine/tokens.ts';
import { firstTurnInContext, foldAt, type Fold } from '../fold/fold.ts';
import type { FoldSituation } from '../policy/fold-rule.ts';
import type { Resumable } from './session.ts';

/** Stands in for the fork's id, which follows from the log. It has the same length, so the log is the same. */
const SOME_FORK = '00000000-0000-0000-0000-000000000000';

export interface FoldedSession {
  fold: Fold;
  logFor(forkId: string): string;
  dropsThinking: boolean;
  tailTokens: number;
  /** The context after the fold, and after the client's summary. */
  afterTokens: number;
  afterSummaryTokens: number;
  situation: FoldSituation;
}

/** Undefined if a fold would free nothing. The session must have been read with quotes. */
export function folding(session: Resumable): FoldedSession | undefined {
  const { conversation, terms } = session.measured;
  const { bindsThinking, recordedModel } = terms.at(-1)!;
  // What the client has stopped sending was refused once, and must not come back with the tail.
  const wasStripped = conversation.turns.some(({ cleared }) =>
    cleared?.some(({ kind }) => kind === 'thinking'),
  );
  const dropsThinking = bindsThinking || wasStripped;
  const timeline = wholeTimeline(conversation);
  const turn = timeline.turns.length - 1;
  const point = { turn, firstTurn: firstTurnInContext(timeline), bytesPerToken: recordedModel.bytesPerToken };
  const foldFor = (id: string): Fold | undefined =>
    foldAt(timeline, { ...point, session: id }, { dropsThinking, keepsOpenInput: false });
  const fold = foldFor(SOME_FORK);
  if (!fold) return undefined;

  const measured =
    timeline === conversation ? session.measured : measure(timeline, { models: session.models });
  const sizes = new FoldSizes(measured);
  const afterTokens = Math.round(sizes.afterFold(fold, turn, dropsThinking));
  if (afterTokens >= session.contextTokens) return undefined;
  const situation = foldSituationOf(measured, session.contextTokens);
  return {
    fold,
    logFor: (forkId) => foldFor(forkId)!.log,
    dropsThinking,
    tailTokens: Math.round(sumOf(fold.tail.blocks, (block) => blockTokens(block, recordedModel))),
    afterTokens,
    afterSummaryTokens: Math.round(sizes.afterSummary(turn)),
    situation: { ...situation, cold: session.cold },
  };
}

export const foldWouldFree = (session: Resumable): number =>
  session.contextTokens - (folding(session)?.afterTokens ?? session.contextTokens);
