// The log's sections on the present: what steers the work, which files were changed, and what may still be running.

import { newestBefore, type Chronicle, type Quoted } from './chronicle.ts';
import { bytesIn } from './quoting.ts';
import { shareOut, type Claim } from './share.ts';
import * as wording from './wording.ts';

/** How many task updates, skills or changes a fold looks back through, so that its work is bounded. */
const LOOK_BACK = 2000;
/** Instructions with less than this left of them mislead more than they help. */
const FLOOR_BYTES = 4000;
/** The share of the budget for naming what did not fit. */
const LEFT_OUT_SHARE = 0.04;

/** The newest list that was written whole, or the tasks that were made one by one, as they now stand. */
function taskList({ taskEvents }: Chronicle, step: number): Quoted | undefined {
  const statuses = new Map<string, string>();
  const subjects = new Map<string, string>();
  const lines: string[] = [];
  let newest: Quoted | undefined;
  for (const event of newestBefore(taskEvents, step, LOOK_BACK)) {
    const { kind, name, text } = event.quote;
    if (kind === 'tasks') {
      if (newest) break;
      return event;
    }
    newest ??= event;
    if (kind !== 'task') {
      const updates = kind === 'task-status' ? statuses : subjects;
      if (!updates.has(name)) updates.set(name, text);
      continue;
    }
    const status = statuses.get(name) ?? 'pending';
    // The client numbers tasks afresh once all are done.
    statuses.set(name, 'deleted');
    if (status !== 'deleted') lines.push(wording.taskLine(name, status, subjects.get(name) ?? text));
  }
  if (!newest || lines.length === 0) return undefined;
  const text = lines.reverse().join('\n');
  return { ...newest, quote: { kind: 'tasks', name: '', text, end: undefined, bytes: bytesIn(text) } };
}

/** The newest summary, and any that it left in the context because it covers only what came after. */
function summariesInForce({ summaries, outlived }: Chronicle, step: number): Quoted[] {
  const inForce: Quoted[] = [];
  for (const summary of newestBefore(summaries, step, LOOK_BACK)) {
    const newer = inForce.at(-1);
    if (newer && newer.block !== summary.block && !outlived.has(summary.block)) break;
    inForce.push(summary);
  }
  return inForce;
}

function newestGuides({ guides }: Chronicle, step: number): Quoted[] {
  const byName = new Map<string, Quoted>();
  for (const guide of newestBefore(guides, step, LOOK_BACK)) {
    const key = `${guide.quote.kind} ${guide.quote.name}`;
    if (!byName.has(key)) byName.set(key, guide);
  }
  return [...byName.values()];
}

/** As many of the lines as fit, and `more` if that is not all of them. */
function linesWithin(lines: Iterable<string>, more: string, budgetBytes: number): string {
  let text = '';
  let room = budgetBytes - bytesIn(more);
  if (room < 0) return '';
  for (const line of lines) {
    if ((room -= bytesIn(line)) < 0) return text + more;
    text += line;
  }
  return text;
}

/** Something that steers the work, and how much of it a log holds. */
export interface Steering {
  kind: string;
  name: string;
  kept: 'whole' | 'shortened' | 'leftOut';
}

export function steeringSection(
  chronicle: Chronicle,
  step: number,
  budgetBytes: number,
): { text: string; steering: Steering[] } {
  const tasks = taskList(chronicle, step);
  const wanted = [
    ...(tasks ? [tasks] : []),
    ...newestBefore(chronicle.plans, step, 1),
    ...summariesInForce(chronicle, step),
    ...newestGuides(chronicle, step),
  ];
  function* claims(): Generator<Claim> {
    for (const item of wanted) yield { bytes: wording.quotationOf(item).bytes, floorBytes: FLOOR_BYTES };
  }
  const room = budgetBytes - bytesIn(wording.STEERING_HEADING);
  const sizes = [...shareOut(claims(), room * (1 - LEFT_OUT_SHARE)).values()];
  let text = sizes.map((bytes, index) => wording.quotationOf(wanted[index]!).within(bytes)).join('');
  const leftOut = wanted.slice(sizes.length).map(wording.leftOutLine);
  text += linesWithin(leftOut, wording.MORE_STEERING, room - bytesIn(text));
  const steering = wanted.map((item, index): Steering => {
    const { kind, name } = item.quote;
    const bytes = sizes[index];
    if (bytes === undefined) return { kind, name, kept: 'leftOut' };
    return { kind, name, kept: wording.quotationOf(item).isWholeIn(bytes) ? 'whole' : 'shortened' };
  });
  return { text: text && wording.STEERING_HEADING + text, steering };
}

export function filesSection({ changes }: Chronicle, entries: number, budgetBytes: number): string {
  const files = new Set<string>();
  let seen = 0;
  for (const { path } of newestBefore(changes, entries, LOOK_BACK)) {
    files.add(path);
    seen++;
  }
  function* lines(): Generator<string> {
    for (const path of files) yield wording.changeLine(path);
    if (seen === LOOK_BACK) yield wording.MORE_FILES;
  }
  const text = linesWithin(lines(), wording.MORE_FILES, budgetBytes - bytesIn(wording.FILES_HEADING));
  return text && wording.FILES_HEADING + text;
}

export function backgroundSection(
  { backgroundEvents }: Chronicle,
  step: number,
  budgetBytes: number,
): string {
  // The newest event counts: an agent can be resumed, and older clients use an id again.
  const newest = new Map<string, string | undefined>();
  for (const { id, line } of newestBefore(backgroundEvents, step, LOOK_BACK))
    if (!newest.has(id)) newest.set(id, line);
  const lines = [...newest.values()].filter((line) => line !== undefined);
  if (lines.length === 0) return '';
  const text = linesWithin(lines, wording.MORE_BACKGROUND, budgetBytes - bytesIn(wording.BACKGROUND_HEADING));
  return text && wording.BACKGROUND_HEADING + text;
}
