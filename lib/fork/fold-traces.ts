// What a folded fork changed in the records before its boundary, and how to put that back.

import { countOf, isObject, listOf, objectOf, stringOf, stringsOf, type Json } from '../base/json.ts';
import { linesOf, type OpenFile } from '../base/lines.ts';
import { isThinking, thinkingId } from '../engine/digest.ts';
import { recordsOf } from '../transcript/records.ts';
import { sourceNamedBy, storedIn, type Stored } from '../transcript/stored.ts';

export interface FoldTraces {
  /** The context just before the fold. */
  beforeTokens: number;
  /** The record that it followed. */
  lastFolded: string | undefined;
  /** The ids of the thinking that it dropped. */
  thinking: Set<string>;
  /** The lines on which that thinking is stored, and can come back because nothing before it has changed since. */
  thinkingLines: number[];
}

const blocksOf = (record: Json | undefined): Json[] =>
  listOf(objectOf(record?.message)?.content).filter(isObject);

const storedThinking = ({ record, thinking }: Stored): Json[] =>
  [...blocksOf(record), ...listOf(thinking).filter(isObject)].filter(isThinking);

/** Undefined for a fold in place, which changes no earlier record. */
export function tracesOfFold(
  file: OpenFile,
  boundaryLine: number,
  sessionId: string,
): FoldTraces | undefined {
  const earlier: { line: number; thinking: string[]; standIns: string }[] = [];
  /** The sources of the forks made from the boundary on. */
  const sources: string[] = [];
  let boundary: Json | undefined;
  for (const line of linesOf(file)) {
    if (!line.bytes.includes('"winnow"')) continue;
    for (const { record } of recordsOf(file.path, line) ?? []) {
      const stored = storedIn(record);
      if (!stored) continue;
      if (line.number > boundaryLine) sources.push(...[sourceNamedBy(record) ?? []].flat());
      else if (stored.fold && line.number === boundaryLine) boundary = record;
      else {
        const standIns = stored.results ? JSON.stringify(blocksOf(record)) : '';
        earlier.push({ line: line.number, thinking: storedThinking(stored).map(thinkingId), standIns });
      }
    }
  }
  if (!boundary) return undefined;

  // Text that the folded fork or a later one put in a result names that fork.
  const forks = [...sources.slice(1), sessionId];
  const altered = earlier.find(({ standIns }) => forks.some((id) => standIns.includes(id)))?.line ?? Infinity;
  const thinking = new Set(stringsOf(storedIn(boundary)!.fold!.thinking));
  return {
    beforeTokens: countOf(objectOf(boundary.compactMetadata)?.preTokens),
    lastFolded: stringOf(boundary.logicalParentUuid),
    thinking,
    thinkingLines: earlier.flatMap(({ line, thinking: ids }) =>
      line < altered && ids.some((id) => thinking.has(id)) ? line : [],
    ),
  };
}

function withoutStored(record: Json, key: keyof Stored): Json {
  const { winnow, ...rest } = record;
  const others = Object.entries(objectOf(winnow) ?? {}).filter(([name]) => name !== key);
  // The format's version is always there.
  return others.length > 1 ? { ...rest, winnow: Object.fromEntries(others) } : rest;
}

export function withThinkingBack(record: Json, ids: ReadonlySet<string>): Json {
  const stored = storedIn(record);
  if (!stored || !storedThinking(stored).every((block) => ids.has(thinkingId(block)))) return record;
  if (stored.record) return { ...stored.record, sessionId: stringOf(record.sessionId) };
  if (!stored.thinking) return record;
  const message = { ...objectOf(record.message), content: [...stored.thinking, ...blocksOf(record)] };
  return withoutStored({ ...record, message }, 'thinking');
}

export function withUsageBack(record: Json): Json {
  const usage = storedIn(record)?.usage;
  if (!usage) return record;
  return withoutStored({ ...record, message: { ...objectOf(record.message), usage } }, 'usage');
}
