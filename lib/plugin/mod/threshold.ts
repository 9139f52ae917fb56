// Brings a compaction on at a prompt. The client refuses a plugin's own request for one there, so the mod lowers
// the threshold of automatic compaction for the one check that comes before the next request.

import type { Client } from './client.ts';

const ANY_WINDOW = '200000';

let pending: { why: string; threshold: string | undefined; window: string | undefined } | undefined;
/** The threshold is the whole process's. These subagents have sent a request since it was put back. */
let unaffected: Set<string> | undefined;

export async function lowerThreshold($: Client, why: string): Promise<void> {
  pending ??= {
    why,
    threshold: await $.env.get('CLAUDE_AUTOCOMPACT_PCT_OVERRIDE'),
    window: await $.env.get('CLAUDE_CODE_AUTO_COMPACT_WINDOW'),
  };
  unaffected = new Set();
  // On older models the client checks the threshold only where a window is set.
  await $.env.set('CLAUDE_CODE_AUTO_COMPACT_WINDOW', pending.window ?? ANY_WINDOW);
  await $.env.set('CLAUDE_AUTOCOMPACT_PCT_OVERRIDE', '1');
}

export const whyLowered = (): string | undefined => pending?.why;

export async function restoreThreshold($: Client): Promise<void> {
  if (!pending) return;
  const { threshold, window } = pending;
  await $.env.set('CLAUDE_AUTOCOMPACT_PCT_OVERRIDE', threshold);
  await $.env.set('CLAUDE_CODE_AUTO_COMPACT_WINDOW', window);
  pending = undefined;
}

export function noteSubagentRequest(agentId: string): void {
  if (!pending) unaffected?.add(agentId);
}

/** Whether a subagent may have met the lowered threshold. If it really is full, it asks again after one request. */
export const isBystander = (agentId: string): boolean => unaffected !== undefined && !unaffected.has(agentId);
