// Reads a log back, for a session that the client copied without the records behind it. No quoted text can hold a
// tag or a heading of the log, so each quotation comes back under the speaker that it had.

import type { Quote } from '../engine/quote.ts';
import { bytesIn, unshortened } from './quoting.ts';
import * as wording from './wording.ts';

export interface Carried {
  quote: Quote;
  /** The id of its original, in the session that the log names. */
  pointer: string;
}

export interface EarlierLog {
  folder: string;
  /** These four are oldest first. A string in the history is a line of the log's own. */
  steering: Carried[];
  changedPaths: string[];
  backgroundLines: string[];
  history: (Carried | string)[];
}

const PART =
  /^<past-(\w+) id="([^"]*)"(?: name="([^"]*)")?(?: note="([^"]*)")?>\n(.*?)\n<\/past-\1>$|^[^\n]+/gms;

function partsOf(section: string): (Carried | string)[] {
  return [...section.matchAll(PART)].flatMap(([line, tag, pointer = '', name = '', note = '', text = '']) => {
    if (tag === undefined) return [line];
    const speaker = wording.speakerIn(tag, name, note);
    return speaker
      ? ([{ quote: { ...speaker, ...unshortened(text) }, pointer }] as (Carried | string)[])
      : [];
  });
}

/** Tasks that were made one by one come back as they were made, so that later updates find them. */
function withTasksApart(item: Carried): Carried[] {
  const { kind, text, end = '' } = item.quote;
  const tasks = kind === 'tasks' ? wording.tasksIn(`${text}\n${end}`) : [];
  if (tasks.length === 0) return [item];
  const event = (kind: Quote['kind'], name: string, text: string): Carried => ({
    ...item,
    quote: { kind, name, text, end: undefined, bytes: bytesIn(text) },
  });
  return tasks.flatMap(({ name, status, subject }) => [
    event('task', name, subject),
    event('task-status', name, status),
  ]);
}

/** Undefined if it has no history that this version can read. */
export function readLog(log: string): EarlierLog | undefined {
  const section = (heading: string): (Carried | string)[] => partsOf(wording.sectionIn(log, heading));
  const history = section(wording.HISTORY_HEADING);
  if (history.length === 0) return undefined;
  const steering = section(wording.STEERING_HEADING);
  const isLine = (part: Carried | string): part is string => typeof part === 'string';
  return {
    folder: wording.folderIn(log),
    steering: steering.toReversed().flatMap((part) => (isLine(part) ? [] : withTasksApart(part))),
    changedPaths: section(wording.FILES_HEADING).filter(isLine).map(wording.pathIn).reverse(),
    backgroundLines: section(wording.BACKGROUND_HEADING).filter(isLine).reverse(),
    history: [...steering.filter(isLine), ...history],
  };
}
