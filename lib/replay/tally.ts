// Adds sheets up, taking each request once, however many files repeat it.

import { basename } from 'node:path';
import { ensure } from '../base/lists.ts';
import { Repeats } from '../transcript/repeats.ts';
import { CELLS, COLUMN, WIDTH, type Boundary, type Evidence, type Sheet } from './sheet.ts';

export interface SessionTally {
  id: string;
  title: string;
  project: string;
  sums: Float64Array;
  /** Its largest cut; or, if none was made, the nearest to paying. */
  boundary?: Boundary;
}

const isBetter = (a: Boundary, b: Boundary): boolean =>
  a.made !== b.made ? a.made : a.made ? a.D > b.D : a.breakEvenTurns < b.breakEvenTurns;

/** The part of a sheet that lies on no conversation. */
function looseOf(sheet: Sheet): Sheet {
  const { simulated, keys, rows, unpriced } = sheet;
  return {
    ...sheet,
    keys: keys.slice(simulated),
    rows: rows.slice(simulated * WIDTH),
    counts: new Float64Array(),
    unpriced: unpriced.filter(([row]) => row >= simulated).map(([row, model]) => [row - simulated, model]),
    boundaries: [],
    evidence: [],
  };
}

export class Tally {
  readonly sessions = new Map<string, SessionTally>();
  readonly cells = new Float64Array(CELLS);
  readonly unpriced = new Map<string, number>();
  readonly evidence: (Evidence & { path: string })[] = [];
  readonly warnings: string[] = [];

  /** The output tokens of each request taken so far. */
  private readonly taken = new Repeats<{ output: number }>();
  /** A session has the first claim on a request, then its subagents, then what lies on no conversation, then copies. */
  private readonly subagents: Sheet[] = [];
  private readonly loose: Sheet[] = [];
  private readonly copies: Sheet[] = [];

  add(sheet: Sheet): void {
    this.warnings.push(...sheet.warnings);
    if (sheet.isCopy) return void this.copies.push(sheet);
    if (sheet.subagent) this.subagents.push(sheet);
    else this.take(sheet, sheet.simulated);
    if (sheet.simulated < sheet.keys.length) this.loose.push(looseOf(sheet));
  }

  finish(): void {
    for (const sheet of this.subagents.splice(0)) this.take(sheet, sheet.simulated);
    for (const sheet of [...this.loose.splice(0), ...this.copies.splice(0)])
      this.take(sheet, sheet.keys.length);
  }

  private take(sheet: Sheet, count: number): void {
    const { keys, rows, counts, title, project } = sheet;
    const session = ensure(this.sessions, sheet.session, (): SessionTally => ({
      id: basename(sheet.session),
      title,
      project,
      sums: new Float64Array(WIDTH),
    }));
    if (!sheet.subagent) Object.assign(session, { title, project });
    const { sums } = session;

    const mine = new Uint8Array(keys.length);
    for (let row = 0; row < count; row++) {
      const start = row * WIDTH;
      const output = rows[start + COLUMN.output]!;
      const before = this.taken.note(keys[row]!, sheet.path, { output });
      if (before === undefined) {
        mine[row] = 1;
        for (let column = 0; column < WIDTH; column++) sums[column]! += rows[start + column]!;
      } else if (output > before.output) {
        // The other file was copied in mid-response.
        const usd = rows[start + COLUMN.outputUsd]! * (1 - before.output / output);
        sums[COLUMN.output]! += output - before.output;
        sums[COLUMN.outputUsd]! += usd;
        sums[COLUMN.usd]! += usd;
        before.output = output;
      }
    }

    for (let at = 0; at < counts.length; at += 3)
      if (mine[counts[at]!]) this.cells[counts[at + 1]!]! += counts[at + 2]!;
    for (const [row, model] of sheet.unpriced)
      if (mine[row]) this.unpriced.set(model, (this.unpriced.get(model) ?? 0) + 1);
    for (const [row, evidence] of sheet.evidence)
      if (mine[row]) this.evidence.push({ ...evidence, path: sheet.path });
    for (const [row, boundary] of sheet.boundaries) {
      if (mine[row] && (!session.boundary || isBetter(boundary, session.boundary)))
        session.boundary = boundary;
    }
  }
}
