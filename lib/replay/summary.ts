// A file's rows in three layers, so that a tally can leave the larger two unread: a summary, outlines, and the rows.
// Each is plain data, which can cross threads and be stored. None depends on the dates that were asked for.

import { crc32 } from 'node:zlib';
import { dayOf } from './bill.ts';
import type { TraceLists } from './curve.ts';
import { habitsIn, type FileHabits, type Sample } from './habits.ts';
import type { FileRows, RequestRow, Stretch } from './rows.ts';
import { totalsOf, type Totals } from './totals.ts';
import { offerIn, type Offer } from './unused.ts';

/** The rows of a file that have one claim to their requests: those that were simulated, the others, or a copy's. */
export interface Part {
  isUnsimulated: boolean;
  /** Checksums of the requests' keys. A request whose checksum is not repeated is in no other file. */
  checksums: Uint32Array;
  /** The first and last time in each local day that `totals` names. */
  days: Map<string | null, [from: number, to: number]>;
  habits: FileHabits;
  /** When its last simulated request was sent, if it lists skills, agents or servers. */
  offeredAt: number | undefined;
  totals: Totals;
}

export interface FileSummary extends Omit<FileRows, 'rows' | 'stretches'> {
  parts: Part[];
}

/** What decides whether a request counts. */
export type Claim = [key: string, witnesses: string[] | undefined, at: number, outputTokens: number];

/** The rest of a part, short of its rows. */
export interface Outline {
  trace: TraceLists;
  samples: Sample[];
  offer: Offer['tokens'] | undefined;
}

export interface PartRows {
  rows: RequestRow[];
  stretches: Stretch[];
}

/** The functions give one item for each part. */
export interface SummedFile {
  summary: FileSummary;
  claims(): Claim[][];
  outlines(): Outline[];
  rows(): PartRows[];
}

function daysOf(rows: readonly RequestRow[]): Part['days'] {
  const days: Part['days'] = new Map();
  for (const { at } of rows) {
    const day = dayOf(at);
    const [from, to] = days.get(day) ?? [at, at];
    days.set(day, [Math.min(from, at), Math.max(to, at)]);
  }
  return days;
}

export function summed({ rows: all, stretches, ...file }: FileRows): SummedFile {
  const others = file.isCopy ? [] : all.filter((row) => !row.simulated);
  const partRows = [{ rows: file.isCopy ? all : all.filter((row) => row.simulated), stretches }];
  if (others.length > 0) partRows.push({ rows: others, stretches: [] });
  const outlines: Outline[] = [];
  const parts = partRows.map(({ rows, stretches }, place): Part => {
    const { totals, trace } = totalsOf(rows, stretches);
    const { habits, samples } = habitsIn(rows);
    const offer = file.subagent ? undefined : offerIn(rows, stretches);
    outlines.push({ trace, samples, offer: offer?.tokens });
    const checksums = Uint32Array.from(rows, ({ key }) => crc32(key));
    return { isUnsimulated: place > 0, checksums, days: daysOf(rows), habits, offeredAt: offer?.at, totals };
  });
  return {
    summary: { ...file, parts },
    claims: () =>
      partRows.map(({ rows }) =>
        rows.map((row) => [row.key, row.witnesses, row.at, row.amounts.tokens.output]),
      ),
    outlines: () => outlines,
    rows: () => partRows,
  };
}
