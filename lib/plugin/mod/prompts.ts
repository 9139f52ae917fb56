// Follows prompts and requests, and brings a fold on where the policy wants one.

import type { On } from './client.ts';
import { noteHook } from './hidden-hook.ts';
import { whyFold } from './policy.ts';
import { begin, noteResponse, save } from './figures.ts';
import { state } from './state.ts';
import { restoreThreshold, noteSubagentRequest, lowerThreshold } from './threshold.ts';
import { noteRequest } from './thrashing.ts';

const USERS_ORIGINS = ['composer', 'sdk'];

/** The prompt that is on its way in, unless a turn is running. */
let prompt: { text: string; heard: boolean } | undefined;

export function watchPrompts(on: On): void {
  on('classic.SessionStart', async ($, event, next) => {
    const { source, seconds_since_last_response: idleSeconds } = event;
    if (source !== 'compact') await begin($, source === 'startup' || source === 'clear', idleSeconds);
    return next(event);
  });

  on('prompt.submit', async ($, event, next) => {
    if (event.turnId !== undefined) return next(event);
    const mine = (prompt = { text: event.text, heard: false as boolean });
    const entered = await next(event).finally(() => (prompt = undefined));
    if (entered.drop !== undefined) await restoreThreshold($);
    else if (!event.command && USERS_ORIGINS.includes(event.origin.kind)) await noteHook($, !mine.heard);
    return entered;
  });

  // Settings that keep compactions from the plugin keep this event from it too. So a compaction that is brought on
  // from here comes back to us, and cannot turn into a paid summary.
  on('classic.UserPromptSubmit', async ($, event, next) => {
    const result = await next(event);
    state.isPlanning = event.permission_mode === 'plan';
    if (!prompt) return result;
    prompt.heard = true;
    const why = await whyFold($, prompt.text);
    if (why) await lowerThreshold($, why);
    return result;
  });

  on('turn.step', async function* ($, step, next) {
    const { agentId } = step;
    if (agentId === undefined) await restoreThreshold($);
    else noteSubagentRequest(agentId);
    noteRequest(agentId);
    const sentAt = Date.now();
    const response = yield* next(step);
    if (agentId === undefined && response.usage) await noteResponse($, response.usage, Date.now() - sentAt);
    return response;
  });

  on('turn.complete', async ($, event, next) => {
    if (event.agentId !== undefined) return next(event);
    await restoreThreshold($);
    await save($);
    return next(event);
  });
}
