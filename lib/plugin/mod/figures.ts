// Keeps the few figures that the policy goes by, so that a prompt seldom waits for the transcript to be read.
// They outlive the process in the plugin's store.

import { listOf } from '../../base/json.ts';
import type { SessionFigures } from '../protocol.ts';
import type { Client, StepUsage } from './client.ts';
import { askHelper } from './run.ts';
import { state } from './state.ts';

const STORE_KEY = 'sessions';
const MAX_STORED = 100;

type Stored = [sessionId: string, figures: SessionFigures];

export const session: {
  /** Missing where some of the session's requests went by unseen. */
  figures?: SessionFigures;
  /** The reading of the transcript that is under way, if its figures are still wanted. */
  reading?: Promise<void>;
  /** Whether no request has been sent yet. */
  isNew: boolean;
  /** When a resumed session last had a response. */
  answeredAt?: number;
} = { isNew: false };

async function stored($: Client): Promise<Stored[]> {
  return listOf(await $.store.get(STORE_KEY)) as Stored[];
}

/** Undefined if the transcript cannot be read. */
export async function readFigures($: Client): Promise<SessionFigures | undefined> {
  try {
    const { transcriptPath } = await $.session.info();
    return (await askHelper($, { ask: 'figures', sessionPath: transcriptPath })) as SessionFigures;
  } catch {
    return undefined;
  }
}

/** Reads the transcript while the user types the first prompt. */
function readAhead($: Client): void {
  const reading = readFigures($).then((figures) => {
    if (session.reading !== reading) return;
    session.reading = undefined;
    session.figures = figures;
  });
  session.reading = reading;
}

export async function begin($: Client, isNew: boolean, idleSeconds: number | undefined): Promise<void> {
  session.reading = undefined;
  const id = await $.session.id();
  session.isNew = isNew;
  session.answeredAt = idleSeconds === undefined ? undefined : Date.now() - 1000 * idleSeconds;
  session.figures = isNew ? undefined : (await stored($)).find(([other]) => other === id)?.[1];
  if (!isNew && !session.figures && state.mode !== 'off') readAhead($);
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
  session.reading = undefined;
  if (session.figures) session.figures.restartTokens = undefined;
}
