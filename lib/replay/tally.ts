// Adds files up by session, taking each request once, however many files repeat it. It always adds a file's rows
// first and then the files, so every sum is the same whether a file's totals are fresh or from the cache.

import { basename, dirname } from 'node:path';
import { ensure } from '../base/lists.ts';
import { inProject } from '../transcript/locate.ts';
import { Bill, dayOf, type BillSums } from './bill.ts';
import { Counter, type Dates } from './counting.ts';
import { Trace, type TraceLists } from './curve.ts';
import { habitsOf, type Habits } from './habits.ts';
import { projectNames } from './project-names.ts';
import { addAmounts, noAmounts, type Amounts, type Evidence, type WeighedCut } from './rows.ts';
import { noSaved, type Saved } from './savings/saved.ts';
import type { Outline, Part, SummedFile } from './summary.ts';
import { betterCut, totalsOf, type Totals } from './totals.ts';
import { Listings } from './unused.ts';

/** Which requests count. Those outside the dates still shape the simulation. */
export interface Scope extends Dates {
  project?: string;
}

export interface SessionTally {
  id: string;
  title: string;
  /** The last part of its working directory, and the name of the folder of transcripts that it lies in. */
  project: string;
  folderName: string;
  amounts: Amounts;
  /** Its largest cut; or, if none was made, the nearest to paying. */
  weighedCut?: WeighedCut;
}

export interface DetailedSession extends SessionTally {
  bill: Bill;
  trace: Trace;
}

export interface Tally {
  /** Those that hold a request. */
  sessions: SessionTally[];
  /** The first few, costliest first. */
  costliest: DetailedSession[];
  bill: Bill;
  evidence: (Evidence & { path: string })[];
  warnings: string[];
  habits: Habits;
  listings: Listings;
  savedByDay: Map<string | null, Saved>;
  /** From every file, whatever the scope. */
  joinedLines: Set<number>;
}

interface FilePart {
  file: SummedFile;
  part: Part;
  place: number;
}

interface Growing extends Omit<SessionTally, 'amounts'> {
  amounts?: Amounts;
  details: { bill: BillSums; trace: () => TraceLists }[];
}

const COSTLY_SESSIONS = 10;

/**
 * A session has the first claim on a request, then its subagents, then what lies on no conversation, then copies.
 * A fork comes before the forks of it, which may have undone what its requests were sent with.
 */
const rankOf = ({ file: { summary }, part }: FilePart): number =>
  summary.isCopy ? 3 + summary.forkDepth : part.isUnsimulated ? 2 : Number(summary.subagent);

const outlineOf = ({ file, place }: FilePart): Outline => file.outlines()[place]!;

/** False if the part was summed in another time zone, where its days began at other times. */
function hasLocalDays({ days }: Part): boolean {
  for (const [day, [from, to]] of days) if (dayOf(from) !== day || dayOf(to) !== day) return false;
  return true;
}

function countedIn(
  each: FilePart,
  counter: Counter,
): { totals: Totals; trace: () => TraceLists } | undefined {
  const { file, part, place } = each;
  const counted = counter.count(part, file.summary.path, () => file.claims()[place]!);
  if (counted === 'none') return undefined;
  if (counted === 'all' && hasLocalDays(part))
    return { totals: part.totals, trace: () => outlineOf(each).trace };
  const { rows, stretches } = file.rows()[place]!;
  const { totals, trace } = totalsOf(rows, stretches, counted === 'all' ? undefined : counted);
  return { totals, trace: () => trace };
}

function detailed({ details, amounts = noAmounts(), ...session }: Growing): DetailedSession {
  const [bill, trace] = [new Bill(), new Trace()];
  for (const detail of details) {
    bill.addBill(detail.bill);
    trace.addTrace(detail.trace());
  }
  return { ...session, amounts, bill, trace };
}

const partsOf = (files: readonly SummedFile[]): FilePart[] =>
  files
    .flatMap((file) => file.summary.parts.map((part, place): FilePart => ({ file, part, place })))
    .sort((a, b) => rankOf(a) - rankOf(b));

/** It takes the files' totals for its own, so a file can be tallied only once. */
export function tallyOf(all: readonly SummedFile[], scope: Scope): Tally {
  const files = all.filter(
    ({ summary: { session, cwd } }) =>
      scope.project === undefined || inProject(scope.project, dirname(session), cwd),
  );
  const parts = partsOf(files);
  const names = projectNames(parts.map(({ file }) => file.summary));
  const counter = new Counter(
    scope,
    parts.map(({ part }) => part),
  );
  const growing = new Map<string, Growing>();
  const [bill, listings] = [new Bill(), new Listings()];
  const savedByDay: Tally['savedByDay'] = new Map();
  const evidence: Tally['evidence'] = [];

  for (const each of parts) {
    const { summary } = each.file;
    const { path, title } = summary;
    const folder = dirname(summary.session);
    const project = summary.cwd?.split(/[\\/]/).at(-1) ?? basename(folder);
    const session = ensure(growing, summary.session, (): Growing => ({
      id: basename(summary.session),
      title,
      project,
      folderName: names.get(folder)!,
      details: [],
    }));
    if (!summary.subagent) Object.assign(session, { title, project });
    listings.note(folder, session.folderName, summary, each.part.offeredAt, () => outlineOf(each).offer!);

    const counted = countedIn(each, counter);
    if (!counted) continue;
    const { totals, trace } = counted;
    if (session.amounts) addAmounts(session.amounts, totals.amounts);
    else session.amounts = totals.amounts;
    session.weighedCut = betterCut(session.weighedCut, totals.weighedCut);
    session.details.push({ bill: totals.bill, trace });
    bill.addBill(totals.bill);
    listings.charge(folder, totals.listingsUsd);
    for (const [day, saved] of totals.savedByDay) addAmounts(ensure(savedByDay, day, noSaved), saved);
    for (const item of totals.evidence) evidence.push({ ...item, path });
  }
  listings.finish();

  const sessions = [...growing.values()].filter(
    (session): session is Growing & SessionTally =>
      session.amounts !== undefined && session.amounts.usd + session.amounts.requests > 0,
  );
  return {
    sessions,
    costliest: sessions
      .toSorted((a, b) => b.amounts.usd - a.amounts.usd)
      .slice(0, COSTLY_SESSIONS)
      .map(detailed),
    bill,
    evidence,
    warnings: files.flatMap(({ summary }) => summary.warnings),
    // Whatever the scope, since advice has to suit the models that the user runs now.
    habits: habitsOf(
      partsOf(all).map((each) => ({ ...each.part.habits, samples: () => outlineOf(each).samples })),
    ),
    listings,
    savedByDay,
    joinedLines: new Set(all.flatMap(({ summary }) => summary.joinedLines ?? [])),
  };
}
