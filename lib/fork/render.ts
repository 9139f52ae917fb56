// The bytes of a fork: the source's lines under a new session id, with the planned changes.

import { basename } from 'node:path';
import { Failure } from '../base/errors.ts';
import { objectOf, parseExact, stringifyExact, type Json } from '../base/json.ts';
import { linesOf, type Line, type OpenFile } from '../base/lines.ts';
import { ensure } from '../base/lists.ts';
import { assertPairing, pairingOf } from '../engine/pairing.ts';
import { BLANK, DAMAGED, SEVERAL, type Transcript } from '../transcript/read.ts';
import { recordsOf } from '../transcript/records.ts';
import { FORK_MARK, FORK_VERSION } from '../transcript/stored.ts';
import type { LineChange } from './changes.ts';
import { editRecord } from './edit-record.ts';

interface Rendering {
  id: string;
  kind: string;
  label: string;
  changes: Map<number, LineChange>;
  appended: Json[];
}

export type Write = (bytes: Buffer) => void;

const NEWLINE = Buffer.from('\n');
const [OPEN_BRACE, CLOSE_BRACE] = Buffer.from('{}');
const TITLE_LENGTH = 60;

const sessionField = (id: string): Buffer => Buffer.from(`"sessionId":${JSON.stringify(id)}`);
const pairing = (record: Json): string => pairingOf(objectOf(record.message)?.content);

function titleOf({ title, path }: Transcript, label: string, id: string): string {
  const base =
    title.replace(/ \(winnow (?:\w+ ){0,2}[\da-f]{8}\)$/, '').replace(/[\p{Cc}\s]+/gu, ' ') ||
    basename(path, '.jsonl');
  return `${[...base].slice(0, TITLE_LENGTH).join('').trim()} (winnow ${label} ${id.slice(0, 8)})`;
}

export function renderFork(
  source: OpenFile,
  transcript: Transcript,
  { id, kind, label, changes, appended }: Rendering,
  write: Write,
): void {
  const newField = sessionField(id);
  const oldFields = new Map<string, Buffer>();
  const pending = new Set([...changes.values()].flatMap(({ results }) => [...results.keys()]));
  const changed = (): Failure =>
    new Failure(`${source.path} was rewritten while it was being read; try again`);
  const writeRecord = (text: string): void => write(Buffer.from(`${text}\n`));

  /** Most lines need only their session id changed, which takes no parsing if it stands there just once. */
  function copy({ bytes }: Line, sessionId: string | undefined): boolean {
    if (bytes[0] !== OPEN_BRACE || bytes[bytes.length - 1] !== CLOSE_BRACE || bytes.includes(0)) return false;
    if (sessionId === undefined) write(bytes);
    else {
      const field = ensure(oldFields, sessionId, () => sessionField(sessionId));
      const at = bytes.indexOf(field);
      if (at < 0 || bytes.includes(field, at + 1)) return false;
      write(bytes.subarray(0, at));
      write(newField);
      write(bytes.subarray(at + field.length));
    }
    write(NEWLINE);
    return true;
  }

  function rewrite(line: Line, change: LineChange | undefined): void {
    const parsed = recordsOf(source.path, line);
    if (!parsed) throw changed();
    for (const { text, record: plain } of parsed) {
      const exact = parseExact(text, plain) as Json;
      const original = change?.restore?.(exact) ?? exact;
      const before = pairing(original);
      if (typeof original.sessionId === 'string') original.sessionId = id;
      const { record, replaced } = change ? editRecord(original, change) : { record: original, replaced: [] };
      for (const toolUseId of replaced) pending.delete(toolUseId);
      const edited = stringifyExact(record);
      if (change) assertPairing(before, pairing(JSON.parse(edited) as Json));
      writeRecord(edited);
    }
  }

  for (const line of linesOf(source)) {
    const lineKind = transcript.lineKinds[line.number];
    const change = changes.get(line.number);
    if (lineKind === undefined) throw changed();
    if (lineKind === DAMAGED) {
      write(line.bytes);
      write(NEWLINE);
    } else if (
      lineKind !== BLANK &&
      (change || lineKind === SEVERAL || !copy(line, typeof lineKind === 'string' ? lineKind : undefined))
    ) {
      rewrite(line, change);
    }
  }
  if (pending.size > 0) throw changed();
  for (const record of appended) writeRecord(JSON.stringify(record));
  writeRecord(
    JSON.stringify({
      type: FORK_MARK,
      winnow: { v: FORK_VERSION, source: transcript.sessionId, kind },
      sessionId: id,
    }),
  );
  writeRecord(
    JSON.stringify({ type: 'custom-title', customTitle: titleOf(transcript, label, id), sessionId: id }),
  );
}
