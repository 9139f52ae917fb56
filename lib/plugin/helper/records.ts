// The records of the context in force, and the client's rows that they belong to.

import { stringOf, type Json } from '../../base/json.ts';
import { linesOf, type OpenFile } from '../../base/lines.ts';
import type { Block } from '../../engine/conversation.ts';
import { recordsOf } from '../../transcript/records.ts';
import { holdsLog } from '../../transcript/tree.ts';

/** The uuid under which the client now holds a block's record. */
export const rowIdOf = (block: Block): string => block.copy ?? block.record;

export class Records {
  /** The attachments whole, and of other records only what tells their place. */
  private readonly byUuid = new Map<string, Json>();

  constructor(file: OpenFile, firstLine: number) {
    for (const line of linesOf(file)) {
      if (line.number < firstLine) continue;
      for (const { record } of recordsOf(file.path, line) ?? []) {
        const { uuid, type, parentUuid } = record;
        if (typeof uuid !== 'string') continue;
        this.byUuid.set(uuid, type === 'attachment' ? record : { type, parentUuid, isLog: holdsLog(record) });
      }
    }
  }

  has(uuid: string): boolean {
    return this.byUuid.has(uuid);
  }

  of(block: Block): Json {
    return this.byUuid.get(rowIdOf(block)) ?? {};
  }

  holdsLog(block: Block): boolean {
    return this.of(block).isLog === true;
  }

  /** A row is a message with the attachments that follow it. Those before the first message belong to none. */
  rowOf(block: Block): string | undefined {
    let uuid: string | undefined = rowIdOf(block);
    // Counted, since parents can form a cycle.
    for (let steps = this.byUuid.size; uuid !== undefined && steps > 0; steps--) {
      const record = this.byUuid.get(uuid);
      if (record?.type === 'user' || record?.type === 'assistant') return uuid;
      uuid = stringOf(record?.parentUuid);
    }
    return undefined;
  }
}
