// How a command declares its options, and the options that several share.

import { homedir } from 'node:os';
import type { Options } from 'yargs';
import * as values from './values.ts';

/** An option for yargs, and the way from what yargs read to a checked value. */
export interface Option<T> {
  yargs: Options;
  read: (given: unknown, name: string) => T;
}

export type Arguments<Specs> = { [Name in keyof Specs]: Specs[Name] extends Option<infer T> ? T : never };

/** What `winnow --help` shows of a command. */
export interface Heading {
  /** With its positionals, as yargs writes them. */
  usage: string;
  aliases?: string[];
  summary: string;
}

/** The file `commands/NAME.ts` exports one as `NAME`, and `commands.json` lists that name. */
export interface Command<
  Specs extends Record<string, Option<unknown>> = Record<string, Option<unknown>>,
> extends Heading {
  positionals?: Record<string, string>;
  /** By camelCase name. */
  options: Specs;
  examples: string[];
  /** Returns the exit code. `operands` are the positionals in order, then whatever follows `--`. */
  run(options: Arguments<Specs>, operands: string[]): Promise<number | void> | number | void;
}

export const defineCommand = <Specs extends Record<string, Option<unknown>>>(
  command: Command<Specs>,
): Command<Specs> => command;

const all = (given: unknown): string[] => (given === undefined ? [] : [given].flat().map(String));

export const flag = (describe: string): Option<boolean> => ({
  yargs: { describe, type: 'boolean' },
  read: (given, name) => (typeof given === 'string' ? values.yesOrNo(given, name) : given === true),
});

/** Given twice, the last counts. */
export const valued = <T>(describe: string, parse: values.Parse<T>): Option<T | undefined> => ({
  yargs: { describe, type: 'string' },
  read: (given, name) =>
    all(given)
      .map((text) => parse(text, name))
      .at(-1),
});

/** Given several times, or once with commas. */
export const listed = <T>(describe: string, parse: values.Parse<T>): Option<T[]> => ({
  yargs: { describe, type: 'string' },
  read: (given, name) => all(given).flatMap((text) => text.split(',').map((item) => parse(item, name))),
});

/** A shell leaves the tilde alone in `--ledger=~/x`. */
const path: values.Parse<string> = (text, name) => values.text(text, name).replace(/^~(?=\/)/, homedir);

export const file = (describe: string): Option<string | undefined> => valued(describe, path);

export const SESSION = { session: 'A path, an id, a prefix of one, or "latest"' };

export const PATHS = { paths: "Transcripts or folders (the client's projects folder)" };

export const json = flag('Print JSON');
export const noCache = flag('Read every transcript afresh, and leave ~/.winnow/cache alone');
export const prices = file('A JSON file of prices for other models');
export const ledger = file("The filter's ledger (~/.winnow/filter.jsonl)");
export const html = file('Also write a self-contained page with charts');
export const project = valued('Only projects whose path holds this text; . for this one', values.text);
export const ttl = (describe: string): Option<'5m' | '1h' | undefined> =>
  valued(describe, values.oneOf(['5m', '1h']));
