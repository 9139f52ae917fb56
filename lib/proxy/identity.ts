// Which conversation a request belongs to.

import type { IncomingHttpHeaders } from 'node:http';
import { objectOf, stringOf } from '../base/json.ts';
import { isSafeId } from '../base/paths.ts';
import { callOnlyId } from '../engine/pointer.ts';
import type { Identity } from '../ledger/entry.ts';
import type { Body } from './body.ts';

/** Older clients name the session only in `metadata.user_id`. */
const UUID_OF_SESSION = /session(?:_id":"|_)([\da-f-]{36})/;

/** The id goes into a command that the model may run. */
const safe = (value: unknown): string | undefined =>
  typeof value === 'string' && isSafeId(value) ? value : undefined;

export function identityOf(headers: IncomingHttpHeaders, { json, conversation }: Body): Identity {
  const user = stringOf(objectOf(json.metadata)?.user_id) ?? '';
  const session = safe(headers['x-claude-code-session-id']) ?? safe(UUID_OF_SESSION.exec(user)?.[1]);
  if (session !== undefined) return { session, agent: safe(headers['x-claude-code-agent-id']) };
  return { session: 'latest', agent: callOnlyId(conversation.results[0]!.call.id) };
}
