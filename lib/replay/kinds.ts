// The kinds of thing that a bill is split into.

import type { Block } from '../engine/conversation.ts';
import { isListing } from '../engine/notices.ts';

/** What can fill a context. A row holds one figure for each, in this order. */
export const CONTEXT_KINDS = [
  'starting prefix',
  'listings',
  'results',
  'tool inputs',
  'thinking',
  'text',
  'reminders',
  'images',
  'unexplained',
] as const;

export type ContextKind = (typeof CONTEXT_KINDS)[number];
export type SpendKind = ContextKind | 'output' | 'misses' | 'abandoned branches' | 'server tools';

export const placeOf = (kind: ContextKind): number => CONTEXT_KINDS.indexOf(kind);

export const KIND_DESCRIPTIONS: Record<SpendKind, string> = {
  'starting prefix': "Claude Code's system prompt, its tools and your CLAUDE.md, sent with every request.",
  listings: 'The lists of skills, agents and MCP tools that the model may choose from.',
  results: 'What tools returned, sent again with every later request.',
  'tool inputs': 'The commands, edits and files that the model wrote, sent again with every later request.',
  thinking: "The model's earlier reasoning, sent again with later requests.",
  text: "Your prompts, the model's replies, summaries and the skills that were invoked.",
  reminders: 'What Claude Code adds by itself: task lists, changed files, diagnostics and hook output.',
  images: 'The images and documents in your prompts.',
  output: 'What the model wrote, thinking included, at the price of output.',
  misses: 'The extra cost of writing the conversation to the cache again, once it could not be read.',
  'abandoned branches': 'The input of requests that were later rewound or retried.',
  'server tools': 'Web searches, and the input of advisors and other passes that the API ran itself.',
  unexplained: 'Input that was billed, but that the transcript does not show.',
};

/** Attachments that hold what the user said or asked for. */
const SPOKEN = new Set(['queued_command', 'skill', 'invoked_skills', 'plugin', 'file', 'command_output']);

export function kindOf(block: Block): ContextKind {
  switch (block.kind) {
    case 'output':
      return 'results';
    case 'call':
      return 'tool inputs';
    case 'thinking':
      return 'thinking';
    case 'image':
      return 'images';
    case 'attachment':
      return isListing(block.type) ? 'listings' : SPOKEN.has(block.type) ? 'text' : 'reminders';
    default:
      return 'text';
  }
}
