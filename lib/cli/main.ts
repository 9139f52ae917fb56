// The command line: yargs reads it, each option checks its own value, and every failure becomes one line.

import yargs, { type Argv } from 'yargs';
import manifest from '../../package.json' with { type: 'json' };
import { badUsage, EXIT, exitCodeOf, messageOf } from '../base/errors.ts';
import { proseColumns } from '../base/terminal.ts';
import type { Command, Heading } from './options.ts';
import { outputFailure, warn } from './output.ts';

/** A command whose code is loaded only if it is the one named. */
export interface LazyCommand extends Heading {
  load: () => Command;
}

const flagName = (name: string): string =>
  name.replace(/(?<=.)[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);

function declare(parser: Argv, { positionals = {}, options, examples }: Command): Argv {
  for (const [name, describe] of Object.entries(positionals))
    parser.positional(name, { describe, type: 'string' });
  for (const [name, option] of Object.entries(options)) parser.option(flagName(name), option.yargs);
  return parser.epilogue(`Examples:\n${examples.map((example) => `  winnow ${example}`).join('\n')}`);
}

/** What follows the `=` in the last `--flag=value`. yargs would take every value but "true" for false. */
function valueOfFlag(flag: string, args: readonly string[]): string | undefined {
  const ours = args.includes('--') ? args.slice(0, args.indexOf('--')) : args;
  const last = ours.findLast((word) => word === flag || word.startsWith(`${flag}=`));
  return last === flag ? undefined : last?.slice(flag.length + 1);
}

async function execute(command: Command, argv: Record<string, unknown>, args: string[]): Promise<void> {
  const options = Object.entries(command.options).map(([name, { read, yargs }]) => {
    const flag = `--${flagName(name)}`;
    const typed = yargs.type === 'boolean' ? valueOfFlag(flag, args) : undefined;
    return [name, read(typed ?? argv[flagName(name)], flag)];
  });
  const operands = [...Object.keys(command.positionals ?? {}), '--']
    .flatMap((name) => argv[name] ?? [])
    .map(String);
  process.exitCode =
    (await command.run(Object.fromEntries(options) as Record<string, unknown>, operands)) ?? EXIT.done;
}

/** yargs takes a last word "help" for the option. A search ignores a space after it. */
const withHelpAsText = (args: string[]): string[] =>
  args.map((word, at) => (args[0] === 'search' && at > 1 && word === 'help' ? 'help ' : word));

export async function main(args: string[], commands: readonly LazyCommand[]): Promise<void> {
  // There is nowhere left to report that stderr is broken.
  process.stderr.on('error', () => undefined);
  void outputFailure().then(({ message, exitCode }) => {
    warn(message);
    // Set last, since the command may yet return a code of its own.
    process.once('exit', () => (process.exitCode = exitCode));
  });
  const parser = yargs(args.length === 0 ? ['--help'] : withHelpAsText(args))
    .scriptName('winnow')
    .usage('winnow <command>\n\nSee what your Claude Code sessions cost, and make long ones cheaper.')
    .parserConfiguration({
      'boolean-negation': false,
      'camel-case-expansion': false,
      'dot-notation': false,
      'parse-numbers': false,
      'parse-positional-numbers': false,
      'populate--': true,
    })
    .detectLocale(false)
    .version(manifest.version)
    .alias('help', 'h')
    .wrap(proseColumns())
    .strict()
    .recommendCommands()
    .demandCommand(1, 'name a command')
    .exitProcess(false)
    .fail((message, error) => {
      throw message ? badUsage(`${message.replace(/\s+/g, ' ').trim()} (see --help)`) : error;
    })
    .epilogue('Start with: winnow replay');
  for (const { usage, aliases = [], summary, load } of commands) {
    parser.command(
      [usage, ...aliases],
      summary,
      (inner) => declare(inner, load()),
      (argv) => {
        // yargs lays out its help after every command, just in case. Unwrapped, that takes no time.
        parser.wrap(null);
        return execute(load(), argv, args);
      },
    );
  }
  try {
    await parser.completion('completion', 'Print a completion script for bash or zsh').parseAsync();
  } catch (error) {
    warn(messageOf(error));
    process.exitCode = exitCodeOf(error);
  }
}
