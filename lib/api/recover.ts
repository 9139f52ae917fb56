// A pointer back to what it stands for.

import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { Failure } from '../base/errors.ts';
import type { Json } from '../base/json.ts';
import { withFile, type OpenFile } from '../base/lines.ts';
import { isSavedOutputPointer, readRecordPointer, savedOutputPointer } from '../engine/record-pointer.ts';
import { cutResult } from '../recall/cut-results.ts';
import { findRecord, resultOfCall, type Located } from '../recall/lookup.ts';
import { lineageOf, lossOf } from '../recall/origins.ts';
import { listRange, type Page } from '../recall/range.ts';
import { ancestorsOf, savedOutputs, subagentSources, transcriptFor, type Source } from '../recall/sources.ts';
import { entriesOf, type EntryKind, type Media } from '../transcript/entries.ts';
import { idOf } from '../transcript/locate.ts';
import { chosenSession, ledgerPath, type CommonOptions } from './inputs.ts';

export type RecoverOptions = Omit<CommonOptions, 'prices'>;

export interface Recovered extends Partial<Page> {
  /** `cut` is a result named by the pointer that stands in its place. A `range` has `entries`, and no text. */
  kind: EntryKind | 'cut' | 'range';
  /** For a call: its input, and then its result. */
  text: string;
  /** Images and documents. */
  media: Media[];
  call?: { tool: string; input: Json };
  /** The session's transcript. Not given for a cut. */
  transcript?: string;
}

function entryAt(file: OpenFile, { record, offset }: Located, part: number): Recovered | undefined {
  const entry = entriesOf(record)[part];
  if (!entry) return undefined;
  const { kind, text, media, call, id } = entry;
  if (!call) return { kind, text, media };
  const result = resultOfCall(file, offset, id!);
  const outcome = result
    ? `Result${result.isError ? ' (failed)' : ''}:\n${result.text}`
    : 'No result was recorded.\n';
  return { kind, text: `${text}\n\n${outcome}`, media: result?.media ?? [], call };
}

function fromSource({ path, isOwn }: Source, first: string, last: string | undefined): Recovered | undefined {
  const [id, part = 0] = first.split('.');
  return withFile(path, (file) => {
    const located = findRecord(file, id!);
    if (!located || !isOwn(located.record)) return undefined;
    if (last === undefined) return entryAt(file, located, Number(part));
    const page = listRange(file, first, last);
    return page && { kind: 'range', text: '', media: [], ...page };
  });
}

function fromRecords(path: string, first: string, last: string | undefined): Recovered | undefined {
  let found = fromSource({ path, isOwn: () => true }, first, last);
  if (!found)
    for (const source of subagentSources(path, ancestorsOf(path))) found ??= fromSource(source, first, last);
  return found;
}

function fromSavedOutputs(path: string, pointer: string): Recovered | undefined {
  const saved = savedOutputs(path, ancestorsOf(path)).find(
    (file) => savedOutputPointer(basename(file)) === pointer,
  );
  return saved === undefined ? undefined : { kind: 'result', text: readFileSync(saved, 'utf8'), media: [] };
}

export function recover(session: string, pointer: string, options: RecoverOptions = {}): Recovered {
  const locate = (name: string): string => chosenSession(name, options);
  const ends = readRecordPointer(pointer);
  if (!ends && !isSavedOutputPointer(pointer))
    return { kind: 'cut', text: cutResult(session, pointer, ledgerPath(options), locate), media: [] };
  const transcript = transcriptFor(session, locate);
  const from = (path: string): Recovered | undefined =>
    ends ? fromRecords(path, ends.first, ends.last) : fromSavedOutputs(path, pointer);
  let found = from(transcript);
  const { transcripts = [], lost } = found ? {} : lineageOf(transcript);
  for (const { path } of transcripts.slice(1)) found ??= from(path);
  if (found) return { ...found, transcript };
  const why = lost
    ? `: ${lossOf(lost)}. For its log: winnow recover ${idOf(transcript)} ${lost.pointer}`
    : '';
  throw new Failure(`no pointer "${pointer}" in ${transcript}${why}`);
}
