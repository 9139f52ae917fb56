// Gathers the matches of one search, from each file's end backwards, until there are enough.

import { hash } from 'node:crypto';
import { readFileSync, statSync } from 'node:fs';
import { basename } from 'node:path';
import { stringOf } from '../base/json.ts';
import { withFile, type OpenFile } from '../base/lines.ts';
import { sift } from '../base/sieve.ts';
import { blockPointer, recordId, savedOutputPointer } from '../engine/record-pointer.ts';
import { shellCallOf } from '../engine/shell-call.ts';
import type { Decisions } from '../ledger/decisions.ts';
import { entriesOf, type Entry, type EntryKind } from '../transcript/entries.ts';
import { isSubagentName } from '../transcript/locate.ts';
import { recordsOf } from '../transcript/records.ts';
import { FORK_MARK, sourceNamedBy } from '../transcript/stored.ts';
import { Context, CONTEXT_MARKS } from './context.ts';
import { callInBrief } from './describe.ts';
import { entryBefore, type Located } from './lookup.ts';
import type { Fit, Query } from './query.ts';
import type { Source } from './sources.ts';

const CALL_LENGTH = 80;
const MARKS = [...CONTEXT_MARKS, FORK_MARK.slice(-6)];
/** A mark ends a name, so text that only mentions one has no such quote after it. */
const WHOLE_MARK = /(?:_boundary|isCompactSummary|_stripped|-fork)"/;
const OUTSIDE_CONTEXT = ['winnow"', { pattern: /Sidechain"\s*:\s*true/g }];

export interface Match {
  /** What `recover` takes. */
  pointer: string;
  /** The match, with a little of the text around it. */
  text: string;
  kind: EntryKind;
  /** For a call or a result: the tool, and what it was aimed at. */
  call?: string;
  /** In ISO form, as UTC. */
  time?: string;
  subagent: boolean;
  inContext: boolean;
  /** The length of the whole text, and where the match is in it. */
  characters: number;
  offset: number;
}

export interface Wanted {
  query: Query;
  /** Empty for every kind. */
  kinds: readonly EntryKind[];
  /** Whether matches that are still in the context are wanted too. */
  all: boolean;
  /** The id of a log that is searched too, since it is all that is left of its originals. */
  lostLog: string | undefined;
  /** How many matches are enough. */
  enough: number;
  filter: () => Decisions;
}

/** The matches of one strength. */
export class Matches {
  /** By content, since the same text is worth showing once. */
  readonly found = new Map<string, Match>();
  /** Those left out because they are still in the context, by content and time: a copy has its original's. */
  readonly inContext = new Set<string>();
}

/** Its output only repeats other entries. A command line that does more than that has output of its own. */
const onlyLooksBack = ({ tool, input }: NonNullable<Entry['call']>): boolean =>
  !/;|&&|\n/.test(stringOf(input.command) ?? '') && shellCallOf(tool, input).looksBack;

export class Finder {
  readonly phrases = new Matches();
  /** Entries that have all of the words, but not together. */
  readonly scattered = new Matches();
  /** What subagents hold in their own contexts. It never was in the session's, so it matters least. */
  readonly background = new Set<Match>();
  readonly ancestors: string[] = [];
  private readonly wanted: Wanted;

  constructor(wanted: Wanted) {
    this.wanted = wanted;
  }

  get hasEnough(): boolean {
    return this.phrases.found.size >= this.wanted.enough;
  }

  searchTranscript({ path, isOwn, bytes }: Source): void {
    withFile(path, (file) => {
      const context = new Context(file, this.wanted.filter, isSubagentName(basename(path)));
      context.isBehindBoundary = bytes !== undefined;
      for (let end = bytes ?? file.bytes; end > 0 && !this.hasEnough;)
        end = this.searchBack({ ...file, bytes: end }, context, isOwn);
    });
  }

  searchSavedOutput(path: string): void {
    const entry: Entry = { kind: 'result', text: readFileSync(path, 'utf8'), media: [] };
    const { fit, matches, key } = this.judge(entry) ?? {};
    if (!fit || !matches || !key || matches.found.has(key)) return;
    const place = { time: statSync(path).mtime.toISOString(), subagent: false, inContext: false };
    matches.found.set(key, matchOf(savedOutputPointer(basename(path)), entry, fit, place));
  }

  /** Once plenty are known to be in the context, only a fork's stores and subagents' lines can add anything. */
  private isSkimming(context: Context): boolean {
    return this.phrases.inContext.size >= this.wanted.enough && context.isWhole;
  }

  /** Goes back until there are enough matches, or other lines are of interest. Returns the offset that it reached. */
  private searchBack(file: OpenFile, context: Context, isOwn: Source['isOwn']): number {
    const { query } = this.wanted;
    const isSkimming = this.isSkimming(context);
    for (const line of sift(file, [...(isSkimming ? OUTSIDE_CONTEXT : [query.sieve]), ...MARKS])) {
      const mayFit = query.mayFit(line.raw);
      if (!mayFit && !WHOLE_MARK.test(line.raw)) continue;
      for (const { record } of recordsOf(file.path, line)?.reverse() ?? []) {
        if (!isOwn(record)) continue;
        const located = { record, offset: line.offset };
        if (mayFit) this.searchRecord(file, located, context);
        if (context.covers(record)) context.pass(located);
        const ancestor = sourceNamedBy(record);
        if (ancestor) this.ancestors.push(ancestor);
      }
      if (this.hasEnough || isSkimming !== this.isSkimming(context)) return line.offset;
    }
    return 0;
  }

  private judge({ kind, text }: Entry, uuid = ''): { fit: Fit; matches: Matches; key: string } | undefined {
    const { query, kinds, lostLog } = this.wanted;
    // A log only quotes other entries.
    const isWanted = kind === 'log' ? recordId(uuid) === lostLog : kinds.length === 0 || kinds.includes(kind);
    const fit = isWanted && query.fit(text);
    if (!fit) return undefined;
    return { fit, matches: fit.isPhrase ? this.phrases : this.scattered, key: hash('sha1', kind + text) };
  }

  private searchRecord(file: OpenFile, located: Located, context: Context): void {
    const { uuid, timestamp, isSidechain, cwd } = located.record;
    if (typeof uuid !== 'string') return;
    const [time, subagent] = [
      new Date(stringOf(timestamp) ?? NaN).toJSON() ?? undefined,
      isSidechain === true,
    ];
    for (const [part, entry] of [...entriesOf(located.record).entries()].reverse()) {
      const judged = this.judge(entry, uuid);
      if (!judged) continue;
      const { fit, matches, key } = judged;
      const pointer = blockPointer({ record: uuid, part });
      const known = matches.found.get(key);
      // Behind a copy lies its original, whose result no plugin has altered.
      if (known && known.time === time) known.pointer = pointer;
      const instance = `${key} ${time} ${entry.id}`;
      if (known || matches.inContext.has(instance) || matches.found.size >= this.wanted.enough) continue;

      const call =
        entry.kind === 'result' ? entryBefore(file, located.offset, 'call', entry.id!)?.call : entry.call;
      if (call && onlyLooksBack(call)) continue;
      const inContext = !subagent && context.holds(entry, located);
      if (inContext && !this.wanted.all) matches.inContext.add(instance);
      else {
        const place = {
          call: call && callInBrief(call, stringOf(cwd) ?? '', CALL_LENGTH),
          time,
          subagent,
          inContext,
        };
        const match = matchOf(pointer, entry, fit, place);
        matches.found.set(key, match);
        if (subagent && (!context.covers(located.record) || context.holds(entry, located)))
          this.background.add(match);
      }
    }
  }
}

function matchOf(
  pointer: string,
  { kind, text }: Entry,
  { excerpt, offset }: Fit,
  place: Pick<Match, 'call' | 'time' | 'subagent' | 'inContext'>,
): Match {
  return { pointer, text: excerpt, kind, ...place, characters: text.length, offset };
}
