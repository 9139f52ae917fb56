import type { Result } from './conversation.ts';
import { fileName } from './shell-wrappers.ts';

const VIEWERS = new Set(['sed', 'cat', 'head', 'tail', 'nl', 'get-content']);

/**
 * For each "file unchanged" stub, the earlier results that it may refer to: the last Read of that range, or
 * failing that of the file, and any later view of the file from Bash. The client does not say which.
 */
export function stubReferents(results: readonly Result[]): Map<Result, Result[]> {
  const referents = new Map<Result, Result[]>();
  if (!results.some(({ output }) => output.form === 'stub')) return referents;

  const latest = new Map<string, Result>();
  for (const result of results) {
    const { call, output } = result;
    const range = `range ${call.range} ${call.path}`;
    if (output.form === 'stub') {
      const exact = latest.get(range);
      const read = exact ?? latest.get(`read ${call.path}`);
      const name = fileName(call.path);
      const views = [latest.get(`sed ${name}`), latest.get(`view ${name}`)].filter(
        (view) => view && view.index > (exact?.index ?? -1),
      );
      referents.set(
        result,
        [...new Set([read, ...views])].filter((found) => found !== undefined),
      );
    } else if (output.isError) continue;
    else if (call.tool === 'Read') latest.set(range, result).set(`read ${call.path}`, result);
    else if (VIEWERS.has(call.command[0] ?? '')) {
      const how = call.command[0] === 'sed' ? 'sed' : 'view';
      for (const word of call.command.slice(1)) latest.set(`${how} ${fileName(word)}`, result);
    }
  }
  return referents;
}
