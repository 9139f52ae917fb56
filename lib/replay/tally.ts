// Adds rows up by session, taking each request once, however many files repeat it.

import { basename, dirname } from 'node:path';
import { ensure } from '../base/lists.ts';
import { inProject } from '../transcript/locate.ts';
import { Repeats } from '../transcript/repeats.ts';
import { Bill, dayOf } from './bill.ts';
import { Trace } from './curve.ts';
import { Habits } from './habits.ts';
import { placeOf } from './kinds.ts';
import {
  addAmounts,
  noAmounts,
  type Amounts,
  type Evidence,
  type FileRows,
  type RequestRow,
  type WeighedCut,
} from './rows.ts';
import { noSaved, type Saved } from './savings/saved.ts';
import { Listings } from './unused.ts';

/** Which requests count. Those outside the dates still shape the simulation. */
export interface Scope {
  since?: number;
  until?: number;
  project?: string;
}

export interface SessionTally {
  id: string;
  title: string;
  project: string;
  amounts: Amounts;
  bill: Bill;
  trace: Trace;
  /** Its largest cut; or, if none was made, the nearest to paying. */
  weighedCut?: WeighedCut;
}

const [RESULTS, LISTINGS] = [placeOf('results'), placeOf('listings')];

const isBetter = (a: WeighedCut, b: WeighedCut): boolean =>
  a.made !== b.made ? a.made : a.made ? a.D > b.D : a.breakEvenTurns < b.breakEvenTurns;

export class Tally {
  readonly sessions = new Map<string, SessionTally>();
  readonly evidence: (Evidence & { path: string })[] = [];
  readonly warnings: string[] = [];
  readonly habits = new Habits();
  readonly listings = new Listings();
  readonly savedByDay = new Map<string | null, Saved>();
  /** From every file, whatever the scope. */
  readonly joinedLines = new Set<number>();

  private readonly scope: Scope;
  /** The output tokens of each request taken so far. */
  private readonly taken = new Repeats<{ output: number }>();
  /** A session has the first claim on a request, then its subagents, then what lies on no conversation, then copies. */
  private readonly subagents: FileRows[] = [];
  private readonly unsimulated: FileRows[] = [];
  private readonly copies: FileRows[] = [];

  constructor(scope: Scope) {
    this.scope = scope;
  }

  add(file: FileRows): void {
    const { project } = this.scope;
    for (const line of file.joinedLines ?? []) this.joinedLines.add(line);
    if (project !== undefined && !inProject(project, dirname(file.session), file.cwd)) return;
    this.warnings.push(...file.warnings);
    if (file.isCopy) return void this.copies.push(file);
    const part = (simulated: boolean): FileRows => ({
      ...file,
      rows: file.rows.filter((row) => row.simulated === simulated),
    });
    if (file.subagent) this.subagents.push(part(true));
    else this.take(part(true));
    this.unsimulated.push({ ...part(false), stretches: [], used: [] });
  }

  finish(): void {
    // A fork comes before the forks of it, which may have undone what its requests were sent with.
    this.copies.sort((a, b) => a.forkDepth - b.forkDepth);
    for (const files of [this.subagents, this.unsimulated, this.copies])
      for (const file of files.splice(0)) this.take(file);
  }

  private isInDates({ at }: RequestRow): boolean {
    const { since, until } = this.scope;
    return (since === undefined || at >= since) && (until === undefined || at < until);
  }

  private take(file: FileRows): void {
    const { path, title } = file;
    const project = file.cwd?.split(/[\\/]/).at(-1) ?? basename(dirname(file.session));
    const session = ensure(this.sessions, file.session, (): SessionTally => ({
      id: basename(file.session),
      title,
      project,
      amounts: noAmounts(),
      bill: new Bill(),
      trace: new Trace(),
    }));
    if (!file.subagent) Object.assign(session, { title, project });

    const [resultsUsd, listingsUsd] = [file.stretches.map(() => 0), file.stretches.map(() => 0)];
    for (const row of file.rows) {
      this.habits.note(row);
      if (!this.isInDates(row)) continue;
      const { amounts, spend, weighedCut, evidence = [] } = row;
      const { output } = amounts.tokens;
      const before = this.taken.note(row, path, { output });
      if (!before) {
        addAmounts(session.amounts, amounts);
        session.bill.add(row);
        if (amounts.saved) addAmounts(ensure(this.savedByDay, dayOf(row.at), noSaved), amounts.saved);
        session.trace.add(row, amounts.subagentRequests === 0);
        if (spend) {
          resultsUsd[spend.stretch]! += spend.contextUsd[RESULTS]!;
          listingsUsd[spend.stretch]! += spend.contextUsd[LISTINGS]! + (spend.miss?.listingsUsd ?? 0);
        }
        for (const each of evidence) this.evidence.push({ ...each, path });
        if (weighedCut && (!session.weighedCut || isBetter(weighedCut, session.weighedCut)))
          session.weighedCut = weighedCut;
      } else if (output > before.output) {
        // The other file was copied in mid-response.
        const usd = amounts.outputUsd * (1 - before.output / output);
        session.amounts.tokens.output += output - before.output;
        session.amounts.outputUsd += usd;
        session.amounts.usd += usd;
        session.amounts.subagentUsd += usd * amounts.subagentRequests;
        session.bill.addOutput(row, usd);
        session.trace.addAside(row.at, usd);
        before.output = output;
      }
    }
    for (const [index, usd] of resultsUsd.entries())
      if (usd > 0) session.bill.addResults(usd, file.stretches[index]!.results);
    this.listings.note(dirname(file.session), project, file);
    this.listings.charge(dirname(file.session), file, listingsUsd);
  }
}
