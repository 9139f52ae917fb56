// The conversation that the model saw, as sizes and hashes. Transcripts and request bodies both become this.

import type { Usage } from '../cost/usage.ts';
import type { Quote } from './quote.ts';
import type { ShellCall } from './shell-call.ts';
import type { Words } from './words.ts';

/** A turn that never comes. */
export const NEVER = Infinity;

interface Sized {
  /** UTF-8 bytes that the model reads. */
  bytes: number;
  /** Where it came from: a transcript's line, or a request's message. */
  origin: number;
  /** The uuid of the record that first held it; '' on the wire. */
  record: string;
  /** Tells it from the other blocks of that record, if there are any. */
  part?: number;
  /** The uuid of its newest copy, where a plugin's compaction has kept it. `origin` is then that copy's line. */
  copy?: string;
  /** A handle on its distinctive words, where the reader was asked for them. */
  words: number;
  /** What a fold's log can quote of it, where the reader was asked for that. */
  quotes?: Quote[];
}

/** `prompt` is what the user said, `text` what the model said, and `summary` what a compaction left. */
export interface Text extends Sized {
  kind: 'prompt' | 'text' | 'summary';
  /** Kept with quotes: the text of a fold's log whose originals are not in the file. */
  log?: string;
}

/** Text that the client supplied. */
export interface Attachment extends Sized {
  kind: 'attachment';
  /** The `type` of an attachment record, or one that digest.ts gives to text in the user's role. */
  type: string;
  /** In a listing: its entries. */
  listed?: Listed[];
}

/** What the client offers the model: a skill, an agent, or an MCP server's tools or its instructions. */
export interface Listed {
  /** `crowded` is a skill in a list that had no room for every description. */
  kind: 'skill' | 'crowded' | 'agent' | 'mcp' | 'instructions';
  name: string;
  bytes: number;
}

/** An image or a document that the user gave. */
export interface Image extends Sized {
  kind: 'image';
}

export interface Thinking extends Sized {
  kind: 'thinking';
  id: string;
  /** The signature holds the whole reasoning, so its length tells the size when the text is withheld. */
  signatureBytes: number;
}

export interface Call extends Sized, ShellCall {
  kind: 'call';
  id: string;
  tool: string;
  /** The file that it reads or writes; '' if none. */
  path: string;
  /** Stands for the offset and limit of a Read; '' for the whole file. */
  range: string;
  /** Grep's `output_mode`. */
  mode: string;
  /** Kept with quotes: what it was aimed at, in one line, and the folder that a path there is relative to. */
  target?: string;
  folder?: string;
}

/** The content of a tool result. `bytes` and `sha256` leave out the reminders that the client appended. */
export interface Output extends Sized {
  kind: 'output';
  callId: string;
  /** `mixed` has non-text blocks; `stub` says "file unchanged"; `offloaded` is the client's own pointer. */
  form: 'text' | 'mixed' | 'stub' | 'pointer' | 'offloaded';
  sha256: string;
  /** The same on the wire and in a transcript, although the client trims a result's ends before it sends it. */
  trimmedSha256: string;
  /** In a pointer: the start of the hash of the text that it stands for. */
  cutSha256?: string;
  reminderBytes: number;
  /** What the images in it count as. */
  imageBytes: number;
  isError: boolean;
  /** Kept with quotes: whether the user refused the call, and the id of the task that it left running. */
  refused?: boolean;
  backgroundId?: string;
  showsFailure: boolean;
  /** The numbered lines that it runs from and to; 0 if it has none. */
  firstLine: number;
  lastLine: number;
}

export type Block = Text | Attachment | Image | Thinking | Call | Output;

export interface Result {
  /** Its place in `Conversation.results`. */
  index: number;
  /** The turn that first sent it. */
  turn: number;
  /** How many earlier results have its call id. Some gateways reuse them. */
  reuse: number;
  call: Call;
  output: Output;
}

/** Something that differs from the request before. `mode` is the permission mode, and `version` the client's. */
export type Change = 'system' | 'tools' | 'messages' | 'version' | 'effort' | 'mode' | 'restart';

