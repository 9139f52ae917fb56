// Keeps the few figures that the policy goes by, so that a prompt never waits for the transcript to be read.
// They outlive the process in the plugin's store.

import { listOf } from '../../base/json.ts';
import type { SessionFigures } from '../protocol.ts';
import type { Client, StepUsage } from './client.ts';

const STORE_KEY = 'sessions';
const MAX_STORED = 100;

type Stored = [sessionId: string, figures: SessionFigures];

export const session: {
  /** Missing where some of the session's requests went by unseen. */
  figures?: SessionFigures;
  /** Whether no request has been sent yet. */
  isNew: boolean;
  /** When a resumed session last had a response. */
  answeredAt?: number;
} = { isNew: false };

async function stored($: Client): Promise<Stored[]> {
  return listOf(await $.store.get(STORE_KEY)) as Stored[];
}

export async function begin($: Client, isNew: boolean, idleSeconds: number | undefined): Promise<void> {
  const id = await $.session.id();
  session.isNew = isNew;
  session.answeredAt = idleSeconds === undefined ? undefined : Date.now() - 1000 * idleSeconds;
  session.figures = isNew ? undefined : (await stored($)).find(([other]) => other === id)?.[1];
}

export async function save($: Client): Promise<void> {
  if (!session.figures) return;
  const id = await $.session.id();
  const others = (await stored($)).filter(([other]) => other !== id);
  await $.store.set(STORE_KEY, [[id, session.figures], ...others].slice(0, MAX_STORED));
}

export async function noteResponse($: Client, usage: StepUsage, replyMs: number): Promise<void> {
  const { figures, isNew } = session;
  if (!figures && !isNew) return;
  const sentTokens = usage.input_tokens + usage.cache_creation_input_tokens + usage.cache_read_input_tokens;
  session.isNew = false;
  session.figures = {
    startTokens: figures?.startTokens ?? sentTokens,
    restartTokens: figures?.restartTokens ?? sentTokens,
    sentTokens,
    replyTokens: usage.output_tokens,
    replyMs,
    model: await $.session.model(),
    ttl: (await $.session.usage()).promptCache?.ttl ?? '5m',
  };
}

/** The next request starts a new stretch, which has to grow before the policy folds. */
export function restart(): void {
  if (session.figures) session.figures.restartTokens = undefined;
}
