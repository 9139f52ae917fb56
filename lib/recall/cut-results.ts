// A pointer back to its text: from a fork's own store, or from the client's transcript of a filtered session.

import { Failure } from '../base/errors.ts';
import { projectsFolder } from '../base/paths.ts';
import { callOnlyId, pointerId } from '../engine/pointer.ts';
import { Ledger } from '../ledger/ledger.ts';
import { findTranscripts, idOf, newestFirst, UnknownSession } from '../transcript/locate.ts';
import { findResults, mayHoldResult, type WrittenResult } from '../transcript/results.ts';
import { subagentSources, type Locate } from './sources.ts';

const HASH_PREFIX = /^[\da-f]{8,64}$/;

interface Query {
  pointer: string;
  /** What the pointer may call its session: an id, the start of one, or `latest`. */
  sessionNames: string[];
  ledgerPath: string;
}

interface Source {
  path: string;
  /** Whether a result in this file is certainly the named session's. */
  isOwn: (result: WrittenResult) => boolean;
  /** Some other file's trouble is not this recovery's. */
  mustOpen?: boolean;
}

/** Its id, or the start of the hash that it shows. Either can stand for only one text. */
const namesContent = (pointer: string, toolUseId: string, sha256: string): boolean =>
  pointerId(toolUseId, sha256) === pointer || (HASH_PREFIX.test(pointer) && sha256.startsWith(pointer));

const namesCall = (pointer: string, toolUseId: string): boolean =>
  toolUseId === pointer || callOnlyId(toolUseId) === pointer;

function resultsNamed(
  { path, mustOpen }: Source,
  pointer: string,
  mayHold: typeof mayHoldResult,
): WrittenResult[] {
  const isNamed = ({ toolUseId, sha256, trimmedSha256 }: WrittenResult): boolean =>
    namesCall(pointer, toolUseId) ||
    [sha256, trimmedSha256].some((sha) => namesContent(pointer, toolUseId, sha));
  try {
    return findResults(path, isNamed, { mayHold });
  } catch (error) {
    if (mustOpen) throw error;
    return [];
  }
}

/** The filter's pointers are made from the text on the wire, which the client has trimmed. */
const byContent = (results: WrittenResult[], pointer: string): WrittenResult | undefined =>
  results.find(({ toolUseId, sha256 }) => namesContent(pointer, toolUseId, sha256)) ??
  results.find(({ toolUseId, trimmedSha256 }) => namesContent(pointer, toolUseId, trimmedSha256));

/** The hashes that the session's pointers to these calls show, from the forks that carry them and from the ledger. */
function hashesShown(results: WrittenResult[], { pointer, sessionNames, ledgerPath }: Query): string[] {
  const { decisions } = new Ledger(ledgerPath);
  const calls = new Set(results.map(({ toolUseId }) => toolUseId));
  const inForks = results.flatMap(({ pointers }) => pointers).filter(({ id }) => id === pointer);
  const inLedger = [...calls]
    .flatMap((id) => (id === pointer ? [] : decisions.about(id)))
    .filter(({ v, event }) => v === 1 && (event === 'drop' || event === 'cut'));
  return [...inForks, ...inLedger]
    .filter(({ session }) => sessionNames.some((name) => session.startsWith(name)))
    .flatMap(({ sha256 }) => sha256 ?? []);
}

/** A call id, or a pointer of 0.1.0, may fit several results, and those of other sessions too. */
function byCall(results: WrittenResult[], own: WrittenResult[], query: Query): string | undefined {
  if (results.length === 0) return undefined;
  const shown = hashesShown(results, query);
  const isShown = ({ sha256, trimmedSha256 }: WrittenResult): boolean =>
    shown.some((start) => sha256.startsWith(start) || trimmedSha256.startsWith(start));
  // What a fork has stored comes first: the same call may have another result, on an abandoned branch.
  const stored = own.filter(({ pointers }) => pointers.length > 0);
  const fitting = shown.length > 0 ? results.filter(isShown) : stored.length > 0 ? stored : own;
  const texts = new Set(fitting.map(({ text }) => text));
  if (texts.size > 1) {
    throw new Failure(
      `"${query.pointer}" fits ${texts.size} different results, because their calls share an id; ` +
        'in its place, give the 8 characters that follow "sha256" in the pointer',
    );
  }
  return fitting[0]?.text;
}

function search(sources: Source[], query: Query): string | undefined {
  const { pointer } = query;
  const [all, own]: [WrittenResult[], WrittenResult[]] = [[], []];
  for (const source of sources) {
    // A fork's line shows the pointer, which is quick to find. A filtered session's shows only that it has a result.
    const stored = byContent(
      resultsNamed(source, pointer, (line) => line.includes(`${pointer}]`)),
      pointer,
    );
    if (stored) return stored.text;
    const results = resultsNamed(source, pointer, mayHoldResult);
    const exact = byContent(results, pointer);
    if (exact) return exact.text;
    all.push(...results);
    own.push(...results.filter(source.isOwn));
  }
  return byCall(all, own, query);
}

const sourcesOf = (path: string): Source[] => [
  { path, isOwn: () => true, mustOpen: true },
  ...subagentSources(path, []),
];

/** A later fork or a copy carries its older pointers, so it still answers for a session that the client has deleted. */
const everySource = (session: string): Source[] =>
  findTranscripts([projectsFolder()])
    .files.sort(newestFirst)
    .map(({ path }) => ({ path, isOwn: ({ sessionId }) => sessionId === session }));

export function cutResult(session: string, pointer: string, ledgerPath: string, locate: Locate): string {
  const query = { pointer, sessionNames: [session], ledgerPath };
  let path: string;
  try {
    path = locate(session);
  } catch (error) {
    const text = error instanceof UnknownSession ? search(everySource(session), query) : undefined;
    if (text === undefined) throw error;
    return text;
  }
  const text =
    search(sourcesOf(path), { ...query, sessionNames: [session, idOf(path)] }) ??
    (session === 'latest' ? search(everySource(session), query) : undefined);
  if (text === undefined) throw new Failure(`no pointer "${pointer}" in ${path}`);
  return text;
}
