// The records of the context in force, and the client's rows that they belong to.

import { isObject, listOf, objectOf, stringOf, stringsOf, type Json } from '../../base/json.ts';
import { linesOf, type OpenFile } from '../../base/lines.ts';
import type { Block } from '../../engine/conversation.ts';
import { recordsOf } from '../../transcript/records.ts';
import { holdsLog, isPrompt } from '../../transcript/tree.ts';

/** The uuid under which the client now holds a block's record. */
export const rowIdOf = (block: Block): string => block.copy ?? block.record;

const isMessage = ({ type, isMeta }: Json): boolean =>
  (type === 'user' || type === 'assistant') && isMeta !== true;

/** The deferred tools that a result of ToolSearch names. */
const toolsLoadedIn = ({ message }: Json): string[] =>
  listOf(objectOf(message)?.content)
    .flatMap((block) => listOf(objectOf(block)?.content).filter(isObject))
    .flatMap(({ type, tool_name: name }) => (type === 'tool_reference' ? (stringOf(name) ?? []) : []));

function outlineOf(record: Json): Json {
  const { type, parentUuid, isMeta, forkedFrom } = record;
  return {
    type,
    parentUuid,
    isMeta,
    forkedFrom,
    isLog: holdsLog(record),
    isPrompt: isPrompt(record),
    tools: toolsLoadedIn(record),
  };
}

export class Records {
  /** The attachments whole, and of other records only an outline. */
  private readonly byUuid = new Map<string, Json>();
  private readonly rows: ReadonlySet<string>;
  private readonly firstRow: string | undefined;

  constructor(file: OpenFile, firstLine: number, rows: readonly string[]) {
    this.rows = new Set(rows);
    this.firstRow = rows[0];
    for (const line of linesOf(file)) {
      if (line.number < firstLine) continue;
      for (const { record } of recordsOf(file.path, line) ?? []) {
        const { uuid, type } = record;
        if (typeof uuid === 'string')
          this.byUuid.set(uuid, type === 'attachment' ? record : outlineOf(record));
      }
    }
  }

  has(uuid: string): boolean {
    return this.byUuid.has(uuid);
  }

  /**
   * Whether /branch brought the row from another session. Until the client restarts, it writes a copy of such a row
   * with its old parent, which leads a resume past the fold. The transcript does not show whether it has restarted.
   */
  isInherited(row: string | undefined): boolean {
    return this.byUuid.get(row ?? '')?.forkedFrom !== undefined;
  }

  isPrompt(row: string): boolean {
    return this.byUuid.get(row)?.isPrompt === true;
  }

  of(block: Block): Json {
    return this.byUuid.get(rowIdOf(block)) ?? {};
  }

  holdsLog(block: Block): boolean {
    return this.of(block).isLog === true;
  }

  toolsLoadedBy(block: Block): string[] {
    return stringsOf(this.of(block).tools);
  }

  /** The row that would keep the block in the context. Undefined if there is none that may be handed back. */
  rowOf(block: Block): string | undefined {
    const row = this.holderOf(block);
    return this.isInherited(row) ? undefined : row;
  }

  /**
   * A row is a message with all that the client added after it: attachments, and meta records such as a skill's
   * text. What comes before the first message goes with that one. Undefined for a message that the client lacks.
   */
  holderOf(block: Block): string | undefined {
    let uuid: string | undefined = rowIdOf(block);
    // Counted, since parents can form a cycle.
    for (let steps = this.byUuid.size; uuid !== undefined && steps > 0; steps--) {
      if (this.rows.has(uuid)) return uuid;
      const record = this.byUuid.get(uuid);
      if (record && isMessage(record)) return undefined;
      uuid = stringOf(record?.parentUuid);
    }
    return this.firstRow;
  }
}