/** One billed API request. */
export interface Request {
  /** The same in every file that repeats the request. */
  key: string;
  /** Set where the key may not be its alone: a repeat in another file then shares one of these too. */
  witnesses?: string[];
  /** The ids that its records carry. A gateway may give other responses the same. */
  responseKey: string;
  requestId: string | undefined;
  subagent: boolean;
  /** The pass that saw the conversation. */
  usage: Usage;
  /** Passes billed with it: advisors, server-side compaction, earlier iterations. */
  extras: readonly Usage[];
  /** The models that declined it for a reason that is billed, before another answered. */
  billedRefusals?: string[];
  /** The context size after a prune, where this is a fork's last request. */
  prunedTokens?: number;
  /** What the records show to have changed, and what the API blamed for a miss. */
  changes?: Change[];
  diagnosis?: Change;
}

/** What one request added to the conversation, and the reply that it got. */
export interface Turn {
  input: Block[];
  results: Result[];
  reply: Block[];
  /** Whether the user spoke, so could have quit and resumed here. */
  prompted: boolean;
  /** Epoch milliseconds; NaN if unknown. */
  sentAt: number;
  /** When the request before it was sent, on any branch. */
  previousAt: number;
  model: string;
  /** Missing for a turn not yet sent, and for history carried over from an earlier context. */
  request?: Request;
  /** Earlier results and thinking that the client took out of the context just before this request. */
  cleared?: Block[];
  /** On a whole timeline: the compaction that came just before this request. */
  compaction?: Compaction;
  /** On a whole timeline, where the records break off and start afresh: how much of the input came before that. */
  inputBeforeBreak?: number;
}

/** How the client, or a fold, ended one context window and began the next. */
export interface Compaction {
  /** `unknown` is a break in the records. */
  trigger: 'auto' | 'manual' | 'unknown';
  /** `client` wrote a summary, `winnow` a fold's log, and `plugin` is any other plugin. */
  by: 'client' | 'winnow' | 'plugin';
  /** Set where winnow's plugin made the fold, in answer to the client. Otherwise a fold began a fork. */
  inPlace?: boolean;
  /** The blocks of the earlier window that stayed in the context, and what a plugin put in the place of some. */
  kept: ReadonlySet<Block>;
  /** The records that it wrote, the boundary first: its summary or log, a plugin's notes, and copies. */
  written: readonly { uuid: string; parent: string | undefined; line: number }[];
}

/** One context window. The last turn is open, with no reply: the next request to be sent. */
export interface Conversation {
  turns: Turn[];
  results: Result[];
  subagent: boolean;
  /** The conversation that was compacted into this one. */
  previous?: Conversation;
  /** How it began, if it has a `previous`. */
  compaction?: Compaction;
  /** Tools and system prompt, where they are known: on the wire. */
  systemBytes?: number;
  /** What each block's `words` refers to, where the reader was asked for them. */
  words: Words | undefined;
}

export const bytesOf = (block: Block): number =>
  block.bytes + (block.kind === 'output' ? block.reminderBytes + block.imageBytes : 0);

export const hasThinking = (turn: Turn | undefined): boolean =>
  turn?.reply.some((block) => block.kind === 'thinking') ?? false;

export const openTurn = (conversation: Conversation): Turn => conversation.turns.at(-1)!;

export const isBilled = ({ turns }: Conversation): boolean => turns.some(({ request }) => request);

export const lastUsage = ({ turns }: Conversation): Usage | undefined =>
  turns.findLast(({ request }) => request)?.request?.usage;

/** A successful result whose content is really there. */
export const isDelivered = ({ output }: Result): boolean => output.form === 'text' && !output.isError;

const WRITERS = new Set(['Edit', 'MultiEdit', 'Write']);

export const changedFile = ({ call, output }: Result): boolean => WRITERS.has(call.tool) && !output.isError;

/** For each block that the client took out of the context, the first turn that went without it. */
export function clearedBlocks({ turns }: Conversation): Map<Block, number> {
  const from = new Map<Block, number>();
  for (let turn = 0; turn < turns.length; turn++)
    for (const block of turns[turn]!.cleared ?? []) from.set(block, turn);
  return from;
}
