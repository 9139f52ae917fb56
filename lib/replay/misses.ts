// Why the cache missed. A cause is named only where the records show it.

import type { Measured } from '../context/measure.ts';
import { withInput } from '../context/prefixes.ts';
import { LOOK_BACK } from '../cost/cache.ts';
import { contextTokens, type Usage } from '../cost/usage.ts';
import type { Change, Turn } from '../engine/conversation.ts';

export const MISS_CAUSES = {
  expiry: {
    description: 'The session was idle for longer than the cache lasts.',
    remedy: 'Fold the session, or start a new one, before you go on after a break.',
  },
  'model change': {
    description: 'The model changed, and each model has a cache of its own.',
    remedy: 'Choose the model at the start, or give the work for another model to a subagent.',
  },
  compaction: {
    description: 'The client summarised the conversation, or cleared old results from it.',
    remedy: 'None is needed: later requests are smaller for it.',
  },
  fold: {
    description: 'A fold replaced the old turns with a log.',
    remedy: 'None is needed: later requests are smaller for it.',
  },
  prune: {
    description: 'A prune replaced old results with pointers.',
    remedy: 'Prune when the cache has already expired.',
  },
  'thinking dropped': {
    description: 'Earlier thinking left the context. Older models drop it at each prompt.',
    remedy: 'Use a model that keeps its thinking: Opus 4.5, Sonnet 4.6 or later.',
  },
  'settings change': {
    description: 'Fast mode, the effort level or the permission mode changed.',
    remedy: 'Set these at the start of a session.',
  },
  'client update': {
    description: 'The session went on under another version of the client.',
    remedy: 'Finish a long session before you restart the client, or fold it first.',
  },
  resume: {
    description: 'The client was restarted, and built the start of the request anew.',
    remedy: 'Leave a long session open between prompts, or fold it before you resume.',
  },
  'tools changed': {
    description: 'The list of tools changed: a tool was loaded, or an MCP server came or went.',
    remedy: 'Connect MCP servers, and ask for the tools that you will need, early in a session.',
  },
  'system prompt changed': {
    description: 'The API reported that the system prompt had changed.',
    remedy: 'Change settings, plugins and output styles between sessions.',
  },
  'messages changed': {
    description: 'The API reported that an earlier message had changed.',
    remedy: 'If a plugin or a gateway rewrites messages, try without it.',
  },
  'long turn': {
    description: 'One turn added more blocks than the cache looks back over.',
    remedy: 'Send many images or files over several prompts.',
  },
  unknown: {
    description: 'The records show no cause.',
    remedy: 'None is known.',
  },
} as const;

export type MissCause = keyof typeof MISS_CAUSES;

/** Something that took content out of the context. */
export type Shrink = Extract<MissCause, 'compaction' | 'fold' | 'prune'>;

/** What shrank the context just before this turn. `first` says that no request of its window came before it. */
export function shrinkBefore({ conversation }: Measured, turn: number, first: boolean): Shrink | undefined {
  const { turns, compaction } = conversation;
  if (first && compaction && compaction.trigger !== 'unknown')
    return compaction.by === 'winnow' ? 'fold' : 'compaction';
  if (turns[turn]!.cleared?.some(({ kind }) => kind !== 'thinking')) return 'compaction';
  const before = turns[turn - 1]?.request;
  const isPruned =
    before?.prunedTokens !== undefined &&
    contextTokens(turns[turn]!.request!.usage) < contextTokens(before.usage);
  return isPruned ? 'prune' : undefined;
}

export interface MissFacts {
  /** As recorded, whatever model or lifetime the replay supposes. */
  previous: Usage;
  shrink: Shrink | undefined;
  shedThinking: boolean;
  /** Whether nothing after the starting prefix was read. Only a change in front of the messages does that. */
  isWhole: boolean;
}

export const loadsTools = ({ results }: Turn): boolean =>
  results.some(({ call }) => call.tool === 'ToolSearch');

/** The first cause that would have been enough alone; then the API's word; then what merely came just before. */
export function causeOf(measured: Measured, index: number, facts: MissFacts): MissCause {
  const { previous, shrink, shedThinking, isWhole } = facts;
  const turn = measured.conversation.turns[index]!;
  const { usage, changes, diagnosis } = turn.request!;
  const changed = (change: Change): boolean => changes?.includes(change) ?? false;
  if (shrink && shrink !== 'prune') return shrink;
  if (usage.model !== previous.model) return 'model change';
  if (measured.terms[index]!.cacheExpired) return 'expiry';
  if (shrink) return shrink;
  if (isWhole && changed('version')) return 'client update';
  if (isWhole && changed('restart')) return 'resume';
  if (diagnosis === 'tools') return 'tools changed';
  if (isWhole && (usage.fast !== previous.fast || changed('effort'))) return 'settings change';
  if (diagnosis === 'system') return 'system prompt changed';
  if (shedThinking) return 'thinking dropped';
  if (diagnosis === 'messages') return 'messages changed';
  if (isWhole && loadsTools(turn)) return 'tools changed';
  if (isWhole && changed('mode')) return 'settings change';
  const positions = measured.positions();
  const added = index > 0 ? positions[withInput(index)]! - positions[withInput(index - 1)]! : 0;
  return added > LOOK_BACK ? 'long turn' : 'unknown';
}
