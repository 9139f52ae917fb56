// Runs winnow's own programs, from the plugin's folder and with no shell.

import { plain } from '../../report/format.ts';
import type { Question } from '../protocol.ts';
import type { Client, Exit } from './client.ts';
import { state } from './state.ts';

/** A gigabyte of transcript is read in a few seconds. A summary, which we would then leave it to, takes minutes. */
const HELPER_TIMEOUT_MS = 8_000;
const COMMAND_TIMEOUT_MS = 60_000;

async function nodeProgram($: Client): Promise<string> {
  return /[\\/]/.test(state.node) && (await $.fs.exists(state.node)) ? state.node : 'node';
}

export async function runWinnow($: Client, args: string[]): Promise<Exit> {
  const argv = [await nodeProgram($), `${$.plugin.root}/winnow.cjs`, ...args];
  return $.process.run(argv, { timeoutMs: COMMAND_TIMEOUT_MS });
}

export const complaintOf = ({ stderr, exitCode }: Exit): string =>
  plain(/^winnow: (.*)/m.exec(stderr)?.[1] ?? `winnow exited with code ${exitCode}`);

export async function askHelper($: Client, question: Question): Promise<unknown> {
  const argv = [await nodeProgram($), `${$.plugin.root}/plugin-helper.cjs`];
  const exit = await $.process.run(argv, { stdin: JSON.stringify(question), timeoutMs: HELPER_TIMEOUT_MS });
  if (exit.exitCode !== 0) throw new Error(complaintOf(exit));
  return JSON.parse(exit.stdout);
}
