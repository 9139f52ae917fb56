// The command line: yargs reads it, each option checks its own value, and every failure becomes one line.

import yargs, { type Argv } from 'yargs';
import manifest from '../../package.json' with { type: 'json' };
import { badUsage, codeOf, EXIT, Failure, messageOf } from '../base/errors.ts';
import { breakeven } from './commands/breakeven.ts';
import { filter } from './commands/filter.ts';
import { inspect } from './commands/inspect.ts';
import { prune } from './commands/prune.ts';
import { recover } from './commands/recover.ts';
import { replay } from './commands/replay.ts';
import { savings } from './commands/savings.ts';
import { sessions } from './commands/sessions.ts';
import { threshold } from './commands/threshold.ts';
import type { Command } from './options.ts';
import { warn } from './output.ts';

const COMMANDS: Command[] = [
  replay,
  sessions,
  inspect,
  prune,
  recover,
  filter,
  savings,
  breakeven,
  threshold,
];

const flagName = (name: string): string =>
  name.replace(/(?<=.)[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);

function declare(parser: Argv, { positionals = {}, options, examples }: Command): Argv {
  for (const [name, describe] of Object.entries(positionals))
    parser.positional(name, { describe, type: 'string' });
  for (const [name, option] of Object.entries(options)) parser.option(flagName(name), option.yargs);
  return parser.epilogue(`Examples:\n${examples.map((example) => `  winnow ${example}`).join('\n')}`);
}

async function execute(command: Command, argv: Record<string, unknown>): Promise<void> {
  const options = Object.entries(command.options).map(([name, { read }]) => [
    name,
    read(argv[flagName(name)], `--${flagName(name)}`),
  ]);
  const operands = [...Object.keys(command.positionals ?? {}), '--']
    .flatMap((name) => argv[name] ?? [])
    .map(String);
  process.exitCode =
    (await command.run(Object.fromEntries(options) as Record<string, unknown>, operands)) ?? EXIT.done;
}

export async function main(args: string[]): Promise<void> {
  for (const stream of [process.stdout, process.stderr]) {
    stream.on('error', (error) => {
      // A reader that has seen enough, such as `head`, is no failure.
      if (codeOf(error) === 'EPIPE' || stream === process.stderr) return;
      warn(`the output could not be written: ${messageOf(error)}`);
      process.exitCode = EXIT.failed;
    });
  }
  const parser = yargs(args.length === 0 ? ['--help'] : args)
    .scriptName('winnow')
    .usage('winnow <command>\n\nPrune Claude Code sessions, and see what that saves net of the prompt cache.')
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
    .wrap(80)
    .strict()
    .recommendCommands()
    .demandCommand(1, 'name a command')
    .exitProcess(false)
    .fail((message, error) => {
      throw message ? badUsage(`${message.replace(/\s+/g, ' ').trim()} (see --help)`) : error;
    })
    .epilogue('Start with: winnow replay');
  for (const command of COMMANDS) {
    const { usage, aliases = [], summary } = command;
    parser.command(
      [usage, ...aliases],
      summary,
      (inner) => declare(inner, command),
      (argv) => {
        // yargs lays out its help after every command, just in case. Unwrapped, that takes no time.
        parser.wrap(null);
        return execute(command, argv);
      },
    );
  }
  try {
    await parser.completion('completion', 'Print a completion script for bash or zsh').parseAsync();
  } catch (error) {
    warn(messageOf(error));
    process.exitCode = error instanceof Failure ? error.exitCode : EXIT.failed;
  }
}
