// Finding transcripts: in folders, and by what the user calls a session.

import { existsSync, readdirSync, realpathSync, statSync, type Stats } from 'node:fs';
import { basename, dirname, join, resolve, sep } from 'node:path';
import { Failure, messageOf } from '../base/errors.ts';
import { linesOf, withFile } from '../base/lines.ts';
import { ensure } from '../base/lists.ts';
import { currentProjectFolder, dashed, hidesPath, isSafeId, projectsFolder } from '../base/paths.ts';
import { byLastMessage } from './recency.ts';
import { recordsOf } from './records.ts';

const EXTENSION = '.jsonl';

export interface Found {
  path: string;
  bytes: number;
  modifiedAt: number;
  changedAt: number;
  /** Differs after any write to the file, even one that keeps its size and puts its modification time back. */
  stamp: string;
}

export const idOf = (path: string): string => basename(path, EXTENSION);

const found = (path: string, { ino, size, mtimeMs, ctimeMs }: Stats = statSync(path)): Found => ({
  path,
  bytes: size,
  modifiedAt: mtimeMs,
  changedAt: Math.max(mtimeMs, ctimeMs),
  stamp: `${ino} ${size} ${mtimeMs} ${ctimeMs}`,
});

/** Every transcript in or under the paths, once each, in a fixed order. What cannot be listed is named. */
export function findTranscripts(paths: readonly string[]): { files: Found[]; problems: string[] } {
  const files: Found[] = [];
  const problems: string[] = [];
  const seen = new Set<string>();
  const visit = (path: string, named: boolean): void => {
    try {
      const stats = statSync(path);
      const identity = stats.ino === 0 ? realpathSync(path) : `${stats.dev}:${stats.ino}`;
      if (seen.has(identity)) return;
      seen.add(identity);
      if (stats.isDirectory()) {
        for (const entry of readdirSync(path, { withFileTypes: true }).sort((a, b) =>
          a.name < b.name ? -1 : 1,
        )) {
          if (!entry.isFile() || entry.name.endsWith(EXTENSION)) visit(path + sep + entry.name, false);
        }
      } else if (stats.isFile() && (named || path.endsWith(EXTENSION))) {
        files.push(found(path, stats));
      } else if (named) problems.push(`${path} is not a regular file`);
    } catch (error) {
      problems.push(messageOf(error));
    }
  };
  const agentsByFolder = new Map<string, Map<string | undefined, string[]>>();
  for (const path of paths.map((each) => resolve(each))) {
    visit(path, true);
    if (existsSync(subagentsFolder(path))) visit(subagentsFolder(path), false);
    if (!isSessionName(basename(path))) continue;
    const beside = ensure(agentsByFolder, dirname(path), () => agentsBySession(dirname(path)));
    for (const agent of beside.get(idOf(path)) ?? []) visit(agent, false);
  }
  return { files, problems };
}

export const subagentsFolder = (path: string): string => join(dirname(path), idOf(path), 'subagents');

/** Some 2.0 clients wrote subagents beside the sessions. Only their records tell whose they are. */
function agentsBySession(folder: string): Map<string | undefined, string[]> {
  const agents = new Map<string | undefined, string[]>();
  for (const name of namesIn(folder).filter(isSubagentName).sort()) {
    try {
      ensure(agents, firstValueOf('sessionId', join(folder, name)), () => []).push(join(folder, name));
    } catch {
      // Nothing says that it belongs to a session that was asked for.
    }
  }
  return agents;
}

function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    // A stray file among the projects, or a project that is not ours to read.
    return [];
  }
}

export const newestFirst = (a: Found, b: Found): number =>
  b.modifiedAt - a.modifiedAt || (a.path < b.path ? -1 : 1);

export const isSubagentName = (name: string): boolean => name.startsWith('agent-');

const isSessionName = (name: string): boolean => name.endsWith(EXTENSION) && !isSubagentName(name);

export const projectFolders = (): string[] =>
  namesIn(projectsFolder()).map((name) => join(projectsFolder(), name));

