// What every use case that writes a fork shares: opening the session, the safeguards, and how to resume.

import { existsSync, statSync } from 'node:fs';
import { basename, isAbsolute, join } from 'node:path';
import { withFile, type OpenFile } from '../base/lines.ts';
import { currentProjectFolder } from '../base/paths.ts';
import { usdPerToken } from '../cost/usage.ts';
import { lastUsage } from '../engine/conversation.ts';
import { runningPid } from '../fork/running.ts';
import { asResumed, type Resumable, type Surroundings } from '../fork/session.ts';
import type { Fork } from '../fork/write.ts';
import { actionsIn } from '../ledger/actions.ts';
import { duration, quoted } from '../report/format.ts';
import type { Refused, Written } from '../report/prune.ts';
import { idOf, projectFolders } from '../transcript/locate.ts';
import type { Transcript } from '../transcript/read.ts';
import { chosenSession, ledgerPath, warnAll, type CommonOptions } from './inputs.ts';
import { modelsFrom } from './prices.ts';

export interface ForkOptions extends CommonOptions {
  /** Reports, and writes nothing. */
  dryRun?: boolean;
  /** Forks a session that is open in a client. */
  allowRunning?: boolean;
  /** A folder or a `.jsonl` file for the fork. The default is beside its source. */
  out?: string;
}

export interface BranchOptions extends ForkOptions {
  /** The uuids of messages, oldest first. The conversation ends at the last of them that the transcript holds. */
  leaf?: readonly string[];
}

export const surroundingsOf = (options: CommonOptions): Surroundings => ({
  models: modelsFrom(options),
  ledger: actionsIn(ledgerPath(options)),
  now: Date.now(),
});

/** The file stays open, so that a fork is written from the very lines that were read. */
export function withSession<T>(
  session: string,
  options: CommonOptions,
  read: (file: OpenFile) => Transcript,
  use: (session: Resumable, file: OpenFile) => T,
): T {
  return withFile(chosenSession(session, options), (file) => {
    const surroundings = surroundingsOf(options);
    const transcript = read(file);
    warnAll(options, transcript.warnings);
    return use(asResumed(transcript, statSync(file.path).mtimeMs, surroundings), file);
  });
}

/** What so many uncached tokens cost on the next request, or null if its model has no price. */
export function usdOf(
  { measured, contextTokens }: Resumable,
  tokens: number,
  kind: 'input' | 'output' = 'input',
): number | null {
  const { price } = measured.terms.at(-1)!.model;
  if (!price) return null;
  const usage = lastUsage(measured.conversation);
  return tokens * (usage ? usdPerToken(price, usage, kind, contextTokens) : price[kind] / 1e6);
}

export const untilExpiry = ({ expiresAt }: Resumable): string =>
  `The cache expires in ${duration(expiresAt - Date.now())}, at ${new Date(expiresAt).toTimeString().slice(0, 5)}`;

export function runningRefusal(
  sessionId: string,
  { allowRunning, dryRun }: ForkOptions,
): Refused | undefined {
  const pid = allowRunning || dryRun ? undefined : runningPid(sessionId);
  if (pid === undefined) return undefined;
  return {
    reason: 'running',
    message: `the session is running (process ${pid}), and a fork would miss what it does next. Quit it first, or:`,
    option: '--allow-running',
  };
}

/** The client finds a session only among those of the current folder's project. */
function resumeCommand(cwd: string | undefined, fork: Fork): string {
  const resume = `claude --resume ${fork.id}`;
  const isHere = existsSync(join(currentProjectFolder(), basename(fork.path)));
  return isHere || cwd === undefined || cwd === process.cwd() || !isAbsolute(cwd) || !existsSync(cwd)
    ? resume
    : `cd ${quoted(cwd)} && ${resume}`;
}

/** Where a fork that lies elsewhere has to go, for the client and for `recover` to find it by its id. */
function homeOf(fork: Fork): string | undefined {
  const isHome =
    idOf(fork.path) === fork.id &&
    projectFolders().some((folder) => existsSync(join(folder, basename(fork.path))));
  return isHome ? undefined : join(currentProjectFolder(), `${fork.id}.jsonl`);
}

export function written(fork: Fork, { cwd }: Transcript): Written {
  const copyTo = homeOf(fork);
  return { fork, copyTo, resume: resumeCommand(copyTo ? undefined : cwd, fork) };
}
