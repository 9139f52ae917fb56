// Finds text in all that has left a session's context.

import type { Decisions } from '../ledger/decisions.ts';
import { Ledger } from '../ledger/ledger.ts';
import { Finder, type Match } from '../recall/finder.ts';
import { lineageOf, lossOf } from '../recall/origins.ts';
import { Query } from '../recall/query.ts';
import { ancestorsOf, savedOutputs, subagentSources, transcriptFor } from '../recall/sources.ts';
import type { SearchResult } from '../report/recall.ts';
import type { EntryKind } from '../transcript/entries.ts';
import { chosenSession, ledgerPath, type CommonOptions } from './inputs.ts';

const DEFAULT_LIMIT = 15;
/** Counting stops this far past the matches that are shown, so that a common word is no slower than a rare one. */
const MOST_COUNTED = 200;

export interface SearchOptions extends Omit<CommonOptions, 'prices'> {
  /** Only these kinds of entry. */
  kinds?: readonly EntryKind[];
  limit?: number;
  /** Pass over this many matches first. */
  skip?: number;
  /** Also search what is still in the context. */
  all?: boolean;
}

const byTime = (a: Match, b: Match): number => Date.parse(b.time ?? '') - Date.parse(a.time ?? '') || 0;

export function search(session: string, text: string, options: SearchOptions = {}): SearchResult {
  const { kinds = [], limit = DEFAULT_LIMIT, skip = 0, all = false } = options;
  const ledger = ledgerPath(options);
  const enough = skip + limit + MOST_COUNTED;
  let decisions: Decisions | undefined;
  const filter = (): Decisions => (decisions ??= new Ledger(ledger).decisions);
  const query = new Query(text);
  const { transcripts, lost } = lineageOf(transcriptFor(session, (name) => chosenSession(name, options)));
  if (lost) options.onWarning?.(`${lossOf(lost)}; of that part, only the log is searched`);
  const finder = new Finder({ query, kinds, all, lostLog: lost?.pointer, enough, filter });

  for (const transcript of transcripts) finder.searchTranscript({ ...transcript, isOwn: () => true });
  for (const { path, bytes } of transcripts) {
    // A search of an origin stops short of its last records, which name its own source.
    const ancestors = bytes === undefined ? finder.ancestors : ancestorsOf(path);
    for (const saved of savedOutputs(path, ancestors)) if (!finder.hasEnough) finder.searchSavedOutput(saved);
    for (const source of subagentSources(path, ancestors))
      if (!finder.hasEnough) finder.searchTranscript(source);
  }

  const { phrases, scattered, background } = finder;
  const byRelevance = (a: Match, b: Match): number =>
    Number(background.has(a)) - Number(background.has(b)) || byTime(a, b);
  const isPhrase = phrases.found.size + phrases.inContext.size > 0 || scattered.found.size === 0;
  const { found, inContext } = isPhrase ? phrases : scattered;
  return {
    matches: [...found.values()].sort(byRelevance).slice(skip, skip + limit),
    isPhrase,
    more: Math.max(0, found.size - skip - limit),
    inContext: inContext.size,
    countedAll: found.size < enough && inContext.size < enough,
  };
}
