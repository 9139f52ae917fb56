// What a search looks for: in a line of JSON, to tell cheaply that it cannot match, and then in an entry's text.

import { badUsage } from '../base/errors.ts';
import type { Sieve } from '../base/sieve.ts';

const MAX_LENGTH = 1000;
const [BEFORE, AFTER] = [80, 160];

const literally = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&');

/** Each way in which JSON can hold a character, in either case. Nothing escapes ASCII letters and digits. */
function spellingsOf(character: string): string {
  if (/^\w$/.test(character)) return character;
  const spellings = [character, character.toLowerCase(), character.toUpperCase()].flatMap((form) => [
    Buffer.from(JSON.stringify(form).slice(1, -1)).toString('latin1'),
    form.replace(/[^]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`),
    ...(form === '/' ? ['\\/'] : []),
  ]);
  return `(?:${[...new Set(spellings)].map(literally).join('|')})`;
}

export interface Fit {
  /** Whether the words stand together and in order. */
  isPhrase: boolean;
  /** Where the match starts in the text. */
  offset: number;
  excerpt: string;
}

export class Query {
  /** Passes every line that can match. */
  readonly sieve: Sieve;
  private readonly inJson: RegExp[];
  private readonly words: RegExp[];
  private readonly phrase: RegExp;

  constructor(text: string) {
    const words = text.split(/\s+/).filter(Boolean);
    if (words.length === 0)
      throw badUsage("give a session and some text to search for, as in: winnow search latest 'some text'");
    if (text.length > MAX_LENGTH) throw badUsage(`search for at most ${MAX_LENGTH} characters`);
    const longestFirst = [...new Set(words)].sort((a, b) => b.length - a.length);
    this.inJson = longestFirst.map((word) => new RegExp([...word].map(spellingsOf).join(''), 'i'));
    this.sieve = { pattern: new RegExp(this.inJson[0]!, 'gi') };
    this.words = longestFirst.map((word) => new RegExp(literally(word), 'iu'));
    this.phrase = new RegExp(words.map(literally).join('\\s+'), 'iu');
  }

  /** `raw` is a line's bytes as Latin-1. */
  mayFit(raw: string): boolean {
    return this.inJson.every((word) => word.test(raw));
  }

  fit(text: string): Fit | undefined {
    if (!this.words.every((word) => word.test(text))) return undefined;
    const phrase = this.phrase.exec(text);
    const { index, 0: matched } = phrase ?? this.words[0]!.exec(text)!;
    const [start, end] = [Math.max(0, index - BEFORE), index + Math.min(matched.length, MAX_LENGTH) + AFTER];
    // Either end may have split a surrogate pair.
    const inner = text.slice(start, end).replace(/^\p{Cs}|\p{Cs}$/gu, '');
    const excerpt = `${start > 0 ? '…' : ''}${inner}${end < text.length ? '…' : ''}`;
    return { isPhrase: phrase !== null, offset: index, excerpt };
  }
}
