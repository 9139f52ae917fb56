// Under another model, the client would have compacted at that model's default window, and not where it did.

import { FoldSizes } from '../context/folding.ts';
import { measure } from '../context/measure.ts';
import type { WhatIf } from '../context/terms.ts';
import { SUMMARY } from '../cost/summary.ts';
import { ConversationBuilder } from '../engine/builder.ts';
import type { Block, Compaction, Conversation } from '../engine/conversation.ts';
import { wholeTimeline } from '../engine/timeline.ts';
import { summarising } from '../policy/compaction.ts';
import { simulateCompactions } from './simulate-compactions.ts';

const SIMULATED: Compaction = { trigger: 'auto', by: 'client', kept: new Set(), written: [] };

/** The last window of the thread that ends in this one, as that model would have had it. */
export function underDefaultWindow(last: Conversation, { models, asModel }: WhatIf): Conversation {
  if (asModel?.defaultWindowTokens === undefined) return last;
  const timeline = wholeTimeline(last);
  const measured = measure(timeline, { models, asModel });
  const baseline = timeline.turns.map(({ request }) => request?.usage);
  const run = simulateCompactions(
    { measured, sizes: new FoldSizes(measured), baseline, session: '' },
    summarising(asModel.defaultWindowTokens),
  );
  if (run.usage.every((usage, turn) => usage === baseline[turn])) return last;

  const { subagent, words } = timeline;
  const restarts = new Map(run.restarts.map((restart) => [restart.turn, restart]));
  let builder = new ConversationBuilder({ subagent, words });
  for (const [index, turn] of timeline.turns.entries()) {
    const restart = restarts.get(index);
    let input = turn.input;
    if (restart) {
      const compaction = restart.recorded ? turn.compaction! : SIMULATED;
      builder = new ConversationBuilder({ subagent, words, previous: builder.conversation, compaction });
      const bytes = SUMMARY.outputTokens * measured.terms[index]!.recordedModel.bytesPerToken;
      const summary: Block = { kind: 'summary', bytes, origin: 0, record: '', words: -1 };
      if (!restart.recorded) input = [summary, ...input];
    } else if (turn.compaction && index > 0) input = input.filter(({ kind }) => kind !== 'summary');
    builder.addInput(input, turn.prompted);
    if (index === timeline.turns.length - 1) break;
    const usage = run.usage[index];
    const whole = usage && {
      ...usage,
      read: Math.round(usage.read),
      write5m: Math.round(usage.write5m),
      write1h: Math.round(usage.write1h),
    };
    builder.addReply(turn.reply, { ...turn, request: whole && { ...turn.request!, usage: whole } });
  }
  return builder.conversation;
}
