// What a call was aimed at, in one short line.

import { listOf, objectOf, stringOf, type Json } from '../base/json.ts';
import { clipped, detached } from '../engine/quote.ts';

const MAX_CHARS = 220;
const MAX_LABEL_CHARS = 80;
/** Its first folder and its last two names stay. */
const LONG_PATH = /(?<![\w:/.-])(\/[\w.-]+\/)[\w./-]{40,}?((?:\/[\w.-]+){2})(?![\w./-])/g;
/** The fields that say most about a call, for any tool, best first. */
const TELLING_FIELDS = ['command', 'url', 'query', 'skill', 'subject', 'description', 'path', 'uri'];

/** A path as seen from a folder, if it lies inside. */
export function relativeTo(folder: string, path: string): string {
  const inside = folder !== '' && path.startsWith(folder) && /[\\/]/.test(path[folder.length] ?? '');
  return inside ? path.slice(folder.length + 1) : path;
}

function describe(tool: string, input: Json, folder: string): string {
  const field = (name: string): string => stringOf(input[name]) ?? '';
  const file = field('file_path') || field('notebook_path');
  if (file) {
    const { offset, limit } = input;
    const first = typeof offset === 'number' ? offset : 1;
    const lines =
      typeof limit === 'number' ? `:${first}-${first + limit - 1}` : first > 1 ? `:${first}-` : '';
    return relativeTo(folder, file) + lines;
  }
  if (field('pattern')) {
    const where = [relativeTo(folder, field('path')), field('glob')].filter(
      (part) => part && part !== folder,
    );
    return field('pattern') + (where.length > 0 ? ` in ${where.join(' ')}` : '');
  }
  if (tool === 'AskUserQuestion') return stringOf(objectOf(listOf(input.questions)[0])?.question) ?? '';
  if (tool === 'TaskUpdate') return `#${field('taskId')} ${field('status')}`;
  if (tool === 'TodoWrite' || tool === 'ExitPlanMode') return '';
  const text =
    TELLING_FIELDS.map(field).find(Boolean) ?? Object.values(input).map(stringOf).find(Boolean) ?? '';
  const needless = [`cd ${folder} && `, `cd ${folder}; `, `cd ${folder}\n`].find((cd) => text.startsWith(cd));
  return text.slice(needless?.length);
}

/** Long paths crowd out what a command does, so they give way first. */
function withShortPaths(command: string, folder: string): string {
  const relative = folder.length > 1 ? command.replaceAll(` ${folder}/`, ' ') : command;
  return relative.length > MAX_CHARS ? relative.replace(LONG_PATH, '$1…$2') : relative;
}

const oneLine = (text: string): string =>
  text
    .slice(0, 4 * MAX_CHARS)
    .trim()
    .replace(/\s{2,}|[^\S ]/g, (space) => (space.includes('\n') ? ' ⏎ ' : ' '));

export function targetOf(tool: string, input: Json, folder: string): string {
  let line = oneLine(describe(tool, input, folder));
  if (line.length > MAX_CHARS && typeof input.command === 'string') line = withShortPaths(line, folder);
  if (line.length <= MAX_CHARS) return detached(line);
  // The start of a script says little, and the model's own label for it says more.
  const label = input.command ? clipped(oneLine(stringOf(input.description) ?? ''), MAX_LABEL_CHARS) : '';
  return detached(`${clipped(line, MAX_CHARS - label.length)}${label && ` # ${label}`}`);
}
