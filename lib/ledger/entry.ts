// One line of the filter's ledger. It holds ids, sizes and hashes: no content, no commands, no headers.

import * as v from 'valibot';
import { Failure } from '../base/errors.ts';
import { countOf, objectOf } from '../base/json.ts';
import type { Line } from '../base/lines.ts';
import type { Result } from '../engine/conversation.ts';
import { callOnlyId, pointerId, type Pointer } from '../engine/pointer.ts';

const LEDGER_VERSION = 2;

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

/** Written out, not inferred: the package's types lead here, and its users do not have valibot. */
export interface Entry {
  v: 1 | typeof LEDGER_VERSION;
  event: LedgerEvent;
  at: string;
  session: string;
  agent?: string;
  model?: string;
  /** Set where the model binds thinking, so that later thinking is signed over this decision. */
  bound?: boolean;
  /** Set on a receipt: the decision's line, repeated once the API has accepted the request. */
  accepted?: boolean;
  /** On a receipt, unless a gateway sent none. Format 1 has no other sign of a receipt. */
  request_id?: string;
  tool_use_id?: string;
  /** How many earlier results have the same call id, if any do. */
  reuse?: number;
  tool?: string;
  rule?: string;
  bytes?: number;
  sha256?: string;
  /** Not in format 1. */
  trimmed_sha256?: string;
  /** For `cut`: whether the cache had expired. */
  cold?: boolean;
  thinking?: string[];
}

const text = v.optional(v.string());
const count = v.optional(v.pipe(v.number(), v.minValue(0)));
const flag = v.optional(v.boolean());

const ENTRY = v.object({
  v: v.picklist([1, LEDGER_VERSION]),
  event: v.picklist(EVENTS),
  at: v.optional(v.string(), ''),
  session: v.string(),
  agent: text,
  model: text,
  bound: flag,
  accepted: flag,
  request_id: text,
  tool_use_id: text,
  reuse: count,
  tool: text,
  rule: text,
  bytes: count,
  sha256: text,
  trimmed_sha256: text,
  cold: flag,
  thinking: v.optional(v.array(v.string())),
} satisfies Record<keyof Entry, v.GenericSchema>);

export type Identity = Pick<Entry, 'session' | 'agent'>;

export const entryFor = (event: LedgerEvent, identity: Identity, now: number): Entry => ({
  v: LEDGER_VERSION,
  event,
  at: new Date(now).toISOString(),
  ...identity,
});

export const isAboutResult = ({ event }: Entry): boolean =>
  event === 'defer' || event === 'drop' || event === 'keep' || event === 'cut';

export const isReceipt = (entry: Entry): boolean => entry.accepted === true || entry.request_id !== undefined;

/** What a line says of the result that it is about. */
export const subjectOf = ({ call, output, reuse }: Result): Partial<Entry> => ({
  tool_use_id: call.id,
  reuse: reuse || undefined,
  tool: call.tool,
  bytes: output.bytes,
  sha256: output.sha256,
  trimmed_sha256: output.trimmedSha256,
});

/** Whether a line is about this very result, on the wire or in a transcript. A call id alone does not tell. */
export function isAbout(entry: Entry, { call, output, reuse }: Result): boolean {
  if (entry.tool_use_id !== call.id || output.form !== 'text' || output.isError) return false;
  if (entry.v === 1) return entry.sha256 === output.sha256 || entry.sha256 === output.trimmedSha256;
  return entry.trimmed_sha256 === output.trimmedSha256 && (entry.reuse ?? 0) === reuse;
}

export const conversationKey = ({ session, agent }: Identity): string => `${session}/${agent ?? ''}`;

/** A pointer keeps the wording of the format that it was recorded in. */
export const pointerOf = (entry: Entry): Pointer => ({
  session: entry.session,
  id:
    entry.v === 1
      ? callOnlyId(entry.tool_use_id ?? '')
      : pointerId(entry.tool_use_id ?? '', entry.trimmed_sha256 ?? ''),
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
  const format = countOf(objectOf(value)?.v);
  if (format > LEDGER_VERSION)
    throw new Failure(`${path} has lines of format ${format}, from a newer winnow; upgrade to read it`);
  const parsed = v.safeParse(ENTRY, value);
  return parsed.success ? parsed.output : undefined;
}
