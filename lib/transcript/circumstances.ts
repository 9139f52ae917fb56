// What the records say of how a request was sent. It is what can explain a cache miss.

import { objectOf, stringOf, type Json } from '../base/json.ts';
import type { Change } from '../engine/conversation.ts';

const DIAGNOSED = new Map<unknown, Change>([
  ['system_changed', 'system'],
  ['tools_changed', 'tools'],
  ['messages_changed', 'messages'],
]);

/** The API's own reason for a miss. Its other answers say only that it could not compare. */
export const diagnosisOf = (message: Json): Change | undefined =>
  DIAGNOSED.get(objectOf(objectOf(message.diagnostics)?.cache_miss_reason)?.type);

const EXIT = /^<command-name>\/(?:exit|quit)</;

function showsRestart(record: Json): boolean {
  if (record.type === 'user') return EXIT.test(stringOf(objectOf(record.message)?.content) ?? '');
  return objectOf(record.attachment ?? record.data)?.hookName === 'SessionStart:resume';
}

/** Follows one thread's records, and tells what changed between one request and the next. */
export class Circumstances {
  private readonly last: Partial<Record<Change, string>> = {};
  private changes: Change[] | undefined;

  note(record: Json): void {
    if (record.type === 'assistant') {
      this.compare('version', record.version);
      this.compare('effort', record.effort);
    } else if (showsRestart(record)) this.add('restart');
    else this.compare('mode', record.permissionMode);
  }

  /** What has changed since this was last called. */
  take(): Change[] | undefined {
    const { changes } = this;
    this.changes = undefined;
    return changes;
  }

  private compare(change: Change, value: unknown): void {
    if (typeof value !== 'string' || value === this.last[change]) return;
    if (this.last[change] !== undefined) this.add(change);
    this.last[change] = value;
  }

  private add(change: Change): void {
    if (!this.changes?.includes(change)) (this.changes ??= []).push(change);
  }
}
