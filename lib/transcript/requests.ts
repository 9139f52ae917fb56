// Assistant records to billed requests. One response is several records that repeat its usage.

import { objectOf, stringOf, type Json } from '../base/json.ts';
import { linesOf, withFile } from '../base/lines.ts';
import { sumOf } from '../base/lists.ts';
import { contextTokens } from '../cost/usage.ts';
import type { Request } from '../engine/conversation.ts';
import { passesOf, usageOf } from './passes.ts';
import { ESTIMATE_KEY, storedIn } from './stored.ts';

export const SYNTHETIC_MODEL = '<synthetic>';

const outputOf = ({ usage, extras }: Pick<Request, 'usage' | 'extras'>): number =>
  usage.output + sumOf(extras, ({ output }) => output);

export function responseKey(record: Json, message: Json): string {
  const key = `${stringOf(message.id) ?? ''}:${stringOf(record.requestId) ?? ''}`;
  return key === ':' ? (stringOf(record.uuid) ?? key) : key;
}

/** Adds what an assistant record says of its request. */
export function noteRequest(
  requests: Map<string, Request>,
  record: Json,
  at: number,
  subagent: boolean,
): Request | undefined {
  const message = objectOf(record.message);
  const shown = objectOf(message?.usage);
  if (!message || !shown || message.model === SYNTHETIC_MODEL) return undefined;
  const billed = shown[ESTIMATE_KEY] ? objectOf(storedIn(record)?.usage) : shown;
  if (!billed) return undefined;

  const key = responseKey(record, message);
  const known = requests.get(key);
  const passes = passesOf(billed, stringOf(message.model) ?? 'unknown', known?.usage.at ?? at);
  const request = known ?? {
    key,
    requestId: stringOf(record.requestId),
    subagent,
    usage: passes.usage,
    extras: passes.extras,
  };
  if (!known) requests.set(key, request);
  else if (outputOf(passes) >= outputOf(known)) Object.assign(known, passes);
  if (billed !== shown) request.prunedTokens = contextTokens(usageOf(shown, shown, '', at));
  return request;
}

const REQUEST_ID_KEY = Buffer.from('"requestId"');

/** Whether a file may hold one of the wanted requests. It parses nothing. */
export function mentionsRequest(path: string, isWanted: (requestId: string) => boolean): boolean {
  return withFile(path, (file) => {
    for (const { bytes } of linesOf(file)) {
      for (let at = bytes.indexOf(REQUEST_ID_KEY); at >= 0; at = bytes.indexOf(REQUEST_ID_KEY, at + 1)) {
        if (isWanted(bytes.toString('utf8', at, at + 300).split('"', 4)[3] ?? '')) return true;
      }
    }
    return false;
  });
}
