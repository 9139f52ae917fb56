// The history that the client is handed in the place of its own.

import { NOTE_MARK, type Fold } from '../protocol.ts';
import type { Row } from './client.ts';

const CARRY_ON = `${NOTE_MARK} The earlier conversation was folded into the log above. Carry on with the work in hand.`;

const said = (text: string): Row => ({ role: 'user', text, toolUses: [] });

/** The client shows a thinking block as a reply with nothing in it. */
const isThinking = ({ role, text, toolUses }: Row): boolean =>
  role === 'assistant' && text === '' && toolUses.length === 0;

/** Rows that stay are handed back untouched: the client rebuilds any other, and loses what is attached to it. */
export function foldedRows(rows: readonly Row[], fold: Fold, requestFollows: boolean): Row[] {
  const head = rows.filter(({ handle }) => fold.head.includes(handle!));
  const note = fold.note === undefined ? [] : [said(fold.note)];
  const tail = rows.slice(fold.tailFrom).filter((row) => !isThinking(row));
  // The API refuses a turn that is still open without its thinking. A message from the user closes the turn.
  const mustClose = requestFollows && Boolean(tail.at(-1)?.toolResults?.length);
  return [
    // A conversation has to start with the user.
    ...(head[0]?.role === 'assistant' ? [...note, ...head] : [...head, ...note]),
    said(fold.log),
    ...tail,
    ...(mustClose ? [said(CARRY_ON)] : []),
  ];
}