/** The resumable sessions directly in these folders whose ids start with the prefix, the newest file first. */
export function sessionsIn(folders: readonly string[], prefix = ''): Found[] {
  const sessions: Found[] = [];
  for (const folder of folders) {
    for (const name of namesIn(folder)) {
      if (!isSessionName(name) || !name.startsWith(prefix)) continue;
      try {
        sessions.push(found(folder + sep + name));
      } catch {
        // Deleted since it was listed, or a dangling link.
      }
    }
  }
  return sessions.sort(newestFirst);
}

function firstValueOf(key: 'cwd' | 'sessionId', path: string): string | undefined {
  return withFile(path, (file) => {
    for (const line of linesOf(file))
      for (const { record } of recordsOf(path, line) ?? [])
        if (typeof record[key] === 'string') return record[key];
    return undefined;
  });
}

/** The working directory that a session began in. */
export const startedIn = (path: string): string | undefined => firstValueOf('cwd', path);

/** Failing the expected folder, one that another version of the client, or the user, named in another way. */
function latestSession(expectedFolder: string): Found | undefined {
  const [latest] = byLastMessage(sessionsIn([expectedFolder]));
  if (latest) return latest;
  const others = projectFolders().filter((folder) => hidesPath(basename(folder)));
  for (const file of byLastMessage(sessionsIn(others)))
    if (startedIn(file.path) === process.cwd()) return file;
  return undefined;
}

export class UnknownSession extends Failure {}

/** `session` is a path, an id, an unambiguous prefix of one, or `latest`. */
export function locateSession(session: string): string {
  if (statSync(session, { throwIfNoEntry: false })?.isFile()) return resolve(session);
  if (session === '' || /[\\/]/.test(session) || session.endsWith(EXTENSION)) {
    throw new Failure(
      existsSync(session) ? `${session} is not a transcript file` : `no such file: ${session}`,
    );
  }
  const here = currentProjectFolder();
  if (session === 'latest') {
    const latest = latestSession(here);
    if (!latest)
      throw new UnknownSession(`this folder's project has no session in ${here}; try: winnow sessions`);
    return latest.path;
  }
  const matches = sessionsIn(projectFolders(), session);
  const exact = matches.filter(({ path }) => idOf(path) === session);
  const ids = [...new Set((exact.length > 0 ? exact : matches).map(({ path }) => idOf(path)))];
  if (ids.length === 0)
    throw new UnknownSession(`no session "${session}" in ${projectsFolder()}; try: winnow sessions`);
  if (ids.length > 1)
    throw new Failure(`"${session}" matches ${ids.length} sessions: ${ids.slice(0, 4).join(', ')}`);
  const copies = matches.filter(({ path }) => idOf(path) === ids[0]);
  return (copies.find(({ path }) => dirname(path) === here) ?? copies[0]!).path;
}

/** The id that resumes a transcript: its file's name, unless that was changed from the client's. */
export function sessionIdOf({ path, sessionId }: { path: string; sessionId: string | undefined }): string {
  const name = idOf(path);
  return /^[\da-f]{8}-[\da-f-]{27}$/i.test(name) || sessionId === undefined || !isSafeId(sessionId)
    ? name
    : sessionId;
}

/**
 * Whether `--project` names this project: `.` for the current folder's, or a part of its path. A folder's name
 * has lost all but its ASCII letters and digits, so without `cwd` this can only rule a project out.
 */
export function inProject(given: string, folder: string, cwd: string | undefined): boolean {
  const name = basename(folder);
  // A shell's completion ends a folder with a slash.
  const trimmed = given.replace(/(?<=.)[\\/]$/, '');
  const wanted = trimmed !== '.' && /^\.\.?(?:[\\/]|$)/.test(trimmed) ? resolve(trimmed) : trimmed;
  if (wanted === '.') {
    if (dashed(name) === dashed(basename(currentProjectFolder()))) return true;
    return cwd === undefined ? hidesPath(name) : cwd === process.cwd();
  }
  const text = wanted.toLowerCase();
  const inName = dashed(name).toLowerCase().includes(dashed(text));
  return cwd === undefined
    ? inName || hidesPath(name)
    : cwd.toLowerCase().includes(text) || (inName && /^[ -~]*$/.test(text));
}
