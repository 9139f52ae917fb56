// Puts the `fold` policy's question at a prompt.

import { ALPHA, TTL_MS } from '../../cost/arithmetic.ts';
import { betaAt, Models, nameOf } from '../../cost/models.ts';
import { foldReason } from '../../policy/fold-rule.ts';
import type { SessionFigures } from '../protocol.ts';
import type { Client } from './client.ts';
import { readFigures, session } from './figures.ts';
import { state } from './state.ts';

const WHY = { cold: 'as the cache was cold', pays: 'as that saves more than it costs' };

const models = new Models();

/** Why a fold is due before this prompt is sent, if it is. */
export async function whyFold($: Client, prompt: string): Promise<string | undefined> {
  if (state.mode === 'off') return undefined;
  const [{ context, promptCache }, modelId] = await Promise.all([$.session.usage(), $.session.model()]);
  // The client has no size to give before the first response, and just after a compaction.
  const sentTokens = context.tokens;
  if (!sentTokens) return undefined;
  const model = models.get(modelId);
  const promptTokens = new TextEncoder().encode(prompt).length / model.bytesPerToken;

  const reasonGiven = (figures: SessionFigures): keyof typeof WHY | undefined => {
    const { startTokens, restartTokens = Infinity, replyTokens, replyMs, ttl } = figures;
    const now = Date.now();
    const expired = promptCache
      ? !promptCache.isWarm
      : now - (session.answeredAt ?? now) + replyMs > TTL_MS[ttl];
    const situation = {
      contextTokens: sentTokens + replyTokens + promptTokens,
      startTokens,
      restartTokens,
      cold: expired || nameOf(figures.model) !== nameOf(modelId),
      prices: { alpha: ALPHA[ttl], beta: betaAt(model.price, now) },
    };
    return foldReason(situation, state.mode);
  };

  const isCurrent = (figures?: SessionFigures): boolean => figures?.sentTokens === sentTokens;
  // After a rewind, or requests made without the plugin, only the transcript can tell.
  if (!isCurrent(session.figures)) {
    session.figures = undefined;
    const blank = { sentTokens, replyTokens: 0, replyMs: 0, model: modelId, ttl: '5m' } as const;
    // It is read only if a fold would be due in the best case.
    if (!reasonGiven({ ...blank, startTokens: 0, restartTokens: 0 })) return undefined;
    await session.reading;
    if (!isCurrent(session.figures)) session.figures = (await readFigures($)) ?? { ...blank, startTokens: 0 };
  }
  const reason = reasonGiven(session.figures!);
  return reason && WHY[reason];
}
