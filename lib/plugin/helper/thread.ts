// A running thread, as its transcript shows it.

import { objectOf } from '../../base/json.ts';
import { withFile } from '../../base/lines.ts';
import { sift } from '../../base/sieve.ts';
import { foldSituationOf } from '../../context/folding.ts';
import { measure, type Measured } from '../../context/measure.ts';
import { Models } from '../../cost/models.ts';
import { contextTokens } from '../../cost/usage.ts';
import { lastUsage, openTurn, type Conversation } from '../../engine/conversation.ts';
import { wholeTimeline } from '../../engine/timeline.ts';
import { currentOf, readTranscript } from '../../transcript/read.ts';
import { recordsOf } from '../../transcript/records.ts';
import { FORK_MARK } from '../../transcript/stored.ts';
import type { SessionFigures } from '../protocol.ts';

export function measureNow(conversation: Conversation): Measured {
  const next = { sentAt: Date.now(), previousAt: openTurn(conversation).previousAt, atPrompt: true };
  return measure(conversation, { models: new Models() }, next);
}

export const nextTokensOf = (window: Conversation): number =>
  Math.round(measureNow(window).sizes.expectedTokens.at(-1)!);

/** Whether the user undid a fold, and nothing has compacted the session since. */
function isUnfolded(path: string): boolean {
  return withFile(path, (file) => {
    for (const line of sift(file, [FORK_MARK, 'compact_boundary'])) {
      for (const { record } of recordsOf(path, line) ?? []) {
        if (record.type === FORK_MARK) return objectOf(record.winnow)?.kind === 'unfold';
        if (record.subtype === 'compact_boundary') return false;
      }
    }
    return false;
  });
}

export function figuresOf(sessionPath: string): SessionFigures {
  const window = currentOf(readTranscript(sessionPath));
  const measured = measureNow(wholeTimeline(window));
  const { startTokens, restartTokens } = foldSituationOf(measured, nextTokensOf(window));
  const { turns } = measured.conversation;
  const usage = lastUsage(measured.conversation);
  const last = turns.findLast(({ request }) => request);
  return {
    startTokens,
    // The policy would only make that fold again.
    restartTokens: isUnfolded(sessionPath) ? Number.MAX_SAFE_INTEGER : restartTokens,
    sentTokens: usage ? contextTokens(usage) : 0,
    replyTokens: usage?.output ?? 0,
    replyMs: (usage && last && usage.at - last.sentAt) || 0,
    model: last?.model ?? '',
    ttl: measured.terms.at(-1)!.ttl,
  };
}
