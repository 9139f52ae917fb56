import { ensure } from '../lib/base/lists.ts';
import { changedFile, isDelivered, NEVER, type Result } from '../lib/engine/conversation.ts';
import type { Rule } from '../lib/engine/rule.ts';

/** Bounds the work for each Read. A file with more unsuperseded parts than this keeps its oldest. */
const MAX_OPEN_READS = 200;

interface FileState {
  reads: Result[];
  /** The index of the last result that changed the file. */
  changedAt: number;
}

/** Judged by the line numbers that came back, since a Read can be cut short whatever it asked for. */
function covers(later: Result, earlier: Result, changedAt: number): boolean {
  // After a change the lines may have moved, and only a Read of the whole file is sure to find them.
  if (changedAt > earlier.index && later.call.range !== '') return false;
  return (
    later.output.firstLine <= earlier.output.firstLine && later.output.lastLine >= earlier.output.lastLine
  );
}

export const supersededRead: Rule = {
  id: 'B1',
  name: 'superseded-read',
  description: 'Takes a read of a file once a later read has returned all of its lines.',
  marks(results) {
    const marks = results.map(() => NEVER);
    const files = new Map<string, FileState>();
    for (const result of results) {
      if (!result.call.path) continue;
      const file = ensure(files, result.call.path, (): FileState => ({ reads: [], changedAt: -1 }));
      if (changedFile(result)) file.changedAt = result.index;
      if (result.call.tool !== 'Read' || !isDelivered(result) || result.output.lastLine === 0) continue;
      for (const read of file.reads)
        if (covers(result, read, file.changedAt)) marks[read.index] = result.turn;
      file.reads = [
        ...file.reads.filter((read) => marks[read.index] === NEVER).slice(-MAX_OPEN_READS),
        result,
      ];
    }
    return marks;
  },
};
