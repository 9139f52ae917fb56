// Answers the client's compactions with a fold. When that cannot be done, one that the client wanted goes on as its
// summary, and one that we brought on is skipped.

import { messageOf } from '../../base/errors.ts';
import { plain, short, shortId } from '../../report/format.ts';
import { UNFOLD_COMMAND } from '../names.ts';
import type { Fold } from '../protocol.ts';
import type { Client, Compacted, Compaction, Next, On } from './client.ts';
import { blockByHooks } from './pre-compact.ts';
import { foldedRows } from './rows.ts';
import { askHelper } from './run.ts';
import { restart } from './figures.ts';
import { state } from './state.ts';
import { restoreThreshold, isBystander, whyLowered } from './threshold.ts';
import { noteFullFold, wouldThrash } from './thrashing.ts';

/** A full context that a fold would leave nearly as full needs the summary. */
const MOST_KEPT = 0.8;

const REASONS: Record<string, string> = {
  manual: 'as you asked',
  auto: 'as the context was full',
  plugin: 'as a plugin asked',
};

/** Why we brought on the main thread's compaction that is being answered, if we did. */
let ourReason: string | undefined;

async function foldOf($: Client, { agentId, messages, trigger }: Compaction): Promise<Fold | null> {
  const { transcriptPath } = await $.session.info();
  if (!transcriptPath) throw new Error('the session has no transcript to recover from');
  const rows = messages.map(({ handle }) => handle ?? '');
  if (rows.includes('') || messages.some(({ role }) => role !== 'user' && role !== 'assistant'))
    throw new Error('the conversation has rows of an unknown kind');
  const requestFollows = trigger === 'auto';
  const answer = await askHelper($, {
    ask: 'fold',
    sessionPath: transcriptPath,
    agentId,
    rows,
    requestFollows,
  });
  const fold = answer as Fold | null;
  // An upgrade can put a newer helper under a mod that is still running.
  if (fold !== null && !(typeof fold.log === 'string' && Array.isArray(fold.head) && fold.tailFrom >= 0))
    throw new Error('the answer was of an unknown kind');
  return fold;
}

async function announce($: Client, fold: Fold, why: string, agentId: string | undefined): Promise<void> {
  const id = shortId(await $.session.id());
  const sizes = `${short(fold.tokensBefore)} tokens to ${short(fold.tokensAfter)}, ${why}`;
  const undo = `${state.inTerminal ? `/${UNFOLD_COMMAND}, or ` : ''}winnow unfold ${id}`;
  const line = agentId
    ? `Folded a subagent's ${sizes}. To find what left: winnow search ${id} <text>`
    : `Folded ${sizes}. To undo: ${undo}`;
  // The terminal is about to print the tail again, which would push the line off the screen.
  if (state.inTerminal) $.clock.after(50, () => $.ui.log(line));
  else $.ui.log(line);
}

async function answer(
  $: Client,
  event: Compaction,
  next: Next<'session.compact'>,
  ours: string | undefined,
): Promise<Compacted> {
  const { agentId, trigger, messages } = event;
  const isFull = trigger === 'auto' && !ours;
  if (isFull && wouldThrash(agentId)) throw new Error('the context is full again just after a fold');
  const fold = await foldOf($, event);
  if (isFull && !(fold && fold.tokensAfter <= MOST_KEPT * fold.tokensBefore))
    throw new Error('a fold would free too little');
  if (!fold) return { skip: 'winnow has nothing to fold yet. /compact with instructions gives a summary.' };
  const rows = foldedRows(messages, fold, trigger === 'auto');
  // Last, since the client runs the hooks itself if it comes to a summary.
  const block = await blockByHooks(event, next);
  if (block !== undefined) return { skip: block };
  await announce($, fold, ours ?? REASONS[trigger]!, agentId);
  if (isFull) noteFullFold(agentId);
  return { messages: rows, tokensBefore: fold.tokensBefore, tokensAfter: fold.tokensAfter };
}

function giveUp(
  $: Client,
  event: Compaction,
  next: Next<'session.compact'>,
  why: string,
): Promise<Compacted> | Compacted {
  if (event.agentId === undefined && ourReason) return { skip: `winnow did not fold: ${plain(why)}` };
  $.ui.log(`No fold, so the client writes its summary: ${plain(why)}`);
  return next(event);
}

export function answerCompactions(on: On): void {
  on('session.compact', async ($, event, next) => {
    const { agentId, trigger, instructions } = event;
    if (trigger === 'precompute') return { skip: 'a fold needs no head start' };
    if (agentId === undefined) {
      ourReason = trigger === 'auto' ? whyLowered() : undefined;
      await restoreThreshold($);
      // Also if this fold fails, so that it is not tried at every prompt.
      restart();
    } else if (trigger === 'auto' && isBystander(agentId))
      return { skip: 'only the main conversation is folding' };
    if (instructions?.trim() || !(trigger in REASONS)) return next(event);
    try {
      return await answer($, event, next, agentId === undefined ? ourReason : undefined);
    } catch (error) {
      return giveUp($, event, next, messageOf(error));
    }
  }).catch(($, event, next) => (next.called ? next(event) : giveUp($, event, next, 'the plugin failed')));
}
