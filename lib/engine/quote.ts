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
  | 'task-status';

export interface Quote {
  kind: QuoteKind;
  /** A skill's name, a memory file's path, a task's number or a report's subject; otherwise ''. */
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
const OLD_QUOTE_CHARS = 120;
const MAX_SHELF_CHARS = 12e6;

/** A slice keeps the whole of its parent string alive. A copy does not, and holds no half of a character. */
export const detached = (text: string): string => Buffer.from(text).toString();

const firstChars = (text: string, chars: number): string =>
  text.slice(0, chars).replace(/[\ud800-\udbff]$/, '');

/** A text, or its start and an ellipsis. */
export const clipped = (text: string, chars: number): string =>
  text.length > chars ? `${firstChars(text, chars)}…` : text;

const charsOf = ({ text, end }: Quote): number => text.length + (end?.length ?? 0);

function shorten(quote: Quote, chars: number): void {
  const { text, end = text } = quote;
  if (charsOf(quote) <= chars) return;
  quote.text = detached(firstChars(text, chars * START_SHARE));
  quote.end = detached(end.slice(-chars * (1 - START_SHARE)).replace(/^[\udc00-\udfff]/, ''));
}

/**
 * Makes quotes, and bounds the memory that they take: once it is full, the oldest but the very first shrink to
 * their ends. It holds hundreds of logs' worth, so only a file of hundreds of megabytes fills it.
 */
export class Shelf {
  private readonly quotes: Quote[] = [];
  private oldestWhole = 1;
  private chars = 0;

  add(kind: QuoteKind, text: string, name: string): Quote {
    const quote: Quote = {
      kind,
      name: name && detached(name),
      text,
      end: undefined,
      bytes: Buffer.byteLength(text),
    };
    if (text.length > MAX_QUOTE_CHARS) shorten(quote, MAX_QUOTE_CHARS);
    else quote.text = detached(text);
    this.quotes.push(quote);
    this.chars += charsOf(quote);
    while (this.chars > MAX_SHELF_CHARS) {
      const old = this.quotes[this.oldestWhole++]!;
      this.chars -= charsOf(old);
      shorten(old, OLD_QUOTE_CHARS);
    }
    return quote;
  }
}
