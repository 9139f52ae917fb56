// One line of the filter's ledger. It holds ids, sizes and hashes: no content, no commands, no headers.

import { Failure } from '../base/errors.ts';
import { countOf, isObject, stringOf, stringsOf } from '../base/json.ts';
import type { Line } from '../base/lines.ts';
import type { Pointer } from '../engine/pointer.ts';

const LEDGER_VERSION = 1;

/**
 * About a result: `defer` (sent whole, uncached), then `drop` (a pointer from now on) or `keep` (it has to
 * stay); or `cut` (it was cached, and is a pointer from now on). `unthink` lists the thinking that a cut took.
 * About a conversation: `start` (first seen), `pause` and `resume` (the off switch), `reset` (its decisions are
 * void), `switch` (to a model that binds thinking: those made on others are void), `bypass` (void, and none follow).
 */
const EVENTS = [
  'defer',
  'drop',
  'keep',
  'cut',
  'unthink',
  'start',
  'pause',
  'resume',
  'reset',
  'switch',
  'bypass',
] as const;
export type LedgerEvent = (typeof EVENTS)[number];

export interface Entry {
  v: number;
  event: LedgerEvent;
  at: string;
  session: string;
  agent?: string;
  model?: string;
  /** Set where the model binds thinking, so that later thinking is signed over this decision. */
  bound?: boolean;
  /** Absent when the decision is recorded. The line is repeated with it once the API has accepted the request. */
  request_id?: string;
  tool_use_id?: string;
  tool?: string;
  rule?: string;
  bytes?: number;
  sha256?: string;
  /** For `cut`: whether the cache had expired. */
  cold?: boolean;
  thinking?: string[];
}

export type Identity = Pick<Entry, 'session' | 'agent'>;

export const entryFor = (event: LedgerEvent, identity: Identity, now: number): Entry => ({
  v: LEDGER_VERSION,
  event,
  at: new Date(now).toISOString(),
  ...identity,
});

export const isAboutResult = ({ event }: Entry): boolean =>
  event === 'defer' || event === 'drop' || event === 'keep' || event === 'cut';

export const conversationKey = ({ session, agent }: Identity): string => `${session}/${agent ?? ''}`;

export const pointerOf = (entry: Entry): Pointer => ({
  session: entry.session,
  toolUseId: entry.tool_use_id ?? '',
  tool: entry.tool ?? '',
  rule: entry.rule ?? '',
  bytes: entry.bytes ?? 0,
  sha256: entry.sha256 ?? '',
});

/** Undefined for a torn or foreign line. */
export function parseEntry(path: string, line: Line): Entry | undefined {
  let value: unknown;
  try {
    value = JSON.parse(line.bytes.toString().trim());
  } catch {
    return undefined;
  }
  if (!isObject(value)) return undefined;
  if (countOf(value.v) > LEDGER_VERSION) {
    throw new Failure(
      `${path} has lines of format ${countOf(value.v)}, from a newer winnow; upgrade to read it`,
    );
  }
  const event = EVENTS.find((name) => name === value.event);
  if (value.v !== LEDGER_VERSION || !event || typeof value.session !== 'string') return undefined;
  return {
    v: LEDGER_VERSION,
    event,
    at: stringOf(value.at) ?? '',
    session: value.session,
    agent: stringOf(value.agent),
    model: stringOf(value.model),
    bound: value.bound === true || undefined,
    request_id: stringOf(value.request_id),
    tool_use_id: stringOf(value.tool_use_id),
    tool: stringOf(value.tool),
    rule: stringOf(value.rule),
    bytes: countOf(value.bytes) || undefined,
    sha256: stringOf(value.sha256),
    cold: value.cold === true || undefined,
    thinking: event === 'unthink' ? stringsOf(value.thinking) : undefined,
  };
}
