// The text that stands in for a cut result. Later thinking may be signed over it, so its wording is
// part of the ledger's format: a change needs a new ledger version.

import { hash } from 'node:crypto';
import type { Result } from './conversation.ts';

export const POINTER_PREFIX = '[winnow:';
/** How a fold's log starts. Sessions hold logs, so this must not change. */
export const LOG_OPENING = '[winnow fold]';
const ID_LENGTH = 10;
export const SHA_LENGTH = 8;
/** The client shows the model only a preview of Bash output past about 30,000 characters. */
const LONG_BYTES = 28_000;

export interface Pointer {
  /** The session that holds it. */
  session: string;
  /** What `winnow recover` takes. */
  id: string;
  toolUseId: string;
  tool: string;
  rule: string;
  bytes: number;
  sha256: string;
}

export const isLog = (text: string): boolean => text.startsWith(LOG_OPENING);

/** The session that a log's commands name. They come before anything that it quotes. */
export const sessionNamedIn = (log: string): string | undefined =>
  /^ {2}winnow search ([\w.-]*)/m.exec(log)?.[1];

const shortHash = (text: string): string => hash('sha256', text).slice(0, ID_LENGTH);

/** Some gateways reuse call ids, so a pointer's id follows from the content's hash as well. */
export const pointerId = (toolUseId: string, sha256: string): string => shortHash(`${toolUseId} ${sha256}`);

/** The id in the pointers that 0.1.0 wrote. It can stand for several results. */
export const callOnlyId = (toolUseId: string): string => shortHash(toolUseId);

export const pointerTo = ({ call, output }: Result, rule: string, session: string): Pointer => ({
  session,
  id: pointerId(call.id, output.sha256),
  toolUseId: call.id,
  tool: call.tool,
  rule,
  bytes: output.bytes,
  sha256: output.sha256,
});

const commandOf = ({ session, id }: Pointer): string => `winnow recover ${session} ${id}`;

export function pointerText(pointer: Pointer): string {
  const { rule, bytes, sha256 } = pointer;
  const tool = pointer.tool.replace(/[^\w.-]/g, '_');
  const parts = bytes > LONG_BYTES ? ', long: read it in parts with --lines 1-300' : '';
  const facts = `${rule}, ${bytes} bytes, sha256 ${sha256.slice(0, SHA_LENGTH)}${parts}`;
  return `${POINTER_PREFIX} ${tool} output cut, ${facts}; see ${commandOf(pointer)}]`;
}

/** What the text of a result's pointer says of it. `sha256` is only the start of the hash. */
export function readPointer(text: string): Pick<Pointer, 'session' | 'id' | 'sha256'> | undefined {
  const [, sha256, session, id] =
    /^\[winnow: .*? sha256 (\w+).*?; see winnow recover (\S+) (\w+)]/.exec(text) ?? [];
  return sha256 && session && id ? { session, id, sha256 } : undefined;
}

/** Follows a "file unchanged" stub that refers to a result which is no longer there. */
export const stubNote = (pointer: Pointer): string =>
  `\n${POINTER_PREFIX} that earlier output was cut; see ${commandOf(pointer)}]`;

const BLANK = {
  session: '-'.repeat(36),
  id: shortHash(''),
  toolUseId: '',
  tool: '',
  rule: 'C1',
  sha256: '0'.repeat(64),
};
const FIXED_BYTES = pointerText({ ...BLANK, bytes: 0 }).length - 1;

/** The length of a result's pointer, without writing it in the common case. */
export function pointerBytes({ call, output: { bytes } }: Result): number {
  if (bytes > LONG_BYTES) return pointerText({ ...BLANK, bytes }).length + call.tool.length;
  return FIXED_BYTES + call.tool.length + String(bytes).length;
}

export const STUB_NOTE_BYTES = stubNote({ ...BLANK, bytes: 0 }).length;
