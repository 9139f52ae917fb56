// Has the user's PreCompact hooks run before a fold. The client runs them only on the way to its own summary, so the
// mod sets out on that way, and blocks it once they have answered.

import type { Compaction, Next, On, Row } from './client.ts';

/** Too little to summarise, so that nothing is bought even if the block does not get through. */
const STAND_IN: Row[] = [{ role: 'user', text: '.', toolUses: [] }];
const STOP = { block: 'winnow folds this conversation' };

/** For each thread whose hooks are being asked: whether one has blocked. The main thread is ''. */
const asking = new Map<string, { isBlocked: boolean }>();

/** The client's own notice, if a hook blocks this compaction. */
export async function blockByHooks(
  event: Compaction,
  next: Next<'session.compact'>,
): Promise<string | undefined> {
  const thread = event.agentId ?? '';
  const verdict = { isBlocked: false };
  asking.set(thread, verdict);
  const result = await next({ ...event, messages: STAND_IN }).catch(() => undefined);
  asking.delete(thread);
  return result && 'skip' in result && verdict.isBlocked ? result.skip : undefined;
}

export function stopAfterHooks(on: On): void {
  on('classic.PreCompact', async (_, event, next) => {
    const verdict = asking.get(event.agent_id ?? '');
    const result = await next(event);
    if (!verdict) return result;
    verdict.isBlocked = result.block !== undefined;
    return verdict.isBlocked ? result : { ...result, ...STOP };
  });
}
