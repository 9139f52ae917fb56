// The part of the client's plugin interface that the mod uses.
// The client reads the mod's source: it wants every call spelled `$.noun.verb()`, every name a literal, and `$`
// passed only to function declarations.

import type { Ttl } from '../../cost/arithmetic.ts';

export interface Row {
  role: string;
  text: string;
  toolUses: readonly unknown[];
  toolResults?: readonly unknown[];
  /** The record's uuid. A row handed back with it stays whole, with its images and attachments. */
  handle?: string;
}

export interface Exit {
  exitCode: number;
  stdout: string;
  stderr: string;
  isStdoutTruncated: boolean;
}

export interface Client {
  plugin: { root: string };
  clock: { after(ms: number, work: () => unknown): unknown };
  command: {
    register(command: { name: string; description: string; isTerminalOnly: true }): Promise<unknown>;
  };
  env: {
    get(name: string): Promise<string | undefined>;
    set(name: string, value: string | undefined): Promise<{ deny?: string }>;
  };
  fs: { exists(path: string): Promise<boolean> };
  process: { run(argv: string[], init: { stdin?: string; timeoutMs: number }): Promise<Exit> };
  session: {
    id(): Promise<string>;
    info(): Promise<{ transcriptPath: string }>;
    messages(range: { last: number }): Promise<{ uuid: string }[]>;
    model(): Promise<string>;
    load(target: { id: string }): Promise<{ skip?: string }>;
    usage(): Promise<{ context: { tokens?: number }; promptCache?: { isWarm: boolean; ttl: Ttl } }>;
  };
  settings: { read(): Promise<{ hooks?: unknown }> };
  tool: { check(call: { tool: string; input: BashInput }): Promise<Verdict> };
  store: {
    get(key: string): Promise<unknown>;
    set(key: string, value: unknown): Promise<unknown>;
    delete(key: string): Promise<unknown>;
  };
  ui: { log(text: string): void };
}

export interface Compaction {
  trigger: string;
  agentId?: string;
  instructions?: string;
  messages: readonly Row[];
}

export type Compacted = { messages: Row[]; tokensBefore: number; tokensAfter: number } | { skip: string };

export interface BashInput {
  command: string;
  run_in_background?: boolean;
}

export type ToolResult =
  { result: { stdout: string; stderr: string; interrupted: boolean } } | { deny: string };

export interface Verdict {
  decision: 'allow' | 'ask' | 'deny';
  /** The user's rule or hook that decided, if one did. */
  rule?: string;
  hook?: string;
}

export interface StepUsage {
  input_tokens: number;
  output_tokens: number;
  cache_read_input_tokens: number;
  cache_creation_input_tokens: number;
}

/** Each event's input and result. */
interface Events {
  'session.start': [{ isInteractive: boolean }, unknown];
  'session.compact': [Compaction, Compacted];
  'classic.SessionStart': [{ source: string; seconds_since_last_response?: number }, unknown];
  'classic.PreCompact': [{ agent_id?: string }, { block?: string }];
  'classic.UserPromptSubmit': [{ permission_mode?: string }, unknown];
  'prompt.submit': [
    { text: string; turnId?: string; command?: unknown; origin: { kind: string } },
    { drop?: string },
  ];
  'turn.complete': [{ agentId?: string }, unknown];
  'tool.check': [{ input: BashInput }, Verdict];
  'tool.run': [BashInput, ToolResult];
  'tool.call': [BashInput, ToolResult];
  'prompt.attachment': [{ type: string }, unknown];
  'command.run': [unknown, { text?: string }];
  'ui.render': [{ props: { text: string; isExpanded: boolean } }, unknown];
}

type Input<Name extends keyof Events> = Events[Name][0];
type Result<Name extends keyof Events> = Events[Name][1];

export interface Next<Name extends keyof Events> {
  (event: Input<Name>): Promise<Result<Name>>;
  called: boolean;
}

type Hook<Name extends keyof Events> = (
  $: Client,
  event: Input<Name>,
  next: Next<Name>,
) => Promise<Result<Name>> | Result<Name>;

interface Registered<Name extends keyof Events> {
  /** Answers in the place of a hook that threw or ran out of time. */
  catch(hook: Hook<Name>): void;
}

interface Step {
  agentId?: string;
}
type Stream = AsyncGenerator<unknown, { usage: StepUsage | null }>;

export interface On {
  <Name extends keyof Events>(name: Name, hook: Hook<Name>): Registered<Name>;
  <Name extends keyof Events>(name: Name, matcher: object, hook: Hook<Name>): Registered<Name>;
  (name: 'turn.step', hook: ($: Client, step: Step, next: (step: Step) => Stream) => Stream): void;
}
