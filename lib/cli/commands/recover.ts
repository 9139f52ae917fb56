import { recover as recoverPointer, type Recovered } from '../../api/recover.ts';
import { badUsage, codeOf, Failure } from '../../base/errors.ts';
import { bytesOfMedia, saveImages, writePrivate } from '../../recall/images.ts';
import { json as toJson, plain, plainLines, quoted, whole } from '../../report/format.ts';
import { firstPage, renderRange } from '../../report/recall.ts';
import { defineCommand, file, json, ledger, SESSION, valued, type Arguments } from '../options.ts';
import { isCapturedWhole, print, warn, write } from '../output.ts';
import { count, type Parse } from '../values.ts';

const lineRange: Parse<{ first: number; last: number }> = (text, option) => {
  const [, from, separator, to] = /^(\d+)(?:(-|:|,|\.\.)(\d*))?$/.exec(text.trim()) ?? [];
  const first = Number(from);
  const last = separator === undefined ? first : to ? Number(to) : Infinity;
  if (!(first >= 1 && last >= first))
    throw badUsage(`${option} takes a range such as 1-200, 200- or 7, not "${text}"`);
  return { first, last };
};

const options = {
  lines: valued('Only these lines of it, such as 1-200', lineRange),
  offset: valued('Start this many characters into it', count),
  out: file('Write the text, or the image, to this new file'),
  ledger,
  json,
};

type Options = Arguments<typeof options>;

function partOf(text: string, { lines, offset = 0 }: Options): string {
  if (lines) {
    const all = text.split(/(?<=\n)/);
    if (lines.first > all.length)
      throw badUsage(`--lines starts at ${lines.first}, but the text has only ${all.length}`);
    text = all.slice(lines.first - 1, lines.last).join('');
  }
  if (offset > text.length)
    throw badUsage(`--offset is ${offset}, but the text has only ${text.length} characters`);
  // An offset may fall inside a surrogate pair.
  return offset > 0 ? text.slice(offset).replace(/^\p{Cs}/u, '') : text;
}

function writeOut(path: string, text: string, { media }: Recovered): void {
  if (media.length > 1) warn(`this is the first of ${media.length} images; without --out, all are saved`);
  try {
    writePrivate(path, media[0] ? bytesOfMedia(media[0]) : text);
  } catch (error) {
    if (codeOf(error) !== 'EEXIST') throw error;
    throw new Failure(`${path} exists, and winnow never overwrites a file; choose another --out`);
  }
}

/** A model is shown only so much of a command's output, so it gets a page and the command for the next. */
function printPage(text: string, command: string, { lines, offset = 0 }: Options): void {
  const page = firstPage(text);
  write(page);
  if (page === text) return;
  const range = lines ? ` --lines ${lines.first}-${lines.last === Infinity ? '' : lines.last}` : '';
  const next = `${command}${range} --offset ${offset + page.length}`;
  print(`\n[winnow: ${whole(text.length - page.length)} more characters; see ${next}]`);
}

function run(options: Options, [session = '', pointer = '']: string[]): void {
  const found = recoverPointer(session, pointer, { ledger: options.ledger, onWarning: warn });
  const text = partOf(found.kind === 'range' ? `${renderRange(found, session)}\n` : found.text, options);
  if (options.out) writeOut(options.out, text, found);
  if (options.json) print(toJson({ ...found, text }));
  if (options.out || options.json) return;

  // Exact for a pipe or a file. A terminal would act on the control sequences in it.
  if (process.stdout.isTTY) write(plainLines(text).replace(/(?<=[^\n])$/, '\n'));
  else if (found.kind === 'cut' || !isCapturedWhole()) write(text);
  else printPage(text, `winnow recover ${quoted(session)} ${pointer}`, options);
  for (const path of saveImages(found.transcript ?? '', pointer, found.media))
    print(`${/[^\n]$/.test(text) ? '\n' : ''}[winnow: to see the image, read ${plain(path)}]`);
}

export const recover = defineCommand({
  usage: 'recover <session> <pointer>',
  summary: 'Print what a pointer stands for',
  positionals: { ...SESSION, pointer: "An id from a pointer, a fold's log or a search" },
  options,
  examples: [
    'recover latest 5d1e07c3a9',
    'recover 1c38adc0 r3f9c01a7e --lines 1-200',
    'recover latest r3f9c01a7e..r80b2d4c11',
  ],
  run,
});
