// Whether an entry is still in the model's context, told from a transcript's end backwards with no tree built.

import { objectOf, stringsOf, type Json } from '../base/json.ts';
import type { OpenFile } from '../base/lines.ts';
import { recordId } from '../engine/record-pointer.ts';
import type { Decisions } from '../ledger/decisions.ts';
import type { Entry } from '../transcript/entries.ts';
import { boundaryOf } from '../transcript/tree.ts';
import { abandonedAt } from './abandoned.ts';
import { findRecord, type Located } from './lookup.ts';

/** Parts of `compact_boundary`, `isCompactSummary` and `thinking_stripped`: what takes things out of the context. */
export const CONTEXT_MARKS = ['_bounda', 'Summary', '_stripp'];

export class Context {
  /** Whether the last compaction has been passed. */
  isBehindBoundary = false;
  private preserves: (located: Located) => boolean = () => false;
  private readonly clearedCalls = new Set<string | undefined>();
  private isThinkingStripped = false;
  /** The boundary that was passed last, and what it abandoned, once that has been asked. */
  private nearest: { boundary: Located; abandoned?: Set<unknown> } | undefined;
  private readonly file: OpenFile;
  private readonly isSubagents: boolean;
  private readonly filter: () => Decisions;

  constructor(file: OpenFile, filter: () => Decisions, isSubagents: boolean) {
    this.isSubagents = isSubagents;
    this.file = file;
    this.filter = filter;
  }

  /** Whether all that comes before here is in the context, as far as is known yet, unless a fork has stored it. */
  get isWhole(): boolean {
    return (
      !this.isBehindBoundary &&
      !this.isThinkingStripped &&
      this.clearedCalls.size === 0 &&
      this.filter().isEmpty
    );
  }

  /** The oldest clients wrote subagents' records into the session's own file. */
  covers(record: Json): boolean {
    return this.isSubagents || record.isSidechain !== true;
  }

  /** Takes each record that has one of the marks, after its own entries have been judged. */
  pass({ record, offset }: Located): void {
    if (record.subtype === 'microcompact_boundary') {
      for (const id of stringsOf(objectOf(record.microcompactMetadata)?.compactedToolIds))
        this.clearedCalls.add(id);
    } else if (objectOf(record.attachment)?.type === 'thinking_stripped') this.isThinkingStripped = true;
    else if (
      record.subtype === 'compact_boundary' ||
      (record.isCompactSummary === true && !record.parentUuid)
    ) {
      if (!this.isBehindBoundary) this.preserves = this.preservedBy(record, offset);
      this.isBehindBoundary = true;
      this.nearest = { boundary: { record, offset } };
    }
  }

  holds({ kind, id = '', isStored }: Entry, located: Located): boolean {
    // What was taken back never left the context by a compaction, so it is no more to be found than before that.
    if (this.isAbandoned(located)) return true;
    if (isStored || (this.isBehindBoundary && !this.preserves(located))) return false;
    if (kind === 'thinking') return !this.isThinkingStripped && !this.filter().droppedThinking(id, undefined);
    if (kind !== 'result') return true;
    const decisions = this.filter().about(id);
    return !this.clearedCalls.has(id) && !decisions.some(({ event }) => event === 'drop' || event === 'cut');
  }

  private isAbandoned({ record }: Located): boolean {
    const { nearest } = this;
    return (
      nearest !== undefined &&
      (nearest.abandoned ??= abandonedAt(this.file, nearest.boundary)).has(record.uuid)
    );
  }

  private preservedBy(boundary: Json, offset: number): Context['preserves'] {
    const { uuids, head, tail } = boundaryOf(boundary);
    const listed = new Set<unknown>(uuids);
    if (listed.size > 0 || !head || !tail) return ({ record }) => listed.has(record.uuid);
    const [first = NaN, last = NaN] = [head, tail].map(
      (uuid) => findRecord({ ...this.file, bytes: offset }, recordId(uuid))?.offset,
    );
    return (located) => located.offset >= first && located.offset <= last;
  }
}
