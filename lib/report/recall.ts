// What `search` and `recover` print. A model reads it, so it is short, unwrapped, and ends in the next command.

import type { Match } from '../recall/finder.ts';
import type { Listed, Page } from '../recall/range.ts';
import { counted, plain, quoted, short, whole } from './format.ts';

/** The client shows a model only a preview of a command's output past about 30,000 characters. */
export const PAGE_CHARACTERS = 24_000;
/** How much of a long text is shown before a match. */
const LEAD_CHARACTERS = 2000;
const SMALL_BYTES = 300;

export interface SearchResult {
  /** Newest first, and what never left a subagent's context last. */
  matches: Match[];
  /** False where the words were nowhere together, so that the matches only have them all. */
  isPhrase: boolean;
  /** Matches after these. */
  more: number;
  /** Matches that were left out because they are still in the context. */
  inContext: number;
  /** False where counting stopped early, so that the two counts are lower bounds. */
  countedAll: boolean;
}

const oneLine = (text: string): string => plain(text.replace(/\s+/g, ' ').trim());

function matchLines({
  pointer,
  kind,
  call,
  subagent,
  inContext,
  characters,
  offset,
  time,
  text,
}: Match): string {
  const start = offset > PAGE_CHARACTERS - LEAD_CHARACTERS ? offset - LEAD_CHARACTERS : 0;
  const facts = [
    `${subagent ? "a subagent's " : ''}${kind}${call ? ` of ${call}` : ''}`,
    time && `${time.slice(0, 16).replace('T', ' ')} UTC`,
    characters > text.length && `${short(characters)} characters`,
    inContext && 'still in the context',
  ];
  return `${pointer}${start > 0 ? ` --offset ${start}` : ''}  ${plain(facts.filter(Boolean).join(', '))}\n  ${oneLine(text)}`;
}

/** `command` repeats the search, less any `--skip`. */
export function renderSearch(found: SearchResult, session: string, command: string, skip: number): string {
  const { matches, isPhrase, inContext, countedAll } = found;
  let room = PAGE_CHARACTERS;
  const shown = matches.map(matchLines).filter((lines) => (room -= lines.length) >= 0);
  const more = found.more + matches.length - shown.length;
  const atLeast = countedAll ? '' : 'at least ';
  return [
    shown.length === 0 && `No ${skip > 0 ? 'further ' : ''}match in what has left the context.`,
    shown.length + inContext + skip === 0 &&
      'Try fewer or shorter words. Case does not matter, and the text is not a pattern.',
    shown.length > 0 &&
      (isPhrase
        ? 'Matches, newest first:'
        : 'Those words are nowhere together. These have them all, newest first:'),
    ...shown,
    shown.length > 0 && `\nFor the whole of one: winnow recover ${quoted(session)} ${matches[0]!.pointer}`,
    more > 0 &&
      `Not shown: ${atLeast}${whole(more)} more. Add words or --kind, or go on: ${command} --skip ${skip + shown.length}`,
    inContext > 0 &&
      `Left out: ${atLeast}${counted(inContext, 'match', 'matches')} still in the context, which --all shows.`,
  ]
    .filter(Boolean)
    .join('\n');
}

function listedLine({ pointer, kind, text, bytes, failed }: Listed): string {
  const facts = [failed && 'failed', bytes > SMALL_BYTES && `${short(bytes)} bytes`]
    .filter(Boolean)
    .join(', ');
  return plain(`${pointer}  ${kind}${facts && ` (${facts})`}${text && `: ${text}`}`);
}

export function renderRange({ entries = [], rest }: Partial<Page>, session: string): string {
  const command = `winnow recover ${quoted(session)}`;
  return [
    ...entries.map(listedLine),
    entries[0]
      ? `\nFor the whole of one, and a call's result: ${command} ${entries[0].pointer}`
      : 'That range holds no text.',
    ...(rest
      ? [`For the next ${counted(rest.entries, 'entry', 'entries')}: ${command} ${rest.pointer}`]
      : []),
  ].join('\n');
}

/** As much of a text as a model is shown, to the end of a line where there is one near. */
export function firstPage(text: string): string {
  if (text.length <= PAGE_CHARACTERS) return text;
  const page = text.slice(0, PAGE_CHARACTERS).replace(/\p{Cs}$/u, '');
  const end = page.lastIndexOf('\n') + 1;
  return end > PAGE_CHARACTERS / 2 ? page.slice(0, end) : page;
}
