// The text that stands in for a removed result. Later thinking may be signed over it, so its wording is
// part of the ledger's format: a change needs a new ledger version.

import { hash } from 'node:crypto';
import type { Result } from './conversation.ts';

export const POINTER_PREFIX = '[winnow:';
const ID_LENGTH = 10;
const SHA_LENGTH = 8;
/** The client shows the model only a preview of Bash output past about 30,000 characters. */
const LONG_BYTES = 28_000;

export interface Pointer {
  /** The session that holds it. */
  session: string;
  toolUseId: string;
  tool: string;
  rule: string;
  bytes: number;
  sha256: string;
}

/** What `winnow recover` takes. It follows the call, because the client may trim a result on the wire. */
export const pointerId = (toolUseId: string): string => hash('sha256', toolUseId).slice(0, ID_LENGTH);

export const pointerTo = ({ call, output }: Result, rule: string, session: string): Pointer => ({
  session,
  toolUseId: call.id,
  tool: call.tool,
  rule,
  bytes: output.bytes,
  sha256: output.sha256,
});

const commandOf = ({ session, toolUseId }: Pointer): string =>
  `winnow recover ${session} ${pointerId(toolUseId)}`;

export function pointerText(pointer: Pointer): string {
  const { rule, bytes, sha256 } = pointer;
  const tool = pointer.tool.replace(/[^\w.-]/g, '_');
  const parts = bytes > LONG_BYTES ? ', long: read it in parts with --lines 1-300' : '';
  const facts = `${rule}, ${bytes} bytes, sha256 ${sha256.slice(0, SHA_LENGTH)}${parts}`;
  return `${POINTER_PREFIX} ${tool} output cut, ${facts}; see ${commandOf(pointer)}]`;
}

/** Follows a "file unchanged" stub that refers to a result which is no longer there. */
export const stubNote = (pointer: Pointer): string =>
  `\n${POINTER_PREFIX} that earlier output was cut; see ${commandOf(pointer)}]`;

const BLANK = { session: '-'.repeat(36), toolUseId: '', tool: '', rule: 'C1', sha256: '0'.repeat(64) };
const FIXED_BYTES = pointerText({ ...BLANK, bytes: 0 }).length - 1;

/** The length of a result's pointer, without writing it in the common case. */
export function pointerBytes({ call, output: { bytes } }: Result): number {
  if (bytes > LONG_BYTES) return pointerText({ ...BLANK, bytes }).length + call.tool.length;
  return FIXED_BYTES + call.tool.length + String(bytes).length;
}

export const STUB_NOTE_BYTES = stubNote({ ...BLANK, bytes: 0 }).length;
