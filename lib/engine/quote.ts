// The little text that blocks keep when the reader is asked to: just what a fold's log can quote.

/** What a quote is. The user's own words are `prompt`, `typed` (in mid-turn), `answer` and `refusal`. */
export type QuoteKind =
  | 'prompt'
  | 'typed'
  | 'answer'
  | 'refusal'
  | 'reply'
  | 'report'
  | 'notice'
  | 'plan'
  | 'summary'
  | 'skill'
  | 'memory'
  | 'tasks'
  | 'task'
  | 'task-subject'
  | 'task-status'
  | 'background-end';

export interface Quote {
  kind: QuoteKind;
  /** A skill's name, a memory file's path, a task's number or id, or a report's subject; otherwise ''. */
  name: string;
  /** All of the text, or its start if it has an `end`. */
  text: string;
  /** The end of a text whose middle was not kept. */
  end: string | undefined;
  /** Of the whole text. */
  bytes: number;
}

export const isUsers = ({ kind }: Quote): boolean =>
  kind === 'prompt' || kind === 'typed' || kind === 'answer' || kind === 'refusal';

/** The share of a shortened text that comes from its start. */
export const START_SHARE = 0.7;

/** More than any one budget of a log. */
const MAX_QUOTE_CHARS = 48_000;
const OLD_QUOTE_CHARS = 80;
const MAX_SHELF_CHARS = 3e6;

/** A slice keeps the whole of its parent string alive. A copy does not, and holds no half of a character. */
export const detached = (text: string): string => [text.slice(0, 1), text.slice(1)].join('').toWellFormed();

const firstChars = (text: string, chars: number): string =>
  text.slice(0, chars).replace(/[\ud800-\udbff]$/, '');

const lastChars = (text: string, chars: number): string => text.slice(-chars).replace(/^[\udc00-\udfff]/, '');

/** A text, or its start and an ellipsis. */
export const clipped = (text: string, chars: number): string =>
  text.length > chars ? `${firstChars(text, chars)}…` : text;

const charsOf = ({ text, end }: Quote): number => text.length + (end?.length ?? 0);

/**
 * Makes quotes, and bounds the memory that they take: once it is full, the oldest but the very first shrink to
 * their first words. It holds about a hundred logs' worth, so only a file of a hundred megabytes or so fills it.
 */
export class Shelf {
  private readonly quotes: Quote[] = [];
  private oldestWhole = 1;
  private chars = 0;

  get isEmpty(): boolean {
    return this.quotes.length === 0;
  }

  add(kind: QuoteKind, text: string, name: string): Quote {
    const isLong = text.length > MAX_QUOTE_CHARS;
    const startChars = MAX_QUOTE_CHARS * START_SHARE;
    const quote: Quote = {
      kind,
      name: name && detached(name),
      text: detached(isLong ? firstChars(text, startChars) : text),
      end: isLong ? detached(lastChars(text, MAX_QUOTE_CHARS - startChars)) : undefined,
      bytes: Buffer.byteLength(text),
    };
    this.quotes.push(quote);
    this.chars += charsOf(quote);
    while (this.chars > MAX_SHELF_CHARS) {
      const old = this.quotes[this.oldestWhole++]!;
      this.chars -= charsOf(old);
      if (charsOf(old) <= OLD_QUOTE_CHARS) continue;
      old.text = detached(firstChars(old.text, OLD_QUOTE_CHARS));
      old.end = '';
    }
    return quote;
  }
}
