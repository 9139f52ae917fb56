// The head: old rows that stay before the log, since the client goes by what they hold. Those are its announcements,
// and the results of ToolSearch, without which it unloads the tools that they name. Where a row is too large to keep,
// a note makes up for it.

import { ensure, sumOf } from '../../base/lists.ts';
import { bytesOf, type Block } from '../../engine/conversation.ts';
import { isListing } from '../../engine/notices.ts';
import { clipped } from '../../engine/quote.ts';
import { bytesIn } from '../../fold/quoting.ts';
import { NOTE_MARK } from '../protocol.ts';
import { Announcements, type Repeat } from './announcements.ts';
import { rowIdOf, type Records } from './records.ts';

/** About what the model would spend on loading tools again. */
const RELOAD_BYTES = 4000;
/** What the head and the note may add to what the client would send anyway. The log makes room for it. */
const MAX_EXTRA_BYTES = 28_000;
const MAX_RELOAD_CHARS = 2000;

const HEAD_NOTE = `${NOTE_MARK} Anything else that comes before the log is old, and has been acted on. It stays only for the notices or tools that came with it.`;
const REPEAT_NOTE = `${NOTE_MARK} These notices from earlier in the conversation still hold.`;
const LATER_NOTE = `${NOTE_MARK} Some notices of skills, agents or tools are too long to repeat. They come again after your next step.`;
const RELOAD_NOTE = `${NOTE_MARK} These tools are no longer loaded. Load one again with ToolSearch before you call it:`;

export interface Folding {
  /** The whole context's blocks, and those of them that are not in the tail. */
  blocks: readonly Block[];
  old: readonly Block[];
  /** Deferred tools that may have been loaded before this context began. */
  loadedTools: readonly string[];
  requestFollows: boolean;
}

export interface Head {
  head: string[];
  note: string | undefined;
  /** What the head and the note hold that the context would not have had anyway. */
  extraBytes: number;
  /** The listings that the next request has outside the tail and the note. */
  listingBytes: number;
}

const isListed = (block: Block): boolean => block.kind === 'attachment' && isListing(block.type);

/** As many as fit, the shortest first, but in their own order. */
function repeatsWithin(repeats: readonly Repeat[], budgetBytes: number): Repeat[] {
  let room = budgetBytes;
  const shortestFirst = repeats.toSorted((a, b) => a.text.length - b.text.length);
  const fitting = new Set(shortestFirst.filter(({ text }) => (room -= bytesIn(text)) >= 0));
  return repeats.filter((repeat) => fitting.has(repeat));
}

export function headOf({ blocks, old, loadedTools, requestFollows }: Folding, records: Records): Head {
  const announcements = new Announcements(blocks, records);
  // Given the time, the client lists what is on offer now, which after a resume may not be what it listed then.
  const worthOf = (block: Block): number =>
    !requestFollows && isListed(block) ? 0 : announcements.bytesInForce(block);
  const byRow = new Map<string | undefined, Block[]>();
  for (const block of old) ensure(byRow, records.rowOf(block), () => []).push(block);
  const toolsIn = (some: readonly Block[]): string[] => some.flatMap((block) => records.toolsLoadedBy(block));
  const leaving = new Set(old);
  const staysLoaded = new Set(toolsIn(blocks.filter((block) => !leaving.has(block))));

  const head = new Set<string>();
  let extraBytes = 0;
  // Newest first, so that a tool which was loaded twice keeps only its last result.
  for (const own of [...byRow.values()].reverse()) {
    const loadsTools = toolsIn(own).some((tool) => !staysLoaded.has(tool));
    const worthBytes = sumOf(own, worthOf) + (loadsTools ? RELOAD_BYTES : 0);
    if (worthBytes === 0) continue;
    // A result needs its call.
    const calls = own.flatMap((block) =>
      block.kind === 'output' ? old.filter((call) => call.kind === 'call' && call.id === block.callId) : [],
    );
    const all = [...calls.flatMap((call) => byRow.get(rowIdOf(call)) ?? []), ...own];
    const isUnfit = (block: Block): boolean =>
      records.rowOf(block) === undefined ||
      block.kind === 'thinking' ||
      (block.kind === 'summary' && records.holdsLog(block)) ||
      (block.kind === 'call' && (calls.length !== 1 || block !== calls[0])) ||
      announcements.isOutdated(block);
    const costBytes = sumOf(all, (block) => bytesOf(block) - announcements.freeBytes(block));
    if ([...calls, ...all].some(isUnfit) || costBytes >= Math.min(worthBytes, MAX_EXTRA_BYTES - extraBytes))
      continue;
    for (const block of all) {
      leaving.delete(block);
      head.add(records.rowOf(block)!);
    }
    for (const tool of toolsIn(own)) staysLoaded.add(tool);
    extraBytes += costBytes;
  }

  const lost = requestFollows ? announcements.lostWith(leaving) : [];
  const repeated = repeatsWithin(lost, MAX_EXTRA_BYTES - extraBytes);
  const unloaded = [...new Set([...loadedTools, ...toolsIn(old)])].filter((tool) => !staysLoaded.has(tool));
  const parts = [
    ...(head.size > 0 ? [HEAD_NOTE] : []),
    ...(repeated.length > 0 ? [REPEAT_NOTE, ...repeated.map(({ text }) => text)] : []),
    ...(repeated.length < lost.length ? [LATER_NOTE] : []),
    ...(unloaded.length > 0 ? [`${RELOAD_NOTE} ${clipped(unloaded.join(', '), MAX_RELOAD_CHARS)}`] : []),
  ];
  const note = parts.join('\n');
  const listings = old.filter((block) => isListed(block) && !(requestFollows && leaving.has(block)));
  return {
    head: [...head],
    note: note || undefined,
    // The client soon says again what the note repeats, so all of the note is extra.
    extraBytes: extraBytes + bytesIn(note),
    listingBytes: sumOf(listings, (block) => announcements.bytesInForce(block)),
  };
}
